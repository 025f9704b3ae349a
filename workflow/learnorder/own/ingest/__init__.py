"""From a user's data set, as it lies, to prepared images."""
