"""A patch stem and two residual blocks, each of which halves the maps and doubles the channels.

It stands in for the ordering paper's ResNet-18 where that would train too slowly, as on a CPU.
`width` is the number of channels that the stem gives.
"""

from torch import Tensor, nn

from learnorder.training.networks._layers import convolution, stem, without_activation


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            *convolution(inputs, outputs, stride=2), *without_activation(outputs, outputs)
        )
        # With under 8 channels, a strided 1 x 1 convolution's backward pass writes out of bounds on
        # AVX2 (github.com/uxlfoundation/oneDNN/issues/6035). Subsampling first is equivalent.
        self.skips = inputs < 8
        stride = 1 if self.skips else 2
        self.shortcut = nn.Sequential(*without_activation(inputs, outputs, kernel=1, stride=stride))

    def forward(self, maps: Tensor) -> Tensor:
        shortcut = self.shortcut(maps[..., ::2, ::2] if self.skips else maps)
        return (self.residual(maps) + shortcut).relu_()


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the layers before the final pooling, and their channels."""
    width = width or 16
    blocks = Block(width, 2 * width), Block(2 * width, 4 * width)
    return nn.Sequential(*stem(side, width), *blocks), 4 * width
