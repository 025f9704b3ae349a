"""A patch stem and four 3 x 3 convolutions, of 32 to 128 channels by default."""

from torch import nn

from learnorder.training.networks._layers import convolution, stem


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the layers before the final pooling, and their channels. The stem gives `width`."""
    width = width or 32
    layers = [
        *stem(side, width),
        *convolution(width, width, stride=2),
        *convolution(width, 2 * width),
        *convolution(2 * width, 2 * width, stride=2),
        *convolution(2 * width, 4 * width),
    ]
    return nn.Sequential(*layers), 4 * width
