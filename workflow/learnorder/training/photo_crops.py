"""Which part of a photograph the network sees, and how it becomes a square."""

from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn.functional import interpolate

ATTEMPTS = 10
DRAWS = 2 * ATTEMPTS + 3

Box = tuple[int, int, int, int]  # top, left, height, width


class Crops(NamedTuple):
    """Photographs, each with its `DRAWS` random numbers, or with none for its centre."""

    jpegs: list[bytes]
    draws: np.ndarray
    flips: bool

    def window(self, index: int, height: int, width: int) -> tuple[slice, slice, bool]:
        """The rows and columns of one photograph, and whether they are flipped."""
        uniforms = self.draws[index].tolist()
        box = random_box(height, width, uniforms) if uniforms else centre_box(height, width)
        flip = bool(uniforms) and self.flips and uniforms[-1] < 0.5
        return slice(box[0], box[0] + box[2]), slice(box[1], box[1] + box[3]), flip


def random_box(height: int, width: int, uniforms: list[float]) -> Box:
    """The usual random resized crop: 8% to 100% of the area, with an aspect of 3/4 to 4/3."""
    for attempt in range(ATTEMPTS):
        area = height * width * (0.08 + 0.92 * uniforms[2 * attempt])
        aspect = (4 / 3) ** (2 * uniforms[2 * attempt + 1] - 1)
        h, w = round((area / aspect) ** 0.5), round((area * aspect) ** 0.5)
        if 0 < h <= height and 0 < w <= width:
            return int(uniforms[-3] * (height - h + 1)), int(uniforms[-2] * (width - w + 1)), h, w
    h, w = min(height, round(width * 4 / 3)), min(width, round(height * 4 / 3))
    return (height - h) // 2, (width - w) // 2, h, w


def centre_box(height: int, width: int) -> Box:
    """The centre 224 of 256."""
    side = max(round(min(height, width) * 224 / 256), 1)
    return round((height - side) / 2), round((width - side) / 2), side, side


def squared(crop: Tensor, side: int, flip: bool) -> Tensor:
    """Resize (1, 3, H, W) to (1, 3, side, side), bilinear with antialiasing."""
    square = interpolate(crop, (side, side), mode="bilinear", antialias=True)
    return square.flip(3) if flip else square
