"""List one part of ImageNet: each image's path and label, in sorted order."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.data.imagenet.listing import class_folders, image_files
from learnorder.errors import UserError

LAYOUT = "train/<class>/*.JPEG and val/<class>/*.JPEG"


def main(folder: str, output: Path, root: Path | None = None) -> None:
    if root is None:
        raise UserError(f"This needs ImageNet. Add imagenet_dir=DIR to --config, with {LAYOUT}.")
    for part in ("train", "val"):
        if not (root / part).is_dir() or not class_folders(root / part):
            raise UserError(f"{root / part} has no class folders. imagenet_dir needs {LAYOUT}.")
    label_of = {path.name: label for label, path in enumerate(class_folders(root / "train"))}
    names, labels = [], []
    for path in class_folders(root / folder):
        if path.name not in label_of:
            raise UserError(f"{path} is a class that {root / 'train'} does not have.")
        found = [f"{folder}/{path.name}/{entry.name}".encode() for entry in image_files(path)]
        names += found
        labels += [label_of[path.name]] * len(found)
    if not names:
        raise UserError(f"{root / folder} has no images. imagenet_dir needs {LAYOUT}.")
    arrays = {"names": np.array(names), "labels": np.array(labels, dtype=np.int64)}
    files.save(output, arrays, {"classes": len(label_of)}, compress=True)
