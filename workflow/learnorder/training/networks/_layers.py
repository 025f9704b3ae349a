"""Layers that the narrow networks share."""

from torch import nn

THUMBNAIL = 64


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


def stem(side: int, outputs: int) -> list[nn.Module]:
    """Reduce the image to about 16 pixels, in patches. A smaller one keeps its size."""
    patch = side // 16
    return convolution(3, outputs, patch, patch) if patch > 1 else convolution(3, outputs)
