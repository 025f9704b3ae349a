"""Every difficulty score, once: the studies measure the code that users get."""
