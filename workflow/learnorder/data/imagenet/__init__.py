"""Listing ImageNet's photographs, and packing them into shards."""
