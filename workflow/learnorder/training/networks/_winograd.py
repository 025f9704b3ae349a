"""A 3 x 3 convolution that takes under half the time on small maps in a CPU's float32.

It is Winograd's minimal filtering (Lavin and Gray, 2016), with the whole map as one tile: a map of
side n takes (n + 2)^2 products for each pair of channels, in place of 9 n^2.
"""

import numpy as np
import torch
from torch import Tensor, nn

# The polynomials are evaluated here and at infinity. More points would round too badly.
POINTS = (0, 1, -1, 2, -1 / 2, 1 / 2, -2, 4 / 3, -3 / 4)


def _transforms(side: int) -> tuple[Tensor, ...]:
    """The matrices for a zero-padded line of the input, a whole filter, and a line of output."""

    def powers(count: int) -> np.ndarray:
        at_points = np.vander(POINTS[: side + 1], count, increasing=True)
        return np.vstack([at_points, np.eye(count)[-1]])

    found = (
        np.linalg.inv(powers(side + 2)).T[:, 1:-1],
        np.kron(powers(3), powers(3)),
        powers(side).T,
    )
    return tuple(torch.tensor(matrix, dtype=torch.float32).contiguous() for matrix in found)


TRANSFORMS = {(side, side): _transforms(side) for side in range(2, len(POINTS))}


def _along_both(matrix: Tensor, maps: Tensor) -> Tensor:
    """Apply the matrix along each of the first two axes."""
    down = (matrix @ maps.flatten(1)).view(len(matrix), len(maps), -1)
    return torch.bmm(matrix.expand(len(matrix), -1, -1), down)


class Winograd(nn.Conv2d):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        count, inputs, side, across = maps.shape
        if not maps.is_cpu or torch.is_autocast_enabled("cpu") or (side, across) not in TRANSFORMS:
            return super().forward(maps)
        of_input, of_filter, of_output = TRANSFORMS[side, side]
        # Passing through one axis makes the gradient channels-last, or batch norm's would crawl.
        pixels = maps.movedim(1, -1).flatten().view(count, side, side, inputs)
        values = _along_both(of_input, pixels.movedim(0, 2)).view(-1, count, inputs)
        filters = of_filter @ self.weight.permute(2, 3, 1, 0).reshape(9, -1)
        products = torch.bmm(values, filters.view(len(values), inputs, -1))
        outputs = _along_both(of_output, products.view(side + 2, side + 2, -1))
        ordered = outputs.view(side, side, count, -1).permute(2, 3, 0, 1)
        return ordered.contiguous(memory_format=torch.channels_last)
