"""Open an image file of any kind as upright 8-bit RGB."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

# Pillow hands some other formats to outside programs.
FORMATS = ["JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF", "JPEG2000"]


class Unreadable(Exception):
    """The message says why, in words that follow the file's name."""


def open_image(path: Path) -> Image.Image:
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
        raise Unreadable("it is no image, or needs converting to PNG or JPEG") from None
    except (OSError, ValueError) as error:
        raise _damaged(error) from None


def read_rgb(path: Path) -> Image.Image:
    """Transparent parts become white, and 16 bits are scaled to 8."""
    with open_image(path) as opened:
        if opened.mode == "F":
            raise Unreadable("its pixels are floating-point numbers, whose range is unknown")
        try:
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):
                grey = (np.asarray(image).clip(0, 65535).astype(np.uint32) + 128) // 257
                image = Image.fromarray(grey.astype(np.uint8))
            if image.has_transparency_data:
                white = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(white, image.convert("RGBA"))
            return image.convert("RGB")
        except MemoryError:
            raise
        except Exception as error:  # Each of Pillow's decoders has errors of its own.
            raise _damaged(error) from None


def square(image: Image.Image, side: int) -> np.ndarray:
    """The whole image, squeezed into a square."""
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3))


def _damaged(error: Exception) -> Unreadable:
    if reason := getattr(error, "strerror", None):
        return Unreadable(f"it cannot be read ({reason})")
    return Unreadable(f"it is truncated or damaged ({error})")
