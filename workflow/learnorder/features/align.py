"""Align two images pixel by pixel, at the resolution of the smaller.

The search for copies first matches two small grey versions of them, the *grey pictures*. That gives
a rough *warp*: an affine 3×3 matrix from pixel coordinates in one image to those in the other. Its
determinant is the ratio of areas, so it is above 1 if the other has the higher resolution.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np

from learnorder.features.overlay import covered, refined_on_edges, rescaling, warped
from learnorder.features.pixels import reduced, to_grey

SAME_SCALE = 0.02  # An image is not resized for a smaller relative difference in scale.
PRECISE_UP_TO = 640  # Up to this side, the warp found on the grey pictures has sub-pixel accuracy.
FITTED_AT = 384  # For larger or cropped images, the warp is fitted again at this longer side.


class ImagePair(NamedTuple):
    """Two full-size RGB images of one scene. `finer` shows it at the higher resolution."""

    coarser: np.ndarray
    finer: np.ndarray
    warp: np.ndarray  # An approximate map from the pixels of `coarser` to those of `finer`.

    @classmethod
    def of(cls, one: np.ndarray, other: np.ndarray, warp: np.ndarray) -> Self:
        """Return the pair with the coarser image first, given the warp from `one` to `other`."""
        if abs(np.linalg.det(warp)) >= 1:
            return cls(one, other, warp)
        return cls(other, one, np.linalg.inv(warp))

    @property
    def scale(self) -> float:
        """The factor, up to 1, by which the finer must be shrunk to fit the coarser."""
        return float(abs(np.linalg.det(self.warp)) ** -0.5)


class Aligned(NamedTuple):
    """Two RGB images of one shape, the coarser first. `shared` marks their overlap with 1."""

    first: np.ndarray
    second: np.ndarray
    shared: np.ndarray


def align(images: ImagePair) -> Aligned:
    """Return both images cut to their overlap, with the finer shrunk and warped to match."""
    first = _shrunk_to_partner(images.coarser, np.linalg.inv(images.warp))
    second = _shrunk_to_partner(images.finer, images.warp)
    # Read from the right: from `first` to the coarser, on to the finer, and then to `second`.
    warp = rescaling(images.finer, second) @ images.warp @ rescaling(first, images.coarser)
    if max(first.shape) > PRECISE_UP_TO or _is_cropped(first, second):
        warp = refined_on_edges(to_grey(first), to_grey(second), warp, FITTED_AT, steps=6)

    shared = covered(second, warp, first)
    left, top, width, height = cv2.boundingRect(shared)
    box = np.s_[top : top + height, left : left + width]
    return Aligned(first[box], warped(second, warp, first)[box], shared[box])


def _is_cropped(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two images of one scale differ in extent. Their grey pictures then fit less well."""
    # The sides are sorted, since one image may be turned. Two pixels allow for rounding.
    return bool(abs(np.sort(first.shape[:2]) - np.sort(second.shape[:2])).max() > 2)


def _shrunk_to_partner(image: np.ndarray, warp_to_it: np.ndarray) -> np.ndarray:
    """Shrink an image along each axis on which it has more pixels than its partner."""
    across, down = np.linalg.norm(warp_to_it[:2, :2], axis=1).clip(1)
    if max(across, down) < 1 + SAME_SCALE:
        return image
    return reduced(image, across, down)
