"""The images of a tree laid out as `train/<class>/*.JPEG` and `val/<class>/*.JPEG`."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from learnorder.core.files import digest
from learnorder.core.memo import remembered
from learnorder.errors import UserError

SUFFIXES = (".jpeg", ".jpg", ".png")


def class_folders(folder: Path) -> list[Path]:
    with os.scandir(folder) as entries:
        names = [e.name for e in entries if e.is_dir() and not e.name.startswith((".", "__"))]
    return [folder / name for name in sorted(names)]


def image_files(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        found = [e for e in entries if e.name.lower().endswith(SUFFIXES) and e.name[0] != "."]
    return sorted(found, key=lambda entry: entry.name)


def listing_digest(root: Path, part: str) -> str:
    """Digest the images' names and sizes. They are listed again only if a folder has changed."""
    if not (root / part).is_dir():
        return "absent"
    folders = class_folders(root / part)

    def sizes(folder: Path) -> str:
        try:
            return digest([folder.name, [(e.name, e.stat().st_size) for e in image_files(folder)]])
        except OSError as error:
            raise UserError(f"{error.filename} cannot be read: {error.strerror}.") from None

    def listing() -> str:
        with ThreadPoolExecutor(16) as pool:  # A network file system answers slowly, but at once.
            return digest(list(pool.map(sizes, folders)))

    return remembered("listing", folders, listing)


def count_images(root: Path, part: str) -> int:
    folders = class_folders(root / part) if (root / part).is_dir() else []
    return remembered("count", folders, lambda: sum(len(image_files(f)) for f in folders))
