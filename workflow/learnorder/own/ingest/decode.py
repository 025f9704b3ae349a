"""Open an image file of any kind, or a row of an array, as upright 8-bit RGB."""

import os
import re
import threading
import warnings
import zipfile
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.ingest.entries import MAX_PIXELS

# Pillow hands some other formats to outside programs.
FORMATS = ["JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF", "JPEG2000"]
ROW = re.compile(r"(.+\.npz)#([^/]+)/([0-9]+)", re.IGNORECASE | re.DOTALL)
HEIC = re.compile(rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL)
# Pillow keeps the high byte of 16-bit colour. Told the opposite byte order, it keeps the low one.
OTHER_ORDER = {"RGB;16B": "RGB;16L", "RGB;16L": "RGB;16B", "RGB;16N": "RGB;16B"}
_loading = threading.Lock()


class Unreadable(Exception):
    """The message says why, in words that follow the file's name."""


def container(path: Path) -> Path:
    """The file that holds an image: itself, or the .npz file of a row."""
    row = ROW.fullmatch(str(path))
    return Path(row[1]) if row and os.path.isfile(row[1]) else path  # noqa: PTH113


def inspect(path: Path) -> tuple[str, int, int | None]:
    """An image's digest, its shorter side and, if it has more than 8 bits, its highest value."""
    if container(path) != path:
        row = _row(path)
        peak = max(int(row.max()), 0) if row.itemsize > 1 else None
        return files.fingerprint(row)[:32], min(row.shape[:2]), peak
    with open_image(path) as image:
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        peak, side = None, min(image.size)
        try:
            if image.mode.startswith("I"):
                peak = max(int(np.asarray(image).max()), 0)
            elif _low_byte_tiles(image):
                peak = int(np.asarray(image).max()) * 256 + 255
            return files.file_digest(path)[:32], side, peak
        except (OSError, ValueError, SyntaxError) as error:
            raise _damaged(error) from None


def read_listed(path: Path, digest: str) -> Image.Image:
    """What is stored under a digest must come from those very bytes."""
    expected, _, depth = digest.partition("-")
    bits = int(depth or 16)
    if container(path) != path:
        if files.fingerprint(row := _row(path))[:32] == expected:
            return _on_white(_eight_bits(row, bits if row.itemsize > 1 else 8))
    elif path.is_file() and files.file_digest(path)[:32] == expected:
        return read_rgb(path, bits)
    raise UserError(f"{path} changed while the workflow ran. Give the same command again.")


def _row(path: Path) -> np.ndarray:
    """With its channels last, if it has several."""
    file, (key, number) = container(path), str(path).rpartition("#")[2].split("/")
    try:
        with _loading:
            row = _array(file, key, file.stat().st_ctime_ns)[int(number)]
    except (zipfile.BadZipFile, EOFError, LookupError, OSError, ValueError):
        raise Unreadable("there is no such row, or its file is damaged") from None
    if row.ndim == 3:
        row = row if row.shape[2] in (1, 3, 4) else row.transpose(1, 2, 0)
        row = row[..., 0] if row.shape[2] == 1 else row
    if row.dtype.kind not in "ui" or row.ndim < 2 or row.shape[2:] not in ((), (3,), (4,)):
        raise Unreadable("the row is no image")
    return row


@lru_cache(maxsize=3)  # One for each split.
def _array(file: Path, key: str, changed: int) -> np.ndarray:
    with np.load(file) as stored:
        return stored[key]


def open_image(path: Path) -> ImageFile.ImageFile:
    """Read the header alone."""
    Image.init()
    try:
        if not path.is_file():
            raise Unreadable("the link is broken" if path.is_symlink() else "there is no such file")
        if not path.stat().st_size:
            raise Unreadable("the file is empty")
        with warnings.catch_warnings(action="ignore"):
            return Image.open(path, formats=[name for name in FORMATS if name in Image.OPEN])
    except Image.UnidentifiedImageError:
        with path.open("rb") as file:
            if HEIC.match(file.read(12)):
                raise Unreadable(
                    "it is a HEIC photograph; convert it to JPEG, as with heif-convert"
                ) from None
        raise Unreadable("it is no image, or needs converting to PNG or JPEG") from None
    except (OSError, ValueError) as error:
        raise _damaged(error) from None


def read_rgb(path: Path, bits: int = 16) -> Image.Image:
    """Transparent parts become white. An image of more than 8 bits is taken to use `bits`."""
    with open_image(path) as opened:
        if opened.mode == "F":
            raise Unreadable("its pixels are floating-point numbers, whose range is unknown")
        try:
            low_tiles = _low_byte_tiles(opened) if bits < 16 else []
            image = ImageOps.exif_transpose(opened)
            if low_tiles:
                with open_image(path) as again:
                    again.tile = low_tiles
                    low = np.asarray(ImageOps.exif_transpose(again))
                image = _eight_bits(np.asarray(image).astype(np.uint16) * 256 + low, bits)
            elif image.mode.startswith("I"):
                image = _eight_bits(np.asarray(image), bits)
            return _on_white(image)
        except MemoryError:
            raise
        except Exception as error:  # Each of Pillow's decoders has errors of its own.
            raise _damaged(error) from None


def _low_byte_tiles(image: ImageFile.ImageFile) -> list:
    """How to decode the low bytes of a 16-bit colour image. Any other image has none."""
    tiles = []
    for tile in image.tile if image.format in ("PNG", "TIFF") else []:
        mode, *rest = tile.args if isinstance(tile.args, tuple) else [tile.args]
        if mode in OTHER_ORDER:
            tiles.append(tile._replace(args=(OTHER_ORDER[mode], *rest)))
    return tiles


def _eight_bits(pixels: np.ndarray, bits: int) -> Image.Image:
    wide = pixels.astype(np.int64).clip(0, 2 ** min(bits, 62) - 1)
    return Image.fromarray(((wide + 128) // 257 if bits == 16 else wide >> bits - 8).astype("u1"))


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image.convert("RGB")


def square(image: Image.Image, side: int) -> np.ndarray:
    """The whole image, squeezed into a square."""
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3))


def _damaged(error: Exception) -> Unreadable:
    if reason := getattr(error, "strerror", None):
        return Unreadable(f"it cannot be read ({reason})")
    return Unreadable(f"it is truncated or damaged ({error})")
