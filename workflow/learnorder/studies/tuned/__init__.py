"""Arms that are compared only after each has had its own rate tuned, all in the same way."""
