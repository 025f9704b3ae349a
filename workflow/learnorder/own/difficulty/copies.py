"""Search a user's images for copies. It writes the file that `features.copies` describes.

Unlike that module's own job, this one can go back to the user's files, to confirm a pair at full
size. It also caches the verdict on each pair, so a later run looks only at new pairs.
"""

import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.features import copies
from learnorder.features.greys import Greys
from learnorder.features.verdicts import Verdicts
from learnorder.own.ingest.listing import read_listing
from learnorder.settings.machine import Machine
from learnorder.training import hardware

KEPT_OPEN = 4  # Decoded images that stay in memory, as one image's pairs are compared in turn.


@dataclass
class Pictures:
    """What the search needs to look at the images."""

    shrunk: Path  # A small grey picture of each row, from `own.difficulty.greys`.
    listing: Path  # The list of the user's files.
    verdicts: Path  # The cache's folder.


def main(data: Path, features: Path, greys: Pictures, output: Path, machine: Machine) -> None:
    started = time.monotonic()
    known = Verdicts(greys.verdicts)
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        found = copies.find(files.load(features, "features"), _load(data, greys), device, known)
    log.info("Copies: %d pairs were new, and were looked at.", len(known.added))
    copies.store(found, data, output, started)


def _load(data: Path, pictures: Pictures) -> Greys:
    listing = read_listing(pictures.listing)
    sources = files.load(data, "sources")  # The digest of each row's file, which finds that file.

    @lru_cache(KEPT_OPEN)
    def read(row: int) -> np.ndarray:
        return np.asarray(listing.read(str(sources[row])))

    return Greys(
        pixels=files.load(pictures.shrunk, "pixels"),
        sizes=files.load(pictures.shrunk, "sizes"),
        flaws=files.load(pictures.shrunk, "flaws"),
        contents=files.load(data, "contents"),
        read=read,
    )
