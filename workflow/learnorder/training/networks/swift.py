"""Whitened patches, then convolutions that start as the identity. It is made for Muon.

The ideas are Keller Jordan's, from cifar10-airbench. docs/methods.md has the choice of its shape.

`model.py` adds the linear head, and calls `Whitening.adapt` once before the training. `Winograd` is
a padded 3 x 3 convolution that is faster on a CPU.
"""

import torch
from torch import Tensor, nn

from learnorder.training.networks._winograd import Winograd

DIRECTIONS = 12  # The principal directions of the patches that are kept.
NOISE = 5e-4  # Directions with less variance than this are damped, not amplified by whitening.


class Whitening(nn.Module):
    """A frozen convolution onto the patches' main directions, each with both signs."""

    filters: Tensor

    def __init__(self, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.size = 2 * stride
        self.register_buffer("filters", torch.zeros(2 * DIRECTIONS, 3, self.size, self.size))

    def adapt(self, images: Tensor) -> None:
        """Set the filters from a sample of the training images."""
        patches = nn.functional.unfold(images.double(), self.size, stride=self.size)
        patches = patches.transpose(1, 2).flatten(0, 1)
        variances, directions = torch.linalg.eigh(patches.T @ patches / len(patches))
        variances = variances[-DIRECTIONS:].clamp(min=0)  # They are in ascending order.
        directions = directions[:, -DIRECTIONS:]
        signs = directions[0].sign()  # Libraries differ in the sign that they give.
        # Whitening divides by the standard deviation. So does this, if the variance is well
        # above NOISE.
        filters = (directions * signs * variances.sqrt() / (variances + NOISE)).T
        self.filters.copy_(torch.cat([filters, -filters]).reshape(self.filters.shape))

    def forward(self, images: Tensor) -> Tensor:
        padding = self.stride // 2
        maps = nn.functional.conv2d(images, self.filters, stride=self.stride, padding=padding)
        return maps.relu_()


class Stage(nn.Module):
    """Convolution, optional pool, batch norm and GELU. It is residual if it keeps the shape."""

    def __init__(self, convolution: nn.Conv2d, pool: int = 1) -> None:
        super().__init__()
        self.convolution = convolution
        self.pool = pool
        # Its statistics must settle within the few steps of a small data set.
        self.norm = nn.BatchNorm2d(convolution.out_channels, momentum=0.2)
        nn.init.dirac_(convolution.weight[: convolution.in_channels])

    def forward(self, inputs: Tensor) -> Tensor:
        maps = self.convolution(inputs)
        if self.pool > 1:
            maps = nn.functional.max_pool2d(maps, min(self.pool, maps.shape[-1]), ceil_mode=True)
        maps = nn.functional.gelu(self.norm(maps))
        return maps + inputs if maps.shape == inputs.shape else maps


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the layers for images of `side` pixels, and the channels that they give."""
    unit = width or 32
    narrow = 2 * unit
    wide = 4 * unit
    features = 8 * unit
    layers = [
        Whitening(max(side // 16, 1)),
        Stage(nn.Conv2d(2 * DIRECTIONS, narrow, 3, stride=2, padding=1, bias=False)),
        Stage(Winograd(narrow, narrow)),
        Stage(Winograd(narrow, wide), pool=2),
        Stage(Winograd(wide, wide)),
        # A pool is cut down to the size of its map, so this one is global.
        Stage(nn.Conv2d(wide, features, 1, bias=False), pool=side),
    ]
    return nn.Sequential(*layers), features
