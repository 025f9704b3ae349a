"""Which part of a photograph the network sees, and how it becomes a square.

Both decoders use this, the host's and the GPU's. Nothing here draws a random number. The feed
supplies them, from 0 to 1, so that a crop does not depend on the process that makes it.
"""

from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn.functional import interpolate

ATTEMPTS = 10  # How often to try drawing a box that fits into the photograph.
# A photograph's random numbers: an area and an aspect for each attempt, then top, left and flip.
DRAWS = 2 * ATTEMPTS + 3


class Box(NamedTuple):
    top: int
    left: int
    height: int
    width: int


class Window(NamedTuple):
    """The lines and the columns to take from a photograph, and whether to flip them."""

    down: slice
    across: slice
    flip: bool


class Crops(NamedTuple):
    """Photographs to crop, each with `DRAWS` random numbers, or with none for a centre crop."""

    jpegs: list[bytes]
    draws: np.ndarray
    flips: bool  # Whether a random crop may be flipped.

    def window(self, index: int, height: int, width: int) -> Window:
        """Return the window of one photograph, which has this size."""
        uniforms = self.draws[index].tolist()
        if uniforms:  # A test image has none.
            box = random_box(height, width, uniforms)
            flip = self.flips and uniforms[-1] < 0.5
        else:
            box = centre_box(height, width)
            flip = False
        down = slice(box.top, box.top + box.height)
        across = slice(box.left, box.left + box.width)
        return Window(down, across, flip)


def random_box(height: int, width: int, uniforms: list[float]) -> Box:
    """Draw the usual random resized crop: 8% to 100% of the area, with an aspect of 3/4 to 4/3."""
    for_top, for_left, _ = uniforms[-3:]
    for attempt in range(ATTEMPTS):
        for_area, for_aspect = uniforms[2 * attempt : 2 * attempt + 2]
        area = height * width * (0.08 + 0.92 * for_area)
        aspect = (4 / 3) ** (2 * for_aspect - 1)
        box_height = round((area / aspect) ** 0.5)
        box_width = round((area * aspect) ** 0.5)
        if 0 < box_height <= height and 0 < box_width <= width:
            top = int(for_top * (height - box_height + 1))
            left = int(for_left * (width - box_width + 1))
            return Box(top, left, box_height, box_width)

    # No attempt fits, so take the largest central box whose aspect is allowed.
    box_height = min(height, round(width * 4 / 3))
    box_width = min(width, round(height * 4 / 3))
    return Box((height - box_height) // 2, (width - box_width) // 2, box_height, box_width)


def centre_box(height: int, width: int) -> Box:
    """Return the usual test crop: the central square, of 224/256 of the short side."""
    side = max(round(min(height, width) * 224 / 256), 1)
    return Box(round((height - side) / 2), round((width - side) / 2), side, side)


def squared(crop: Tensor, side: int, flip: bool) -> Tensor:
    """Resize (1, 3, H, W) to (1, 3, side, side), bilinear with antialiasing."""
    square = interpolate(crop, (side, side), mode="bilinear", antialias=True)
    return square.flip(3) if flip else square
