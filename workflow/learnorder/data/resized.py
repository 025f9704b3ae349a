"""Resize prepared images, so that an unseen data set has the size a network was trained on."""

from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.data.images import Images


def main(data: Path, side: int, output: Path) -> None:
    """Store a copy of the data set `data`, whose images have `side` pixels a side."""
    arrays = files.load_all(data)
    original = arrays["images"]
    resized = np.empty((len(original), side, side, 3), np.uint8)
    for row, pixels in enumerate(original):
        image = Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC)
        resized[row] = np.asarray(image)
    record = files.load_record(data)
    record["fingerprint"] = Images(resized, arrays["labels"]).fingerprint()
    files.save(output, arrays | {"images": resized}, record)
