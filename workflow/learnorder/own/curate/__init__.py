"""From a user's decisions to a cleaned list of their images."""
