"""Arrays computed for each image, kept so that a changed folder costs only its new images."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from learnorder.core import files

CHUNK = 1024


class ImageCache:
    """A folder of chunks that are only ever added, so a killed job loses one at most."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.places: dict[str, tuple[Path, int]] = {}
        for chunk in sorted(folder.glob("*.npz")):
            if not files.is_damaged(chunk):
                self._index(chunk, files.load(chunk, "keys").tolist())

    def _index(self, chunk: Path, keys: list[str]) -> None:
        self.places |= {key: (chunk, row) for row, key in enumerate(keys)}

    def missing(self, keys: Sequence[str]) -> list[str]:
        return [key for key in dict.fromkeys(keys) if key not in self.places]

    def add(self, keys: list[str], compute: Callable[[list[str]], files.Arrays]) -> None:
        """`compute` gives arrays with one row for each of the keys that it is handed."""
        for start in range(0, len(keys), CHUNK):
            part = keys[start : start + CHUNK]
            chunk = self.folder / f"{files.digest(part)}.npz"
            files.save(chunk, compute(part) | {"keys": np.array(part)})
            self._index(chunk, part)

    def gather(self, keys: Sequence[str], name: str) -> np.ndarray:
        wanted = defaultdict(list)
        for position, key in enumerate(keys):
            chunk, row = self.places[key]
            wanted[chunk].append((position, row))
        found = np.empty(0)
        for chunk, pairs in wanted.items():
            stored, (positions, rows) = files.load(chunk, name), np.array(pairs).T
            if not found.size:
                found = np.empty((len(keys), *stored.shape[1:]), stored.dtype)
            found[positions] = stored[rows]
        return found
