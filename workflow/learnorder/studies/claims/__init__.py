"""A verdict on each claim."""
