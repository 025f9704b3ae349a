"""Frozen features of images, and their nearest neighbours."""
