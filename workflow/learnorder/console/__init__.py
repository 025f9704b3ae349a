"""What the user sees of a command: before, during and after its jobs."""
