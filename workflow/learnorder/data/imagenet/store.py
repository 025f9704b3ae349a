"""The packed store: a table of where each photograph lies in the shards, and its reader.

ImageNet is packed in three steps. The *index* lists each image's name and label. Each *shard* is a
large file with the JPEGs of one stretch of that list, end to end. `main` is the last step, and its
file is what a run names as its data set. The training's feed reads it with a `Store`.
"""

import os
import weakref
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.errors import UserError


class Store:
    """Reads any packed image with one `pread`. With no memory map, its memory use stays flat."""

    def __init__(self, path: Path) -> None:
        self.places = files.load(path, "places")
        self.paths = [path.parent / shard for shard in files.load_record(path)["shards"]]
        for shard in self.paths:
            if not shard.exists():
                raise UserError(f"{shard} is missing. Delete {path} to have it packed again.")
        self.shards = [os.open(shard, os.O_RDONLY) for shard in self.paths]
        for descriptor in self.shards:
            weakref.finalize(self, os.close, descriptor)

    def jpeg(self, row: int) -> bytes:
        shard, start, size = self.places[row].tolist()
        content = os.pread(self.shards[shard], size, start)
        if len(content) != size:
            raise UserError(f"{self.paths[shard]} is truncated. Delete it to have it packed again.")
        return content


def main(index: Path, shards: list[Path], output: Path) -> None:
    """Store the index with an array `places`: each image's shard, and its start and size there."""
    places = []
    for number, shard in enumerate(shards):
        offsets = files.load(shard, "offsets")
        starts = offsets[:-1]
        sizes = np.diff(offsets)
        places.append(np.column_stack([np.full(len(starts), number), starts, sizes]))
    arrays = files.load_all(index) | {"places": np.concatenate(places)}
    contents = [files.load_record(shard)["fingerprint"] for shard in shards]
    record = {
        "classes": files.load_record(index)["classes"],
        "fingerprint": files.digest([files.fingerprint(arrays["labels"]), contents]),
        "shards": [os.path.relpath(shard, output.parent) for shard in shards],
    }
    files.save(output, arrays, record, compress=True)
