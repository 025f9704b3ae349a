"""A cache of arrays computed for each image, so that a changed folder costs only its new images.

The jobs that decode images or compute their features each keep one. A job asks which keys are
`missing`, computes and `add`s those, and then `gather`s the arrays of all its images.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learnorder.core import files

CHUNK = 1024  # Images in one file.
# (number, count) for one of several jobs that each fill a share of the cache, or else None.
Shard = tuple[int, int] | None


class Place(NamedTuple):
    chunk: Path
    row: int


def part_of(keys: list[str], shard: Shard) -> list[str]:
    """Return a shard's share of the keys, or all of them if there is no shard."""
    number, count = shard or (0, 1)
    start = len(keys) * number // count
    end = len(keys) * (number + 1) // count
    return keys[start:end]


class ImageCache:
    """A folder of chunk files. Chunks are only added, so a killed job loses at most one.

    Each key is an image's digest, and maps to one or more named arrays.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.places: dict[str, Place] = {}
        for chunk in sorted(folder.glob("*.npz")):
            if not files.is_damaged(chunk):
                self._index(chunk, files.load(chunk, "keys").tolist())

    def _index(self, chunk: Path, keys: list[str]) -> None:
        self.places |= {key: Place(chunk, row) for row, key in enumerate(keys)}

    def missing(self, keys: Sequence[str]) -> list[str]:
        """Return the keys that are not in the cache, each once."""
        return [key for key in dict.fromkeys(keys) if key not in self.places]

    def add(self, keys: list[str], computed: Iterator[Mapping[str, ArrayLike]]) -> None:
        """Store new keys. `computed` gives each key's values in turn, by name."""
        for start in range(0, len(keys), CHUNK):
            chunk_keys = keys[start : start + CHUNK]
            rows = list(islice(computed, CHUNK))
            arrays = {}
            for name in rows[0]:
                arrays[name] = np.array([row[name] for row in rows])
            chunk = self.folder / f"{files.digest(chunk_keys)}.npz"
            files.save(chunk, arrays | {"keys": np.array(chunk_keys)})
            self._index(chunk, chunk_keys)

    def gather(self, keys: Sequence[str], name: str) -> np.ndarray:
        """Stack each key's array called `name`, in the keys' order. Each chunk is read once."""
        positions = defaultdict(list)  # By chunk: where its values go in the result.
        rows = defaultdict(list)  # By chunk: the rows of the chunk that hold those values.
        for position, key in enumerate(keys):
            chunk, row = self.places[key]
            positions[chunk].append(position)
            rows[chunk].append(row)

        gathered = np.empty(0)  # Its shape and type are known once the first chunk is read.
        for chunk in positions:
            stored = files.load(chunk, name)
            if not gathered.size:
                gathered = files.empty((len(keys), *stored.shape[1:]), stored.dtype, self.folder)
            gathered[positions[chunk]] = stored[rows[chunk]]
        return gathered
