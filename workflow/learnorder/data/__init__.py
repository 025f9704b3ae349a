"""From source files to prepared images, scores, splits and orders."""
