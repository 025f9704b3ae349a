"""Bring values of more than 8 bits, signed ones and floats to 8 bits, on one scale for a set.

A scale is text, since it ends a digest: `-12` for 12 bits, nothing for 16, or `-LOW:HIGH`.
"""

import math
from collections.abc import Sequence

import numpy as np

Span = Sequence[float]  # The lowest and the highest value. Whole numbers stay `int`.


def span(values: np.ndarray) -> Span:
    """Without the values beyond a wide gap, such as a hot pixel or a mark for missing data."""
    colours = values[..., :3] if values.ndim == 3 else values
    levels = np.unique(colours[np.isfinite(colours)]).astype(float)
    if len(levels) >= 8:
        edge = max(len(levels) // 20, 1)
        gaps = np.flatnonzero(np.diff(levels) > levels[-1 - edge] - levels[edge]) + 1
        levels = max(np.split(levels, gaps), key=len)
    kind = float if values.dtype.kind == "f" else int
    return [kind(levels[0]), kind(levels[-1])] if len(levels) else [0.0, 0.0]


def common_scale(spans: Sequence[Span]) -> str:
    """The camera's depth, or the values' own range where that would leave few shades."""
    low, high = min(each[0] for each in spans), max(each[1] for each in spans)
    if isinstance(low, int) and low >= 0:
        bits = max(8, 2 * math.ceil(int(high).bit_length() / 2))
        if bits == 8 or not 0 < high - low < 2**bits / 8:
            return "" if bits == 16 else f"-{bits}"
    # Round ends seldom move when an image comes or goes.
    step = 2.0 ** math.ceil(math.log2(high - low or 1) - 3)
    return f"-{math.floor(low / step) * step}:{math.ceil(high / step) * step}"


def ends(scale: str) -> tuple[float, float]:
    """The values that become black and white."""
    low, is_range, high = scale[1:].rpartition(":")
    return (float(low), float(high)) if is_range else (0, 2 ** int(high or 16) - 1)


def eight_bits(values: np.ndarray, scale: str) -> np.ndarray:
    """NaN becomes black. Opacity has a scale of its own."""
    low, high = ends(scale)
    above = np.nan_to_num(values.astype(float).clip(low, high) - low)
    is_depth = scale and ":" not in scale
    shades = above * 256 // (high + 1) if is_depth else above * 255 / (high - low or 1)
    if values.shape[2:] == (4,):
        opacity = np.nan_to_num(values[..., 3].astype(float)).clip(0)
        shades[..., 3] = opacity / (opacity.max() or 1) * 255
    return shades.round().astype(np.uint8)
