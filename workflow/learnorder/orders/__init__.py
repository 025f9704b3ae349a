"""Orders of the training rows: their kinds, their file, and curricula."""
