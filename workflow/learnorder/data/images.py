"""Small images with their labels, and the job that stores those of a built-in data set."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnorder.core import files, plugins
from learnorder.errors import UserError


class Images(NamedTuple):
    """Square RGB images and their class numbers."""

    pixels: np.ndarray  # uint8, (N, side, side, 3)
    labels: np.ndarray  # from 0

    def fingerprint(self) -> str:
        """Return a digest of the content, which does not depend on where it was read from."""
        return files.fingerprint(self.pixels, self.labels.astype(np.int64))


def save_images(path: Path, images: Images) -> None:
    """Store images in the form that the training reads."""
    pixels, labels = images
    side = pixels.shape[1]
    if pixels.dtype != np.uint8 or pixels.shape != (len(labels), side, side, 3):
        raise UserError(
            f"Images must be uint8 of shape (N, side, side, 3), for N = {len(labels):,} labels. "
            f"These are {pixels.dtype} of shape {pixels.shape}."
        )
    files.save(
        path,
        {"images": np.ascontiguousarray(pixels), "labels": labels.astype(np.int64)},
        {"classes": int(labels.max()) + 1, "fingerprint": images.fingerprint()},
    )


def main(dataset: str, part: str, output: Path, sources: list[Path] | None = None) -> None:
    """Read one part of a built-in data set from its `sources`, and store it.

    `dataset` names a module of `datasets/`, and `part` is "train" or "test". `sources` are the
    user's copy or the download. A data set that comes with a library, like the digits, has none.
    """
    module = plugins.load("datasets", dataset)
    save_images(output, module.read(part, sources or []))
