"""List one part of ImageNet: each image's name and label, in sorted order.

This is the first step of packing ImageNet. An image's place in this list is its row from then on.
Its name is `<folder>/<class>/<file>`, whichever layout the user's copy under `root` has.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.data.imagenet.layouts import LAYOUT, require
from learnorder.errors import UserError


def main(folder: str, output: Path, root: Path | None = None) -> None:
    """Store the index of `folder`, "train" or "val". Labels follow the sorted training classes."""
    train, validation = require(root)
    part = train if folder == "train" else validation
    label_of = {name: label for label, name in enumerate(train.classes())}
    names = []
    labels = []
    for name in part.classes():
        if name not in label_of:
            raise UserError(f"{part.place} has a class that {train.place} does not have: {name}.")
        found = [f"{folder}/{name}/{image.name}".encode() for image in part.images(name)]
        names += found
        labels += [label_of[name]] * len(found)
    if not names:
        raise UserError(f"{part.place} has no images. imagenet_dir needs {LAYOUT}.")
    arrays = {"names": np.array(names), "labels": np.array(labels, dtype=np.int64)}
    files.save(output, arrays, {"classes": len(label_of)}, compress=True)
