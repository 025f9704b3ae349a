"""Do the packed photographs still show what the user's files show?"""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.data.imagenet.layouts import find
from learnorder.data.imagenet.pack import packed
from learnorder.data.imagenet.store import Store

# Another version of Pillow may write other bytes. It moves no 8 x 8 block's mean by this much.
TOLERANCE = 6


def differences(
    root: Path, store: Path, sample: int, short_side: int | None, quality: int
) -> dict[str, bool]:
    """Whether each of `sample` evenly spread images differs from its packed form."""
    names, stored = files.load(store, "names"), Store(store)
    rows = np.linspace(0, len(names) - 1, min(sample, len(names))).round().astype(int)
    return {
        str(item): _differ(packed(item, short_side, quality), stored.jpeg(row))
        for row, item in zip(rows, find(root, names[rows]), strict=True)
    }


def _differ(*jpegs: bytes) -> bool:
    now, before = (np.asarray(Image.open(io.BytesIO(jpeg)).reduce(8), int) for jpeg in jpegs)
    return now.shape != before.shape or bool(np.abs(now - before).max() > TOLERANCE)
