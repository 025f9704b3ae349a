"""What an input holds: each file with its label and a digest of its bytes. Nothing is decoded."""

import json
import statistics
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image

from learnorder.core import files
from learnorder.core.memo import keep
from learnorder.core.progress import Progress
from learnorder.errors import UserError
from learnorder.own.ingest.decode import Unreadable, open_image, read_rgb
from learnorder.own.ingest.entries import MAX_PIXELS, Entry, check_readable, limited
from learnorder.own.ingest.folder import list_folder
from learnorder.own.ingest.table import list_table

THUMBNAIL = 64


@dataclass(frozen=True)
class Listing:
    root: Path
    entries: list[Entry]

    @property
    def images(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.fault]

    def content(self) -> str:
        """The same for the same files with the same labels, whatever their names and place."""
        rows = ((e.digest, e.label, e.split, *filter(None, [e.group])) for e in self.images)
        return files.digest(sorted(rows))

    def has_thumbnails(self) -> bool:
        return statistics.median(entry.side for entry in self.images) <= THUMBNAIL

    def places(self) -> dict[str, Path]:
        """A file for each digest."""
        return {entry.digest: self.root / entry.path for entry in self.images}

    @cached_property
    def _places(self) -> dict[str, Path]:
        return self.places()

    def read(self, digest: str) -> Image.Image:
        """Upright 8-bit RGB. What is stored under a digest must come from those very bytes."""
        return read_listed(self._places[digest], digest)

    def store(self, folder: Path) -> Path:
        content = {"root": str(self.root), "entries": self.entries}
        path = folder / f"{files.digest(content)}.json"
        keep(path, json.dumps({"format": files.FORMAT, **content}))
        return path


def read_listing(path: Path) -> Listing:
    stored = files.read_json(path)
    return Listing(Path(stored["root"]), [Entry(*cells) for cells in stored["entries"]])


def file_digest(path: Path) -> str:
    return files.file_digest(path)[:32]


def read_listed(path: Path, digest: str) -> Image.Image:
    if not path.is_file() or file_digest(path) != digest:
        raise UserError(f"{path} changed while the workflow ran. Give the same command again.")
    return read_rgb(path)


def survey(source: Path, memos: Path) -> Listing:
    """List a folder or a CSV file. A file is read again only if its size or its times change."""
    is_folder = source.is_dir()
    root = (source if is_folder else source.parent).resolve()
    memo = memos / f"{files.digest(str(source.resolve()))}.json"
    known = files.read_json(memo)["files"] if memo.exists() and not files.is_damaged(memo) else {}
    try:
        entries = limited(list_folder(source) if is_folder else list_table(source))
        entries.sort(key=lambda entry: (entry.path.split("/"), entry))
        seen, progress = {}, Progress("checking files", len(entries), "file", every=5)
        for number, entry in enumerate(entries):
            if not entry.fault:
                seen[entry.path] = found = _examine(root, entry.path, known.get(entry.path))
                entries[number] = entry._replace(fault=found[1], digest=found[2], side=found[3])
            progress.update(number + 1)
        check_readable(entries)
    except UserError as error:
        raise UserError(f"images={source}: {error}") from None
    if seen != known:
        keep(memo, json.dumps({"format": files.FORMAT, "files": seen}))
    return Listing(root, entries)


def _examine(root: Path, name: str, known: list[Any] | None) -> list[Any]:
    """The file's state on disk, then its fault, digest and side."""
    path = root / name
    try:
        stat = path.stat()
        state = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    except (OSError, ValueError):
        state = ""
    if state and known and known[0] == state:
        return known
    try:
        with open_image(path) as image:
            if image.width * image.height <= MAX_PIXELS:
                return [state, "", file_digest(path), min(image.size)]
    except Unreadable as fault:
        return ["", str(fault), "", 0]
    except Image.DecompressionBombError:
        pass
    raise UserError(
        f"'{name}' has more than {MAX_PIXELS // 10**6} megapixels, which is the limit. "
        "Shrink it or move it away."
    )
