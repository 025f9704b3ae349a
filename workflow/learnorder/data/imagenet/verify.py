"""Check that the packed photographs still match the user's files.

ImageNet is packed once, into a *store* of shrunk JPEGs. The planning notices changes by the files'
names and sizes, which miss an image that was overwritten by one of the same size. So it also passes
the most recently changed images to `changed`, which packs them again in memory and compares.
"""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.data.imagenet.layouts import find
from learnorder.data.imagenet.pack import packed
from learnorder.data.imagenet.store import Store

# Images are compared by the means of their 8 x 8 blocks, since another version of Pillow may encode
# the same image differently. That alone moves no mean by this many levels of 255.
TOLERANCE = 6


def changed(
    root: Path, store: Path, names: list[str], short_side: int | None, quality: int
) -> list[str]:
    """Return those of the named images under `root` that differ from their packed form."""
    all_names = files.load(store, "names")
    stored = Store(store)
    rows = np.flatnonzero(np.isin(all_names, [name.encode() for name in names]))
    differing = []
    for row, item in zip(rows.tolist(), find(root, all_names[rows]), strict=True):
        now = _block_means(packed(item, short_side, quality))
        before = _block_means(stored.jpeg(row))
        if now.shape != before.shape or np.abs(now - before).max() > TOLERANCE:
            differing.append(str(item))
    return differing


def _block_means(jpeg: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(jpeg)).reduce(8), int)
