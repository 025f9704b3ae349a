"""Bring deep values to 8 bits, on one scale for a whole data set.

Deep values are pixel values other than unsigned 8-bit ones: wider, signed, or floats. A scale is
text, since it is appended to each image's digest: `-12` for 12 bits, the empty string for 16 bits,
or `-LOW:HIGH` for a range.

One scale serves all images, so that a dark image stays darker than a bright one. Each image's
`span` is found as it is listed, survey.py picks their `common_scale`, and decode.py applies
`eight_bits`. For example, values from 3 to 4000 get `-12`, which makes 0 black and 4095 white.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

FEWEST_LEVELS_FOR_OUTLIERS = 8


class Span(NamedTuple):
    """The lowest and the highest value. Both are `int` if the image's values are integers."""

    low: float
    high: float


def span(values: np.ndarray) -> Span:
    """Return the span of an image's colours, without outliers such as a hot pixel."""
    colours = values[..., :3] if values.ndim == 3 else values  # Without any opacity.
    levels = np.unique(colours[np.isfinite(colours)]).astype(float)
    if not len(levels):
        return Span(0.0, 0.0)
    if len(levels) >= FEWEST_LEVELS_FOR_OUTLIERS:
        levels = _without_outliers(levels)
    number = float if values.dtype.kind == "f" else int
    return Span(number(levels[0]), number(levels[-1]))


def _without_outliers(levels: np.ndarray) -> np.ndarray:
    """Cut sorted levels at each gap that is wider than their middle 90%. Keep the longest piece."""
    edge = max(len(levels) // 20, 1)
    middle_width = levels[-1 - edge] - levels[edge]
    cuts = np.flatnonzero(np.diff(levels) > middle_width) + 1
    return max(np.split(levels, cuts), key=len)


def common_scale(spans: Sequence[Span]) -> str:
    """Return one scale for images with these spans.

    It is the smallest even bit depth, from 8, that holds all values. It is their range instead if
    they are floats or negative, or would fill under an eighth of a depth above 8 bits. The spans
    must be all of integers, or all of floats.
    """
    low = min(each.low for each in spans)
    high = max(each.high for each in spans)
    if isinstance(low, int) and low >= 0:
        even_bits = 2 * math.ceil(int(high).bit_length() / 2)
        bits = max(8, even_bits)
        leaves_few_shades = bits > 8 and 0 < high - low < 2**bits / 8
        if not leaves_few_shades:
            return "" if bits == 16 else f"-{bits}"

    # The ends are rounded to about an eighth of the range, so one more image seldom moves them.
    width = (high - low) or 1
    step = 2.0 ** math.ceil(math.log2(width) - 3)
    return f"-{math.floor(low / step) * step}:{math.ceil(high / step) * step}"


def ends(scale: str) -> Span:
    """Return the values that become black and white."""
    text = scale.removeprefix("-")
    if ":" in text:
        low, high = text.split(":")
        return Span(float(low), float(high))
    bits = int(text or 16)
    return Span(0, 2**bits - 1)


def eight_bits(values: np.ndarray, scale: str) -> np.ndarray:
    """Convert an image's values to bytes. NaN becomes black. Opacity has a scale of its own."""
    low, high = ends(scale)
    above_black = np.nan_to_num(values.astype(float).clip(low, high) - low)
    keeps_high_bits = scale != "" and ":" not in scale
    if keeps_high_bits:
        shades = above_black * 256 // (high + 1)
    else:
        shades = above_black * 255 / ((high - low) or 1)

    has_opacity = values.shape[2:] == (4,)
    if has_opacity:
        opacity = np.nan_to_num(values[..., 3].astype(float)).clip(0)
        shades[..., 3] = opacity / (opacity.max() or 1) * 255
    return shades.round().astype(np.uint8)
