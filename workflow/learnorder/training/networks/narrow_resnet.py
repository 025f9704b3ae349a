"""A patch stem and two residual blocks, each of which halves the maps and doubles the channels."""

from torch import Tensor, nn

from learnorder.training.networks._layers import convolution, stem


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            *convolution(inputs, outputs, stride=2), *convolution(outputs, outputs)[:-1]
        )
        self.shortcut = nn.Sequential(*convolution(inputs, outputs, 1, stride=2)[:-1])

    def forward(self, maps: Tensor) -> Tensor:
        return (self.residual(maps) + self.shortcut(maps)).relu_()


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    width = width or 16
    blocks = Block(width, 2 * width), Block(2 * width, 4 * width)
    return nn.Sequential(*stem(side, width), *blocks), 4 * width
