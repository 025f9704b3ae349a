"""Metrics and statistics. Nothing here imports torch."""
