"""Whether two aligned images share their grain: the faint texture and noise between the edges.

A copy has the grain of its original. Two photographs by a fixed camera, such as of two parts on a
production line, each have their own.

There are two tests. The pair fails if each image has fine noise that the other lacks. Otherwise it
passes if the coarser grain correlates, in the blocks that have no edge.
"""

from typing import NamedTuple

import cv2
import numpy as np

from learnorder.features.align import Aligned
from learnorder.features.pixels import local_contrast, square, to_grey

BLOCK = 8  # Grain is measured in squares of this side.
CALM = 32  # A block with less local contrast than this is calm: it has no edge.
FAINTEST = 0.02  # The least variance that counts as grain.
FEWEST_BLOCKS = 32  # With fewer calm blocks that have grain, a pair has none to compare.
SHARED_GRAIN = 0.02  # The least correlation of a copy's grain with its original's.
# To rule out chance, SHARED_GRAIN is raised by this over the root of the block count.
BY_CHANCE = 2
OWN_NOISE = 1.3  # The variance of fine noise that compression may add to a calm block.
LOST_TEXTURE = 0.4  # Compression may also garble this share of the block's texture.


class Moments(NamedTuple):
    """By block: the variance of the first image's grain, of the second's, and their covariance."""

    first: np.ndarray
    second: np.ndarray
    both: np.ndarray


def same_grain(pair: Aligned) -> bool | None:
    """Whether the grain of two RGB images agrees. None if there is too little to compare."""
    # `pair.shared` marks the pixels that both images show. The masks here have an entry per block.
    is_shared = _block_means(pair.shared.astype(np.float32), BLOCK) > 0.99
    is_shared = cv2.erode(is_shared.astype(np.uint8), square(3)) > 0
    if not is_shared.any():
        return None
    rows, columns = is_shared.shape
    whole_blocks = np.s_[: rows * BLOCK, : columns * BLOCK]
    first = to_grey(pair.first[whole_blocks]).astype(np.float32)
    second = to_grey(pair.second[whole_blocks]).astype(np.float32)
    first_halved = cv2.pyrDown(first)
    second_halved = cv2.pyrDown(second)
    half = BLOCK // 2
    contrast = np.maximum(local_contrast(first_halved, 11), local_contrast(second_halved, 11))
    contrast = contrast[half // 2 :: half, half // 2 :: half]  # At the middle of each block.

    is_calmest = is_shared & (contrast <= np.quantile(contrast[is_shared], 1 / 3))
    if _have_independent_noise(_moments(first, second, 3, BLOCK), is_calmest):
        return False

    # Compression may have wiped out the finest grain, but it leaves some of the coarser.
    coarser = _moments(first_halved, second_halved, 5, half)
    has_grain = np.minimum(coarser.first, coarser.second) > FAINTEST
    counted = is_shared & has_grain & (contrast < CALM)
    count = counted.sum()
    if count < FEWEST_BLOCKS:
        return None
    correlations = coarser.both[counted] / np.sqrt((coarser.first * coarser.second)[counted])
    return bool(np.median(correlations) >= SHARED_GRAIN + BY_CHANCE / np.sqrt(count))


def _have_independent_noise(fine: Moments, where: np.ndarray) -> bool:
    """Whether each image has fine noise that the other lacks. A copy only loses noise."""
    own = np.minimum(fine.first, fine.second) - fine.both  # The variance that is not shared.
    texture = max(np.median(fine.both[where]), 0)
    return bool(np.median(own[where]) > OWN_NOISE + LOST_TEXTURE * texture)


def _moments(first: np.ndarray, second: np.ndarray, width: int, block: int) -> Moments:
    """Return the moments of the detail that a box blur of this `width` removes, block by block."""
    one = first - cv2.blur(first, (width, width))
    other = second - cv2.blur(second, (width, width))
    return Moments(
        first=_block_means(one * one, block),
        second=_block_means(other * other, block),
        both=_block_means(one * other, block),
    )


def _block_means(values: np.ndarray, side: int) -> np.ndarray:
    """The mean of each whole block."""
    rows = values.shape[0] // side
    columns = values.shape[1] // side
    whole = values[: rows * side, : columns * side]
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)
