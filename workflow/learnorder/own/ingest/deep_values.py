"""Read the true values of a PNG or TIFF file whose pixels are not unsigned 8-bit numbers.

Pillow truncates some such values, and misreads others. A *packing* is Pillow's "raw mode": the way
in which a file stores a pixel, such as "RGB;16B" for 16-bit colour with the high byte first.

decode.py calls this, and then brings the values to 8 bits with scale.py. Pillow keeps an opened
file's packing in `image.tile`, where we can replace it before the pixels are decoded.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import ExifTags, ImageFile

from learnorder.own.ingest.opening import Unreadable, opened, upright

TAGS = ExifTags.Base
SIGNED = (2,)  # A value of the tag SampleFormat.
WHITE_IS_ZERO = 0  # A value of the tag PhotometricInterpretation.
QUARTER_TURNS = (5, 6, 7, 8)  # The values of the tag Orientation that swap width and height.

# Pillow keeps the high byte of 16-bit colour. Told the opposite byte order, it keeps the low one.
PACKING_FOR_LOW_BYTES = {
    "RGB;16B": "RGB;16L",
    "RGB;16L": "RGB;16B",
    "RGB;16N": "RGB;16B",
    "RGBA;16B": "RGBA;16L",
    "RGBA;16L": "RGBA;16B",
    "RGBA;16N": "RGBA;16B",
    "RGBa;16B": "RGBA;16L",
    "RGBa;16L": "RGBA;16B",
    "RGBa;16N": "RGBA;16B",
    "RGBX;16B": "RGBX;16L",
    "RGBX;16L": "RGBX;16B",
    "RGBX;16N": "RGBX;16B",
    "LA;16B": "RGBA",
}
# libtiff decompresses into this machine's byte order, and Pillow expects the file's.
NATIVE_PACKING = {"I;16BS": "I;16NS", "I;32BS": "I;32NS", "F;32BF": "F;32NF"}


def deep_values(image: ImageFile.ImageFile, path: Path) -> np.ndarray | None:
    """Return the pixel values, upright and channels last, or None for an ordinary 8-bit image."""
    tags = _tiff_tags(image)
    packing = _packing(image)
    is_signed = tags.get(TAGS.SampleFormat) == SIGNED
    has_separate_planes = packing == "R"  # The first tile holds only the red channel.
    if has_separate_planes and tags[TAGS.BitsPerSample][0] > 8:
        raise Unreadable("its 16-bit colours lie in separate planes; convert it to PNG")
    if packing in PACKING_FOR_LOW_BYTES:
        low_bytes = _low_bytes(path, packing)
        return np.asarray(upright(image), np.uint16) * 256 + low_bytes
    if packing in NATIVE_PACKING and _is_compressed(image):
        return _decoded_as(image, NATIVE_PACKING[packing])
    if packing == "I;32N" or (packing == "L" and is_signed):  # Pillow gives these the wrong sign.
        return np.asarray(upright(image)).view(np.int8 if is_signed else np.uint32)
    if _has_deep_mode(image):
        return np.asarray(upright(image))
    return None


def is_negative(image: ImageFile.ImageFile) -> bool:
    """Whether 0 means white and we must invert the image. Pillow inverts only up to 8 bits."""
    meaning = _tiff_tags(image).get(TAGS.PhotometricInterpretation)
    return meaning == WHITE_IS_ZERO and _has_deep_mode(image)


def is_odd_tiff(image: ImageFile.ImageFile) -> bool:
    """Whether this is a TIFF that a plain `Image.open(path)` would misread or scramble.

    We read such a file correctly. decode.py asks only in order to mark its digest.
    """
    if image.format != "TIFF":
        return False
    is_turned = image.getexif().get(TAGS.Orientation) in QUARTER_TURNS
    packing = _packing(image)
    if packing == "I;32N" or is_negative(image):
        return True
    if _is_compressed(image):
        return packing in NATIVE_PACKING
    return is_turned and image.mode != "RGB"


def _tiff_tags(image: ImageFile.ImageFile) -> Mapping:
    return getattr(image, "tag_v2", {})


def _is_compressed(tiff: ImageFile.ImageFile) -> bool:
    return tiff.info["compression"] != "raw"


def _has_deep_mode(image: ImageFile.ImageFile) -> bool:
    return image.mode.startswith(("I", "F"))  # Grey, as integers of 16 or 32 bits, or as floats.


def _packing(image: ImageFile.ImageFile) -> str:
    if image.format not in ("PNG", "TIFF"):
        return ""
    arguments = image.tile[0].args  # Either the packing, or a tuple that starts with it.
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _low_bytes(path: Path, packing: str) -> np.ndarray:
    """Decode a file of 16-bit colour again, for the bytes that Pillow drops."""
    with opened(path) as image:
        low_bytes = _decoded_as(image, PACKING_FOR_LOW_BYTES[packing])
    if packing == "LA;16B":  # The four channels are the high and low bytes of grey, then of alpha.
        return low_bytes[..., [1, 1, 1, 3]]
    return low_bytes


def _decoded_as(image: ImageFile.ImageFile, packing: str) -> np.ndarray:
    """Decode the image as if its file had another packing."""
    tiles = []
    for tile in image.tile:
        arguments = (packing, *tile.args[1:]) if isinstance(tile.args, tuple) else packing
        tiles.append(tile._replace(args=arguments))
    image.tile = tiles
    return np.asarray(upright(image))
