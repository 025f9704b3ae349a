"""The values in a PNG or TIFF file where they are no plain bytes. Pillow gives some in part."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, ImageFile

from learnorder.own.ingest.opening import Unreadable, opened, upright

TAGS = ExifTags.Base
# Pillow keeps the high byte of 16-bit colour. Told the opposite byte order, it keeps the low one.
LOW_BYTES = {
    f"{mode};16{order}": f"{mode.upper()};16{other}"
    for mode in ("RGB", "RGBA", "RGBa", "RGBX")
    for order, other in ("BL", "LB", "NB")
} | {"LA;16B": "RGBA"}
# libtiff unpacks into this machine's byte order, and Pillow expects the file's.
NATIVE = {"I;16BS": "I;16NS", "I;32BS": "I;32NS", "F;32BF": "F;32NF"}


def deep_values(image: ImageFile.ImageFile, path: Path) -> np.ndarray | None:
    """Upright, with any channels last. An image of plain bytes has none."""
    tags, packing = getattr(image, "tag_v2", {}), _packing(image)
    is_signed = tags.get(TAGS.SampleFormat) == (2,)
    if packing == "R" and tags[TAGS.BitsPerSample][0] > 8:
        raise Unreadable("its 16-bit colours lie in separate planes; convert it to PNG")
    if packing in LOW_BYTES:
        with opened(path) as again:
            low = _unpacked(again, LOW_BYTES[packing])
        low = low[..., [1, 1, 1, 3]] if packing == "LA;16B" else low
        return np.asarray(upright(image), np.uint16) * 256 + low
    if packing in NATIVE and image.info["compression"] != "raw":
        return _unpacked(image, NATIVE[packing])
    if packing == "I;32N" or (packing == "L" and is_signed):
        return np.asarray(upright(image)).view(np.int8 if is_signed else np.uint32)
    return np.asarray(upright(image)) if image.mode[0] in "IF" else None


def is_negative(image: ImageFile.ImageFile) -> bool:
    """Whether 0 is white. Pillow sees to that only up to 8 bits."""
    meaning = getattr(image, "tag_v2", {}).get(TAGS.PhotometricInterpretation)
    return meaning == 0 and image.mode[0] in "IF"


def is_odd_tiff(image: ImageFile.ImageFile) -> bool:
    """Whether `Image.open(path)` alone would give other values, or scramble them."""
    if image.format != "TIFF":
        return False
    is_raw = image.info["compression"] == "raw"
    is_turned = image.getexif().get(TAGS.Orientation) in (5, 6, 7, 8) and image.mode != "RGB"
    is_swapped = _packing(image) in NATIVE
    return (is_turned if is_raw else is_swapped) or _packing(image) == "I;32N" or is_negative(image)


def _packing(image: ImageFile.ImageFile) -> str:
    """Pillow's name for the way in which the file holds a pixel."""
    how = image.tile[0].args if image.format in ("PNG", "TIFF") else ""
    return str(how[0] if isinstance(how, tuple) else how)


def _unpacked(image: ImageFile.ImageFile, packing: str) -> np.ndarray:
    image.tile = [
        tile._replace(args=(packing, *tile.args[1:]) if isinstance(tile.args, tuple) else packing)
        for tile in image.tile
    ]
    return np.asarray(upright(image))
