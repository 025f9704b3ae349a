"""Images from a user's function, named as `package.module:function`.

The planning calls `read` at every command, and names the stored file by the images' fingerprint, so
that other images make other runs. A job then calls `main`, which reads them once more.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from learnorder.core import plugins
from learnorder.data.images import Images, save_images
from learnorder.errors import UserError

CONTRACT = (
    "The function takes the part, 'train' or 'test', and returns the images, as uint8 of shape "
    "(N, side, side, 3), and their N labels, as whole numbers from 0."
)


def read(function: str, part: str, options: Mapping[str, Any]) -> Images:
    """Call the function for one part, and check what it returns."""
    with plugins.blaming(f"The data set {function} cannot give its part '{part}'", CONTRACT):
        pixels, labels = plugins.function("datasets", function)(part, **options)
        images = Images(np.asarray(pixels), np.asarray(labels))

    shape = images.pixels.shape
    is_square_rgb = len(shape) == 4 and shape[1] == shape[2] and shape[3] == 3
    if images.pixels.dtype != np.uint8 or not is_square_rgb:
        raise UserError(f"{function} gives {images.pixels.dtype} of shape {shape}. {CONTRACT}")
    labels = images.labels
    if labels.shape != shape[:1] or labels.dtype.kind not in "iu" or (labels < 0).any():
        raise UserError(
            f"For {shape[0]:,} images, {function} gives labels of {labels.dtype} with the shape "
            f"{labels.shape}. {CONTRACT}"
        )
    if len(np.unique(labels)) < 2:
        raise UserError(f"The part '{part}' of {function} needs two classes or more.")
    return images


def main(function: str, part: str, options: dict[str, Any], fingerprint: str, output: Path) -> None:
    """Store one part, which must still have the `fingerprint` that it had when it was planned."""
    images = read(function, part, options)
    if images.fingerprint() != fingerprint:
        raise UserError(
            f"{function} gives other images now than when this command began. If it draws random "
            "numbers, give it a fixed seed. Then give the same command again."
        )
    save_images(output, images)
