"""A 3 x 3 convolution that takes under half the time on small maps, in float32 on a CPU.

It is Winograd's minimal filtering (Lavin and Gray, 2016), with the whole map as one tile: a map of
side n takes (n + 2)^2 products for each pair of channels, in place of 9 n^2.

A convolution along one line amounts to a product of two polynomials. So it can be computed from
their values at n + 2 points: transform the line and the filter to such values, multiply them point
by point, and transform back. On a map, this is done along both axes. `swift.py` uses the layer.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

# The polynomials are evaluated here and at infinity. More points would round too badly.
POINTS = (0, 1, -1, 2, -1 / 2, 1 / 2, -2, 4 / 3, -3 / 4)


class Transforms(NamedTuple):
    """The matrices that evaluate the input and the filter at the points, and transform back."""

    of_input: Tensor  # For one line of the map, which is padded with zeros.
    of_filter: Tensor  # For a whole 3 x 3 filter.
    of_output: Tensor  # For one line of the output.


def _transforms(side: int) -> Transforms:
    def powers(count: int) -> np.ndarray:
        """Return the first `count` powers of each point that this side needs."""
        at_points = np.vander(POINTS[: side + 1], count, increasing=True)
        at_infinity = np.eye(count)[-1]
        return np.vstack([at_points, at_infinity])

    def tensor(matrix: np.ndarray) -> Tensor:
        return torch.tensor(matrix, dtype=torch.float32).contiguous()

    of_padded_input = np.linalg.inv(powers(side + 2)).T
    return Transforms(
        of_input=tensor(of_padded_input[:, 1:-1]),
        of_filter=tensor(np.kron(powers(3), powers(3))),
        of_output=tensor(powers(side).T),
    )


# By the height and the width of the map. A side n takes n + 1 of the POINTS, so 8 is the largest.
TRANSFORMS = {(side, side): _transforms(side) for side in range(2, len(POINTS))}


def _along_both(matrix: Tensor, maps: Tensor) -> Tensor:
    """Apply the matrix along each of the first two axes."""
    down = (matrix @ maps.flatten(1)).view(len(matrix), len(maps), -1)
    return torch.bmm(matrix.expand(len(matrix), -1, -1), down)


class Winograd(nn.Conv2d):
    """A padded 3 x 3 convolution with no bias. Where Winograd's is no faster, it uses torch's."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        count, inputs, side, across = maps.shape
        is_cpu_float32 = maps.is_cpu and not torch.is_autocast_enabled("cpu")
        if not is_cpu_float32 or (side, across) not in TRANSFORMS:
            return super().forward(maps)
        of_input, of_filter, of_output = TRANSFORMS[side, side]

        # Flattening on the way makes the gradient channels-last, without which batch norm is slow.
        pixels = maps.movedim(1, -1).flatten().view(count, side, side, inputs)
        # Evaluate the maps and the filters at the (side + 2)^2 pairs of points.
        values = _along_both(of_input, pixels.movedim(0, 2)).view(-1, count, inputs)
        filters = of_filter @ self.weight.permute(2, 3, 1, 0).reshape(9, -1)
        # At each pair, the convolution is one matrix product over the channels.
        products = torch.bmm(values, filters.view(len(values), inputs, -1))
        # Go back from the points to pixels, and to the shape (count, outputs, side, side).
        outputs = _along_both(of_output, products.view(side + 2, side + 2, -1))
        ordered = outputs.view(side, side, count, -1).permute(2, 3, 0, 1)
        return ordered.contiguous(memory_format=torch.channels_last)
