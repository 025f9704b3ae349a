"""Choose the name and the bytes that each image has in an export.

An export should load as it is, with torchvision's `ImageFolder` or Hugging Face's `imagefolder`.
So names are changed where those would skip or misread them. A file's bytes are never changed: where
a loader would show it otherwise than we did, the user gets a `Notice`.
"""

import hashlib
import io
import re
from collections.abc import Iterable
from enum import Enum
from pathlib import PurePosixPath
from typing import NamedTuple

from PIL import Image

from learnorder.errors import UserError
from learnorder.own.curate.identity import HASH_PART
from learnorder.own.ingest.containers import ROW, container, is_array, open_bytes
from learnorder.own.ingest.decode import MENDED
from learnorder.own.ingest.entries import SPLITS, Entry
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.opening import Unreadable, opened
from learnorder.reporting.text import printable

SUFFIXES = {
    "JPEG": ".jpg",
    "MPO": ".jpg",
    "PNG": ".png",
    "BMP": ".bmp",
    "WEBP": ".webp",
    "TIFF": ".tif",
    "PPM": ".ppm",
}
# torchvision's ImageFolder skips these formats by their suffix, although it can open them. So their
# files get a second suffix, .png.
DOUBLE_SUFFIXES = {"GIF": ".gif.png", "AVIF": ".avif.png", "JPEG2000": ".jp2.png"}
INNER_SUFFIX = re.compile(r"(\.gif|\.avif|\.jp2)+$", re.IGNORECASE)
# Hugging Face takes a folder for a split if its name has a word such as "train" in it. The two
# lookarounds require a separator (- . _ or space), a digit or the name's end on each side.
SPLIT_WORD = re.compile(rf"(?<![^-._ 0-9])({'|'.join(SPLITS)})(?![^-._ 0-9])")
MAX_NAME_BYTES = 200  # This leaves room for a suffix within file systems' usual limit of 255.


class Notice(Enum):
    """A message about some of the exported files. Their count and an example go in the braces."""

    DEEP = (
        "Warning: Files whose values are not 8-bit: {}. They keep their values, but ImageFolder "
        "clips or cuts these to 8 bits. Give it a loader= of your own."
    )
    TRANSPARENT = (
        "Warning: Files with transparent parts: {}. ImageFolder drops the transparency, and shows "
        "the colours under it. Give it a loader= of your own."
    )
    ODD = "Warning: Files with an unusual header, which other loaders may misread or refuse: {}."
    RENAMED = "Files that keep their format, but end in .png so that ImageFolder finds them: {}."
    REDUCED = "Warning: Rows of an array whose values are scaled to 8 bits: {}."


class Content(NamedTuple):
    data: bytes
    suffix: str
    notices: list[Notice]


def content_of(listing: Listing, entry: Entry) -> Content:
    """Return an image file's unchanged bytes. An array's row has no file, so it becomes a PNG."""
    path = listing.root / entry.path
    # After the hash, a digest has MENDED if we read the image otherwise than plain Pillow would, as
    # with a mended header or a dark background for transparency. Then follows any scale that
    # brought its values to 8 bits.
    decoding_marks = entry.digest.removeprefix(entry.digest[HASH_PART])
    is_scaled = bool(decoding_marks.removeprefix(MENDED))
    if is_array(path):
        buffer = io.BytesIO()
        listing.read(entry.digest).save(buffer, "PNG")
        return Content(buffer.getvalue(), ".png", [Notice.REDUCED] if is_scaled else [])

    changed = UserError(f"{path} changed while the workflow ran. Give the same command again.")
    try:
        with opened(path) as image, open_bytes(path) as file:
            data = file.read()
            image_format = str(image.format)
            is_deep = is_scaled or image.mode.startswith(("I", "F"))
            is_transparent = not is_deep and _has_transparent_part(image)
    except Unreadable:
        raise changed from None
    if not hashlib.sha256(data).hexdigest().startswith(entry.digest[HASH_PART]):
        raise changed

    notices = []
    if is_deep:
        notices.append(Notice.DEEP)
    elif is_transparent:
        notices.append(Notice.TRANSPARENT)
    elif decoding_marks.startswith(MENDED):
        notices.append(Notice.ODD)
    if image_format in DOUBLE_SUFFIXES:
        return Content(data, DOUBLE_SUFFIXES[image_format], [*notices, Notice.RENAMED])
    return Content(data, SUFFIXES[image_format], notices)


def _has_transparent_part(image: Image.Image) -> bool:
    """Whether any pixel is transparent. Many files have an alpha channel and do not use it."""
    if not image.has_transparency_data:
        return False
    return image.convert("RGBA").getchannel("A").getextrema() != (255, 255)


def stem_of(listing: Listing, entry: Entry) -> str:
    """Return the image's name without its suffix, and without the `archive.zip#` before it."""
    path = listing.root / entry.path
    file = container(path)  # The archive or array that holds it, or else the path itself.
    row_match = ROW.fullmatch(entry.path)
    if row_match and file != path:
        row_number = row_match[3]  # The third group of ROW, as in `images.npz#array/17`.
        return f"{file.stem}-{row_number}"
    stem = PurePosixPath(str(path).removeprefix(f"{file}#")).stem
    return INNER_SUFFIX.sub("", stem)  # Otherwise a.gif.png would clash with a.gif's export.


def class_folders(labels: Iterable[str]) -> dict[str, str]:
    """Return each label's folder name. A word that names a split is put in parentheses."""
    distinct = sorted(set(labels))
    names = safe_names(SPLIT_WORD.sub(r"(\1)", label) for label in distinct)
    return dict(zip(distinct, names, strict=True))


def safe_names(wanted: Iterable[str]) -> list[str]:
    """Return names that are valid on any file system, and unique ignoring case.

    None begins with `.` or `__`, since loaders skip such names. A repeated name gets `~2`, `~3` and
    so on.
    """
    found = []
    uses: dict[str, int] = {}  # For each name that is taken, the last number put after it.
    for text in wanted:
        plain = _safe_name(text)
        name = plain
        while name.casefold() in uses:
            uses[plain.casefold()] += 1
            name = f"{plain}~{uses[plain.casefold()]}"
        uses[name.casefold()] = 1
        found.append(name)
    return found


def _safe_name(text: str) -> str:
    short = printable(text).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", short)
    return re.sub("^_+", "_", name) or "_"
