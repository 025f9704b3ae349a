"""Decoding and cropping photographs on a GPU, with nvJPEG."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import Any

import torch
from torch import Tensor

from learnorder.errors import UserError
from learnorder.training.photo_crops import Crops, squared


@cache
def nvjpeg() -> Callable[..., Any]:
    """The decoder moved from torchvision to TorchCodec in torchvision 0.29."""
    if [int(number) for number in version("torchvision").split(".")[:2]] < [0, 29]:
        import torchvision.io

        return torchvision.io.decode_jpeg
    try:
        from torchcodec.decoders import decode_jpeg
    except (ImportError, OSError, RuntimeError) as error:
        raise UserError(
            f"Decoding on the GPU needs torchcodec 0.16 or later, which does not load ({error}). "
            "Install it from the index that torch came from, or set decode=cpu."
        ) from None
    return decode_jpeg


def cropped(crops: Crops, side: int, device: torch.device) -> Tensor:
    """Whole numbers in float32, (N, side, side, 3). A GPU has no kernel that resizes uint8."""
    # TorchCodec alone would turn a photograph by its EXIF block, so that gets another name.
    unturned = (bytearray(jpeg).replace(b"Exif\0\0", b"None\0\0") for jpeg in crops.jpegs)
    jpegs = [torch.frombuffer(jpeg, dtype=torch.uint8) for jpeg in unturned]
    squares = []
    for index, image in enumerate(nvjpeg()(jpegs, mode="RGB", device=device)):
        down, across, flip = crops.window(index, *image.shape[1:])
        squares.append(squared(image[None, :, down, across].float(), side, flip))
    return torch.cat(squares).round_().permute(0, 2, 3, 1)
