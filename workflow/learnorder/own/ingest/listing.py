"""What an input holds: each file with its label and a digest of its bytes.

survey.py makes the `Listing` while a command is planned. `store` writes it to a JSON file, from
which each job loads it with `read_listing`. Jobs ask for an image by its digest, so that what they
cache survives a renaming of files.
"""

import hashlib
import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from learnorder.core import files
from learnorder.core.memo import Memo
from learnorder.own.ingest.decode import read_listed
from learnorder.own.ingest.entries import Entry

THUMBNAIL = 64  # An image is a thumbnail if its shorter side has at most this many pixels.


class Digests(NamedTuple):
    """The digests of a listing. They are cached, as computing them for 1M entries takes seconds."""

    content: str  # See `Listing.content`.
    file_name: str  # The name of the stored listing's file, without its suffix.
    file_checksum: str  # The SHA-256 of that file.


@dataclass
class Listing:
    """All entries of an input, with paths from `root`. Change one with `dataclasses.replace`."""

    root: Path
    entries: list[Entry]
    layout: str = ""  # `layout` and `notes` are for the summary. `store` leaves them out.
    notes: Sequence[str] = ()
    # remembered.py sets this, when it stores or recalls a listing.
    # `replace` leaves this field out, so a changed copy never has the original's digests.
    known_digests: Digests | None = field(default=None, init=False, compare=False)

    @cached_property
    def images(self) -> list[Entry]:
        """The entries that are not skipped."""
        return [entry for entry in self.entries if not entry.fault]

    @cached_property
    def labels(self) -> set[str]:
        """The names of the classes."""
        return {entry.label for entry in self.images}

    @cached_property
    def splits(self) -> set[str]:
        """The splits that have images. The empty string stands for images with no split."""
        return {entry.split for entry in self.images}

    def content(self) -> str:
        """Return a digest of the images, labels, splits and groups. Paths do not count.

        It stands for the input in the names of stored results, so moving the files reruns nothing.
        """
        if self.known_digests:
            return self.known_digests.content
        rows: list[tuple[str, ...]] = []
        for entry in self.images:
            row = (entry.digest, entry.label, entry.split)
            rows.append((*row, entry.group) if entry.group else row)
        return files.digest(sorted(rows))

    def has_thumbnails(self) -> bool:
        """Whether most of the images are very small, as CIFAR's are."""
        return statistics.median(entry.side for entry in self.images) <= THUMBNAIL

    @cached_property
    def _path_of(self) -> dict[str, str]:
        """A path for each digest. Identical files share a digest, and any of them will do."""
        return {entry.digest: entry.path for entry in self.images}

    def read(self, digest: str) -> Image.Image:
        """Read an image as upright 8-bit RGB. Stop if its file has changed since the listing."""
        return read_listed(self.root / self._path_of[digest], digest)

    def in_order(self, digests: Iterable[str]) -> list[str]:
        """Sort digests as their files are listed. A container is quickest to read in that order."""
        wanted = set(digests)
        return [digest for digest in self._path_of if digest in wanted]

    def store(self, folder: Path, memo: Memo) -> Path:
        """Have `memo` keep this listing in `folder`, for the jobs. Return the file's path.

        The memo may put off the writing, since a dry run must write nothing.
        """
        known = self.known_digests
        path = folder / f"{known.file_name if known else self._file_name()}.json"
        is_stored = known and path.exists() and files.file_digest(path) == known.file_checksum
        if not is_stored:
            memo.keep(path, self._as_json())
        return path

    def compute_digests(self) -> Digests:
        checksum = hashlib.sha256(self._as_json().encode()).hexdigest()
        return Digests(self.content(), self._file_name(), checksum)

    def _file_name(self) -> str:
        return files.digest({"root": str(self.root), "entries": self.entries})

    def _as_json(self) -> str:
        return json.dumps({"format": files.FORMAT, "root": str(self.root), "entries": self.entries})


def read_listing(path: Path) -> Listing:
    """Load a file that `Listing.store` wrote."""
    stored = files.read_json(path)
    return Listing(Path(stored["root"]), [Entry(*fields) for fields in stored["entries"]])
