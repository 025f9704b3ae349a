"""What is to be computed, and under which name it is stored."""
