"""Store a small grey picture of each image, its size and its flaw, for the search for copies."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.progress import in_threads
from learnorder.features.greys import shrink
from learnorder.own.ingest.cache import ImageCache, Shard, part_of
from learnorder.own.ingest.listing import read_listing


def main(
    listing: Path, data: Path, side: int, cache: Path, output: Path, shard: Shard = None
) -> None:
    """Store them for every row of `data`. Only images that the `cache` lacks are read.

    A large input is first divided among several jobs. Each has a `shard`, fills the cache for that
    share of the images, and stores a file without arrays.
    """
    listed = read_listing(listing)
    known = ImageCache(cache)
    sources = files.load(data, "sources").tolist()  # The digest of each row's file.

    def describe(source: str) -> files.Arrays:
        grey = shrink(listed.read(source), side)
        return {
            "pixels": grey.pixels,
            "sizes": np.array(grey.size),
            "flaws": np.array(grey.flaw, "U7"),  # A fixed width, so all chunks of the cache agree.
        }

    missing = known.missing(part_of(listed.in_order(sources), shard))
    known.add(missing, in_threads(describe, missing, "shrinking images"))
    names = () if shard else ("pixels", "sizes", "flaws")
    files.save(output, {name: known.gather(sources, name) for name in names})
