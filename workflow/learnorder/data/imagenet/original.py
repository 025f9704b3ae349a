"""Whether a user's folder holds ImageNet (ILSVRC 2012), or only has its layout.

A user may train on other images in that layout. The results are then marked as not comparable with
the paper's. Only the counts and the size of a few images are checked, and not their content.
"""

import io
import statistics
from pathlib import Path

from learnorder.data.imagenet.layouts import Part
from learnorder.errors import UserError

TRAINING_IMAGES = 1_281_167
VALIDATION_IMAGES = 50_000
CLASSES = 1_000
SHORT_SIDE = 256  # The usual recipe resizes to this before it crops, so a copy may be this small.
SAMPLED_CLASSES = 15


def difference(root: Path, training_images: int) -> str | None:
    """Say how the images under `root` differ from ImageNet. Return None if they do not.

    `training_images` is their count in train/, which is slow to take, and which the caller has.
    """
    train = Part(root, "train")
    validation = Part(root, "val")
    classes = len(train.classes())
    if not classes or not validation.classes():
        return None  # `layouts.require` reports a folder with no classes.
    if (training_images, classes) != (TRAINING_IMAGES, CLASSES):
        return (
            f"it has {training_images:,} training images in {classes:,} classes, "
            f"and not {TRAINING_IMAGES:,} in {CLASSES:,}"
        )
    validation_images = sum(len(validation.images(name)) for name in validation.classes())
    if validation_images != VALIDATION_IMAGES:
        return f"it has {validation_images:,} validation images, and not {VALIDATION_IMAGES:,}"
    side = _short_side(train)
    if side < SHORT_SIDE:
        return f"its images are shrunk to about {side} pixels"
    return None


def _short_side(part: Part) -> int:
    """Return the median short side of the first image in each of a few classes."""
    from PIL import Image  # Imported late: every plan imports this module, but few need PIL.

    sides = []
    for name in part.classes()[:SAMPLED_CLASSES]:
        for item in part.images(name)[:1]:
            try:
                with Image.open(io.BytesIO(item.read())) as image:
                    sides.append(min(image.size))
            except (OSError, UserError, Image.DecompressionBombError):
                continue  # The packing step reports unreadable files.
    return statistics.median_high(sides) if sides else SHORT_SIDE
