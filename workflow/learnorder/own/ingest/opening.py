"""Open an image file by its content, or say why it cannot be read.

A path may also name an image inside a container, as `pets.zip#cat/1.jpg` does. Callers catch
`Unreadable`, and list the file as skipped with its message.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image, ImageFile, ImageOps

from learnorder.own.ingest.containers import container, open_bytes
from learnorder.own.ingest.entries import MAX_PIXELS

# Only these formats are opened, since Pillow runs external programs for some others.
FORMATS = ["JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF", "JPEG2000"]
HEIC = re.compile(rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL)


class Unreadable(Exception):
    """An image cannot be read. The message is the reason, to be shown after the file's name."""


@contextmanager
def opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    """Open an image, and read only its header. Errors inside the block become `Unreadable`.

    Only `MemoryError` and `DecompressionBombError` pass through. Pillow is given an open file,
    since with a path it scrambles a TIFF whose orientation tag rotates it.
    """
    Image.init()
    try:
        if not container(path).is_file():
            raise Unreadable("the link is broken" if path.is_symlink() else "there is no such file")
        with open_bytes(path) as file, warnings.catch_warnings(action="ignore"):
            start = file.read(12)
            if not start:
                raise Unreadable("the file is empty")
            image = Image.open(file, formats=[name for name in FORMATS if name in Image.OPEN])
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except (Unreadable, MemoryError, Image.DecompressionBombError):
        raise
    except Image.UnidentifiedImageError:
        if HEIC.match(start):
            raise Unreadable(
                "it is a HEIC photograph; convert it to JPEG, as with heif-convert"
            ) from None
        raise Unreadable("it is no image, or needs converting to PNG or JPEG") from None
    except Exception as error:  # Each of Pillow's decoders has errors of its own.
        if reason := getattr(error, "strerror", None):
            raise Unreadable(f"it cannot be read ({reason})") from None
        raise Unreadable(f"it is truncated or damaged ({error})") from None


def upright(image: Image.Image) -> Image.Image:
    """Decode the image, and turn it as its EXIF orientation says."""
    image.load()
    # Pillow turns the pixels first, and may then fail to write a malformed tag back.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    return image


def has_further_frames(image: Image.Image) -> bool:
    """Whether the file is an animation or has several pages. A camera's previews do not count."""
    if image.format == "MPO":
        return False
    try:
        return getattr(image, "is_animated", False)
    except Exception:  # A later frame is damaged. The first may still be read.
        return True


def has_malformed_exif(image: Image.Image) -> bool:
    """Whether Pillow fails to apply the image's EXIF orientation.

    The test runs on a one-pixel image with the same metadata, so that nothing is decoded. `upright`
    copes with such an image, and decode.py asks only in order to mark its digest.
    """
    pixel = Image.new("L", (1, 1))
    pixel.info = dict(image.info)
    try:
        if image.format != "JPEG" or image.getexif():  # Pillow may have dropped a JPEG's bad EXIF.
            ImageOps.exif_transpose(pixel)
    except Exception:
        return True
    return False
