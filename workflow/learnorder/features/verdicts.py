"""Cache the verdicts on pairs, so that after a change only pairs with a new image are compared.

A verdict says whether two images are copies, similar or unrelated, and how well they agree.
"""

import hashlib
import threading
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.features.compare import Verdict

CHUNK = 4096
STORED = np.dtype([("key", "S32"), ("kind", "S7"), ("similarity", "f8")])


class Verdicts:
    """Verdicts by the content of the two images. Threads may share one.

    They are stored in a folder, in chunks that are never changed, so a killed job loses at most one
    chunk. Without a folder, they last as long as this object.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.added: dict[bytes, Verdict] = {}
        self._unsaved: list[bytes] = []
        self._adding = threading.Lock()
        stored = _read_chunks(folder)
        self._stored = stored[stored["key"].argsort()]
        self._keys = np.ascontiguousarray(self._stored["key"])

    def get(self, one: str, other: str) -> Verdict | None:
        """The verdict on the images with these two digests, in either order, if there is one."""
        key = _key(one, other)
        place = self._keys.searchsorted(key)
        if place < len(self._keys) and self._keys[place] == key:
            row = self._stored[place]
            return Verdict(row["kind"].decode(), float(row["similarity"]))
        return self.added.get(key)

    def add(self, one: str, other: str, verdict: Verdict) -> None:
        key = _key(one, other)
        with self._adding:
            self.added[key] = verdict
            self._unsaved.append(key)
            if len(self._unsaved) >= CHUNK:
                self.save()

    def save(self) -> None:
        """Store the verdicts that were added since the last call."""
        if self.folder and self._unsaved:
            chunk = np.array([(key, *self.added[key]) for key in self._unsaved], STORED)
            name = files.fingerprint(chunk["key"])[:12]
            files.save(self.folder / f"{name}.npz", {"verdicts": chunk})
        self._unsaved = []


def _read_chunks(folder: Path | None) -> np.ndarray:
    """All stored verdicts. A chunk that a killed job left damaged is skipped."""
    chunks = [np.empty(0, STORED)]
    if folder:
        for path in sorted(folder.glob("*.npz")):
            if not files.is_damaged(path):
                chunks.append(files.load(path, "verdicts"))
    return np.concatenate(chunks)


def _key(one: str, other: str) -> bytes:
    pair = " ".join(sorted([one, other]))
    return hashlib.sha256(pair.encode()).hexdigest()[:32].encode()
