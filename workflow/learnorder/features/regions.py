"""Whether two aligned images differ in some region.

Compression leaves small errors all over an image, so their size can be measured on the pair. A real
difference, such as a stamp or a scratch, stands out from them in one place. Such a pair is no copy.

Errors are larger at edges, so each pixel's is scaled down by the contrast around it. `shared` is
the mask of the pixels that both images show. *Tone* is brightness, contrast and tint, which a copy
may change, and *grey pictures* are the small grey versions that are compared before the files.
"""

from typing import NamedTuple

import cv2
import numpy as np

from learnorder.features.align import Aligned
from learnorder.features.picture import THUMBNAIL
from learnorder.features.pixels import (
    difference_beyond_softness,
    local_contrast,
    quantile,
    square,
    to_grey,
)
from learnorder.features.tone import in_one_tone

EDGE = 40  # At this contrast, errors of compression and resampling are twice as large.
USUAL = 0.95  # The quantile of a pair's errors that counts as usual for it.
# With fewer pixels, all could belong to one real difference, so the usual error is taken as 0.
FEWEST_PIXELS = 200
STANDS_OUT = 2.5  # A difference is real if it is this many times the usual error.
UNEVEN_TONE = 0.3  # This share of the change in tone is tolerated too: no edit is quite linear.
QUIET = 1  # Grey pictures can rule out a copy only if their usual error is below this,
AT_A_GLANCE = 8  # and they then need a difference of this many times that error.


class Tolerance(NamedTuple):
    """In levels out of 255: errors below `least` never count, and those above `most` do."""

    least: float
    most: float


BRIGHTNESS = Tolerance(3, 9)
COLOUR = Tolerance(8, 24)  # JPEG and WebP keep colour at half the size, and coarsely.


def differs_somewhere(pair: Aligned) -> bool:
    """Whether brightness or colour differs in a region, once the two images have one tone."""
    toned = in_one_tone(pair)
    first = to_grey(toned.first)
    second = to_grey(toned.second)
    # Take the lower contrast, or a mark in only one image would get the tolerance of an edge.
    contrast = np.minimum(local_contrast(first, 5), local_contrast(second, 5))
    weights = pair.shared / (1 + contrast / EDGE)
    is_shared = pair.shared > 0

    def stands_out(difference: np.ndarray, tolerance: Tolerance) -> bool:
        errors = difference * weights
        usual = _usual_error(errors, is_shared, contrast)
        allowed = min(tolerance.least + STANDS_OUT * usual, tolerance.most)
        return errors.max() > allowed + UNEVEN_TONE * toned.change

    if stands_out(abs(difference_beyond_softness(first, second, weights**2)), BRIGHTNESS):
        return True
    return stands_out(_colour_difference(toned.first, toned.second), COLOUR)


def differs_at_a_glance(one: np.ndarray, other: np.ndarray, shared: np.ndarray) -> bool:
    """Whether two aligned grey pictures differ clearly in one region, and hardly at all elsewhere.

    Shrinking only hides differences, so the files of such a pair need not be read.
    """
    is_shared = cv2.erode(shared.astype(np.uint8), square(5)) > 0
    if not is_shared.any():
        return False
    contrast = np.minimum(local_contrast(one, 3), local_contrast(other, 3))
    errors = is_shared * abs(one - other) / (1 + contrast / EDGE)
    usual = _usual_error(errors, is_shared, contrast)
    return bool(usual < QUIET and errors.max() > BRIGHTNESS.least + AT_A_GLANCE * usual)


def _colour_difference(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    _, red, blue = cv2.split(cv2.cvtColor(one - other, cv2.COLOR_RGB2YCrCb))
    neutral = 0.5  # What OpenCV adds to both colour channels.
    return cv2.magnitude(cv2.blur(red - neutral, (3, 3)), cv2.blur(blue - neutral, (3, 3)))


def _usual_error(errors: np.ndarray, is_shared: np.ndarray, contrast: np.ndarray) -> float:
    """The usual error of all shared pixels, or of those at edges if that is larger."""
    is_edge = is_shared & (contrast > EDGE)
    return max(_high_quantile(errors, is_shared), _high_quantile(errors, is_edge))


def _high_quantile(errors: np.ndarray, where: np.ndarray) -> float:
    step = 2 if max(errors.shape) > THUMBNAIL // 2 else 1  # A halved thumbnail needs every pixel.
    sample = errors[::step, ::step][where[::step, ::step]]
    if len(sample) < FEWEST_PIXELS:
        return 0
    return quantile(sample, USUAL)
