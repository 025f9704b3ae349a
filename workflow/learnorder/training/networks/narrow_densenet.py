"""A patch stem and two dense blocks of two layers. `width` is the growth rate.

It stands in for the ordering paper's DenseNet-121 where that would train too slowly, as on a CPU.
"""

import torch
from torch import Tensor, nn

from learnorder.training.networks._layers import convolution, stem


class DenseLayer(nn.Module):
    """Adds `growth` new channels to its input."""

    def __init__(self, inputs: int, growth: int) -> None:
        super().__init__()
        self.new = nn.Sequential(*convolution(inputs, growth))

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([maps, self.new(maps)], 1)


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the layers before the final pooling, and their channels."""
    growth = width or 16
    layers = [
        *stem(side, growth),
        nn.AvgPool2d(2),
        DenseLayer(growth, growth),
        DenseLayer(2 * growth, growth),
        nn.AvgPool2d(2),
        DenseLayer(3 * growth, growth),
        DenseLayer(4 * growth, growth),
        *convolution(5 * growth, 8 * growth, kernel=1),
    ]
    return nn.Sequential(*layers), 8 * growth
