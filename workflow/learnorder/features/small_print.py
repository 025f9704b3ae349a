"""Whether two aligned pages may differ in their printed text.

Two forms can differ in part of one stroke, as a 6 does from an 8. After shrinking, that difference
is fainter than the errors in an ordinary copy of a photograph. So text has a separate tolerance,
which does not grow with the compression: errors that could hide such a stroke count as a
difference, and the pair is then not called a copy.
"""

import cv2
import numpy as np

from learnorder.features.align import Aligned
from learnorder.features.pixels import (
    difference_beyond_softness,
    local_contrast,
    square,
    to_grey,
    without_rim,
)
from learnorder.features.tone import in_one_tone

STROKE = 5  # A stroke is narrower than this, in pixels of the smaller image.
INK = 64  # The least contrast of a stroke with its background, before shrinking.
FLAT = 7  # Paper has one grey level over a square of this side. Photographs seldom do.
PAGE = 0.1  # An image without grain is a page if this share of it is paper.
AROUND = 33  # In other images, a stroke is text only if, in the square of this side around it,
PAPER = 0.3  # at least this share is paper,
EVEN_GROUND = 12  # and the background has at most this contrast.
BLUR = 0.6  # This takes out the finest errors of compression, and leaves a stroke.
# The share of a stroke's contrast that a changed part of it leaves after that blur, at full size.
PART_OF_A_STROKE = 0.14


def may_differ_in_print(pair: Aligned, scale: float, has_grain: bool) -> bool:
    """Whether an error at a stroke on paper is as large as another character would make it.

    `scale`, up to 1, is the factor by which the second image was shrunk to fit the first.
    `has_grain` says that the two share a faint texture, as photographs do and drawn pages do not.
    """
    is_shared = without_rim(pair.shared, STROKE) > 0
    is_on_paper = is_shared & _is_on_paper(to_grey(pair.second), has_grain)
    if not is_on_paper.any():
        return False
    toned = in_one_tone(pair)
    first = to_grey(toned.first)
    second = to_grey(toned.second)
    ink = cv2.dilate(_stroke_contrast(second), square(STROKE))  # Of the strongest stroke nearby.
    is_print = is_on_paper & (ink > INK * scale)
    if not is_print.any():
        return False
    difference = difference_beyond_softness(_blurred(first), _blurred(second), is_print)
    allowed = PART_OF_A_STROKE * scale * ink
    return bool((abs(difference) > allowed)[is_print].any())


def _is_on_paper(grey: np.ndarray, has_grain: bool) -> np.ndarray:
    """Return the mask where a stroke counts as text: all of a page, or else only near paper."""
    is_flat = local_contrast(grey, FLAT) == 0
    if not has_grain and is_flat.mean() >= PAGE:
        return np.ones_like(is_flat)
    is_near_paper = cv2.blur(is_flat.astype(np.float32), (AROUND, AROUND)) >= PAPER
    if not is_near_paper.any():
        return is_near_paper
    # Removing the strokes of text leaves an even background. Removing an object's outline does not.
    without_dark = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(FLAT))
    without_light = cv2.morphologyEx(grey, cv2.MORPH_OPEN, square(FLAT))
    unevenness = np.minimum(local_contrast(without_dark, 11), local_contrast(without_light, 11))
    return is_near_paper & (unevenness <= EVEN_GROUND)


def _stroke_contrast(grey: np.ndarray) -> np.ndarray:
    """Return how much darker or lighter than its background each pixel of a narrow stroke is."""
    dark = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, square(STROKE))
    light = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, square(STROKE))
    return np.maximum(dark, light)


def _blurred(grey: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(grey, (0, 0), BLUR)
