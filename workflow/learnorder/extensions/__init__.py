"""The experiments beyond the papers."""
