"""Confirm a copy on the two full-size files, at the resolution of the smaller.

This is the last test in the search for copies: `compare` calls it for pairs that match when small.
*Grain* is the faint texture between edges, and a *thumbnail* has no side above `THUMBNAIL` pixels.

The images must differ in no region (`regions`), not even in one stroke of printed text
(`small_print`). They must also share their grain and noise, which shows that they come from one
exposure (`grain` and `noise`). If they have too little grain to compare, they must instead have
enough detail not to be alike by chance.
"""

from enum import Enum, auto

import cv2
import numpy as np

from learnorder.features.align import Aligned, ImagePair, align
from learnorder.features.filters import shrunk_alike
from learnorder.features.grain import same_grain
from learnorder.features.noise import may_be_second_shot
from learnorder.features.picture import THUMBNAIL
from learnorder.features.pixels import local_contrast, reduced, to_grey, without_rim
from learnorder.features.regions import differs_somewhere
from learnorder.features.small_print import may_differ_in_print

MIN_OVERLAP_SIDE = 16  # An overlap with a shorter side is too small to be compared.
GRAIN_SIDE = 640  # Grain is measured on a central square of this side.
NOISE_SIDE = 384  # Noise takes longer to measure, so its square is smaller.

# An image has detail if it has many corner pixels, or some corner pixels and some shaded ones.
MANY_CORNERS = 60
SOME_CORNERS = 10
SOME_SHADING = 20
CORNER = 40  # At a corner, both eigenvalues of the gradients' covariance are above this.
SHADING = 10  # A shaded pixel has more local contrast than this.
OUTLINE = 64  # With this much contrast nearby, apparent shading may be ringing around an outline.

LITTLE = 128  # If the smaller image's sides are at most this, detail is sought in the larger one.
DETAIL_AT = 256  # The larger one is first shrunk to at most this side.
EVEN = 1  # A thumbnail's pixel with at most this local contrast is plain background.
PAPER = 1 / 3  # An image with this share of plain background may be a page of text.


class Finding(Enum):
    """What the comparison of two aligned images shows."""

    COPY = auto()
    TWO_EXPOSURES = auto()  # Each has its own grain, so they are no copies.
    UNPROVEN = auto()  # Shrinking the larger by another filter might still show a copy.


def is_copy(images: ImagePair) -> bool:
    """Whether two images differ by no more than compression, resampling and a change of tone.

    The larger is shrunk by averaging first, which is quick and suits most copies. If that proves
    nothing, the other usual filters are tried.
    """
    smaller, larger = sorted((images.coarser, images.finer), key=np.size)
    if max(smaller.shape) > THUMBNAIL:
        finding = _compare(images, align(images))
        if finding is not Finding.UNPROVEN:
            return finding is Finding.COPY
    pair = shrunk_alike(images)
    if pair is None:  # They have one scale, or the smaller is no upright part of the larger.
        return False
    detail_in = larger if max(smaller.shape) <= LITTLE else None
    return _compare(images, pair, detail_in) is Finding.COPY


def _compare(images: ImagePair, pair: Aligned, detail_in: np.ndarray | None = None) -> Finding:
    """Compare the aligned `pair` of the `images`.

    If the pair is too small to show detail, `detail_in` is the image in which to look for it.
    """
    if min(pair.shared.shape) < MIN_OVERLAP_SIDE:
        return Finding.UNPROVEN
    halved = _halved(pair)
    if not halved.shared.any() or differs_somewhere(halved):
        return Finding.UNPROVEN

    shares_grain = same_grain(_middle(pair, GRAIN_SIDE))
    if shares_grain is False:
        return Finding.TWO_EXPOSURES
    if shares_grain is None:  # There is too little grain to tell.
        if detail_in is None:
            has_detail = _has_detail(halved.first, halved.shared > 0)
        else:
            has_detail = _is_recognisable_when_small(detail_in)
        if not has_detail:
            return Finding.UNPROVEN

    if may_differ_in_print(pair, images.scale, has_grain=bool(shares_grain)):
        return Finding.UNPROVEN
    if may_be_second_shot(images, _middle(pair, NOISE_SIDE)):
        return Finding.UNPROVEN
    return Finding.COPY


def _halved(pair: Aligned) -> Aligned:
    """Return the pair at half size, which removes most compression errors but keeps thin lines."""
    first = cv2.pyrDown(pair.first).astype(np.float32)
    second = cv2.pyrDown(pair.second).astype(np.float32)
    rim = 4 if min(pair.shared.shape) >= 200 else 2  # JPEG's ringing at a border reaches this far.
    return Aligned(first, second, without_rim(pair.shared[::2, ::2], rim))


def _middle(pair: Aligned, side: int) -> Aligned:
    """Return the pair's central square of this side, or as much of it as exists."""
    height, width = pair.shared.shape
    top = max(height - side, 0) // 2
    left = max(width - side, 0) // 2
    box = np.s_[top : top + side, left : left + side]
    return Aligned(pair.first[box], pair.second[box], pair.shared[box])


def _is_recognisable_when_small(image: np.ndarray) -> bool:
    """Whether an image can be recognised from a small copy.

    It must have detail, and be no page of text: pages with different words have the same thumbnail.
    """
    factor = max(image.shape) / THUMBNAIL
    is_even = local_contrast(to_grey(reduced(image, factor, factor)), 3) <= EVEN
    if is_even.mean() >= PAPER:
        return False
    factor = max(max(image.shape) / DETAIL_AT, 2)
    small = reduced(image, factor, factor).astype(np.float32)
    return _has_detail(small, np.ones(small.shape[:2], bool))


def _has_detail(image: np.ndarray, is_shared: np.ndarray) -> bool:
    """Whether there is text, texture or shading. Without these, shapes can be alike by chance."""
    grey = to_grey(image)
    eigenvalues = cv2.cornerEigenValsAndVecs(grey, 3, 3)
    larger = eigenvalues[..., 0]
    smaller = eigenvalues[..., 1]
    corners = np.count_nonzero(is_shared & (smaller > CORNER) & (smaller > larger / 3))
    if corners >= MANY_CORNERS:
        return True
    is_shading = (local_contrast(grey, 3) > SHADING) & (local_contrast(grey, 7) < OUTLINE)
    shading = np.count_nonzero(is_shared & is_shading)
    return bool(corners >= SOME_CORNERS and shading >= SOME_SHADING)
