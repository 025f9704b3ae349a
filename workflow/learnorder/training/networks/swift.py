"""Whitened patches, then convolutions that start as the identity. It is made for Muon.

The ideas are Keller Jordan's, from cifar10-airbench. docs/methods.md has the choice of its shape.
"""

import torch
from torch import Tensor, nn

from learnorder.training.networks._layers import convolution

DIRECTIONS = 12
NOISE = 5e-4  # The variance below which a direction fades, where whitening would blow it up.


class Whitening(nn.Module):
    """A frozen convolution onto the patches' main directions, each with both signs."""

    filters: Tensor

    def __init__(self, stride: int) -> None:
        super().__init__()
        self.stride, self.size = stride, 2 * stride
        self.register_buffer("filters", torch.zeros(2 * DIRECTIONS, 3, self.size, self.size))

    def adapt(self, images: Tensor) -> None:
        patches = nn.functional.unfold(images.double(), self.size, stride=self.size)
        patches = patches.transpose(1, 2).flatten(0, 1)
        variances, directions = torch.linalg.eigh(patches.T @ patches / len(patches))
        variances, directions = variances[-DIRECTIONS:].clamp(min=0), directions[:, -DIRECTIONS:]
        signs = directions[0].sign()  # Libraries differ in the sign that they give.
        filters = (directions * signs * variances.sqrt() / (variances + NOISE)).T
        self.filters.copy_(torch.cat([filters, -filters]).reshape(self.filters.shape))

    def forward(self, images: Tensor) -> Tensor:
        return nn.functional.conv2d(
            images, self.filters, None, self.stride, self.stride // 2
        ).relu_()


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    width = width or 32
    layers = [
        Whitening(max(side // 16, 1)),
        *convolution(2 * DIRECTIONS, 2 * width, stride=2),
        *convolution(2 * width, 2 * width),
        *convolution(2 * width, 4 * width, stride=2),
        *convolution(4 * width, 4 * width),
    ]
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            nn.init.dirac_(layer.weight[: layer.in_channels])
    return nn.Sequential(*layers), 4 * width
