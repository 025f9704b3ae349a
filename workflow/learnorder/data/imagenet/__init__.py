"""Listing ImageNet's photographs, and packing them into shards.

Three stages follow each other: `index.py` numbers the images, `pack.py` writes each shard, and
`store.py` notes where each image lies in the shards. The training reads only that store.
"""
