"""Open an image file of any kind, or a row of an array, as upright 8-bit RGB.

Pixels and features are cached under an image's digest. The digest is a hash of the image's bytes,
followed by whatever else decides its pixels: the mark `MENDED` if it applies, and then the scale
that brings values such as 16-bit ones to 8 bits (see scale.py). So `HASH+-12` is a
mended image of a data set with 12-bit values. The mark and the scale keep a cache from serving
pixels that were decoded from the same bytes in another way.

`inspect` runs while an input is listed, and makes the digest. The jobs later call `read_listed`.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.ingest.containers import array_row, is_array, open_bytes
from learnorder.own.ingest.deep_values import deep_values, is_negative, is_odd_tiff
from learnorder.own.ingest.opening import (
    Unreadable,
    has_further_frames,
    has_malformed_exif,
    opened,
    upright,
)
from learnorder.own.ingest.scale import Span, eight_bits, span

HASH_LENGTH = 32
MENDED = "+"  # Marks an image that needs a correction, as Pillow alone would misread it.
LIGHT = 224  # A grey level of this or more is hard to see on a white background.


class Inspection(NamedTuple):
    digest: str  # Still without the scale, which depends on the data set's other images.
    side: int  # The shorter side, in pixels.
    span: Span | None  # The range of its values, or None for an ordinary 8-bit image.
    has_further_frames: bool = False


def inspect(path: Path) -> Inspection:
    """Return an image's digest, size and range of values, if possible without decoding it."""
    if is_array(path):
        return _inspect_row(_read_row(path))
    with opened(path) as image:
        # This comes first, since `deep_values` may decode the image and so change its metadata.
        is_mended = is_odd_tiff(image) or has_malformed_exif(image)
        values = deep_values(image, path)
        digest = _file_hash(path)
        if is_mended or _vanishes_on_white(image):
            digest += MENDED
        extent = None if values is None else span(values)
        return Inspection(digest, min(image.size), extent, has_further_frames(image))


def _inspect_row(row: np.ndarray) -> Inspection:
    digest = _row_hash(row)
    is_plain = row.dtype == np.uint8
    has_opacity = row.shape[2:] == (4,)
    if has_opacity and (not is_plain or _vanishes_on_white(Image.fromarray(row))):
        digest += MENDED
    return Inspection(digest, min(row.shape[:2]), None if is_plain else span(row))


def read_listed(path: Path, digest: str) -> Image.Image:
    """Read an image, after making sure that it still has the bytes that `digest` was made from."""
    listed_hash = digest[:HASH_LENGTH]
    scale = digest[HASH_LENGTH:].removeprefix(MENDED)
    if is_array(path):
        row = _read_row(path)
        if _row_hash(row) == listed_hash:
            pixels = row if row.dtype == np.uint8 else eight_bits(row, scale)
            return _opaque(Image.fromarray(pixels))
    elif _file_hash(path) == listed_hash:
        return read_rgb(path, scale)
    raise UserError(f"{path} changed while the workflow ran. Give the same command again.")


def _file_hash(path: Path) -> str:
    """Return the hash of an image file's bytes, or "" if they cannot be read."""
    try:
        with open_bytes(path) as file:
            sha = hashlib.file_digest(file, "sha256")  # type: ignore[call-overload]
    except (LookupError, OSError):
        return ""
    return sha.hexdigest()[:HASH_LENGTH]


def _row_hash(row: np.ndarray) -> str:
    return files.fingerprint(row)[:HASH_LENGTH]


def _read_row(path: Path) -> np.ndarray:
    """Return an array's row in the shape (H, W), (H, W, 3) or (H, W, 4)."""
    try:
        row = array_row(path)
    except (LookupError, OSError, ValueError):
        raise Unreadable("there is no such row, or its file is damaged") from None
    has_channels_first = row.ndim == 3 and row.shape[2] not in (1, 3, 4)
    if has_channels_first:
        row = row.transpose(1, 2, 0)
    if row.shape[2:] == (1,):
        row = row[..., 0]
    has_images_shape = row.ndim == 2 or row.shape[2:] in ((3,), (4,))
    if row.dtype.kind not in "uif" or not has_images_shape:
        raise Unreadable("the row is no image")
    return row


def read_rgb(path: Path, scale: str = "") -> Image.Image:
    """Read an image file as upright RGB. `scale` maps deeper values to 8 bits (see scale.py)."""
    with opened(path) as image:
        # Colour that uses all 16 bits has the empty scale. The high bytes, which Pillow returns,
        # are then enough.
        needs_values = scale or image.mode.startswith("I")
        values = deep_values(image, path) if needs_values else None
        if values is None:
            return _opaque(upright(image))
        pixels = eight_bits(values, scale)
        if is_negative(image):
            pixels = 255 - pixels
        return _opaque(Image.fromarray(pixels))


def _opaque(image: Image.Image) -> Image.Image:
    """Convert to RGB. A transparent image is put on white, or on grey if it would vanish there."""
    if image.has_transparency_data:
        colour = "grey" if _vanishes_on_white(image) else "white"
        background = Image.new("RGBA", image.size, colour)
        image = Image.alpha_composite(background, image.convert("RGBA"))
    return image.convert("RGB")


def _vanishes_on_white(image: Image.Image) -> bool:
    """Whether a white background would hide the image, like a white drawing on transparency."""
    if not image.has_transparency_data or image.mode.startswith("I"):
        return False
    shade, opacity = map(np.asarray, image.convert("RGBA").convert("LA").split())
    # Three areas, in which a half-transparent pixel counts half.
    dark = opacity[shade < LIGHT].sum()
    light = opacity[shade >= LIGHT].sum()
    transparent = (255 - opacity).sum()
    return bool(dark < min(light, transparent))


def square(image: Image.Image, side: int) -> np.ndarray:
    """Resize the whole image to a square, without cropping or keeping its aspect ratio."""
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3))
