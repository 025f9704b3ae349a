"""Both analyses on a researcher's own images."""
