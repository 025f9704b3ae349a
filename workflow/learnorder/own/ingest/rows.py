"""Join the user's files to the rows of the prepared data, and write their names as text.

prepare.py stores the images as rows, sorted by their pixels and without their paths. All scores are
by row. The jobs that write tables and pages use `Joined` to find the file behind each row.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.listing import read_listing
from learnorder.own.ingest.prepare import with_faults
from learnorder.reporting.text import printable

RISKY_START = re.compile(r"\s*[=+\-@]|['\t\r]")
SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")


class Joined:
    """A listing together with the data that was prepared from it.

    Attributes:
        images: The entries of the readable files, in the order of their paths.
        skipped: The other entries.
        rows: For each of `images`, its row in the prepared data.
        positions: For each row, its index in `images`.
        names: The classes' names.
        labels: For each row, the number of its class in `names`.
        groups: For each row, a number that it shares with its exact duplicates. These are not the
            user's groups, such as patients, which are in each entry's `group`.
    """

    def __init__(self, listing: Path, data: Path) -> None:
        self.listing = read_listing(listing)
        self.root = self.listing.root
        record = files.load_record(data)
        self.names = record["names"]
        entries = with_faults(self.listing, record["faults"])
        self.images = [entry for entry in entries if not entry.fault]
        self.skipped = [entry for entry in entries if entry.fault]
        self.labels = files.load(data, "labels")
        self.groups = files.load(data, "groups")
        self.rows = self._match_rows(data)
        self.positions = self.rows.argsort()  # `rows` is a permutation, and this is its inverse.

    def _match_rows(self, data: Path) -> np.ndarray:
        """Return each image's row in `data`: a distinct row with its digest, label and split."""
        digests = files.load(data, "sources").tolist()
        labels = [self.names[number] for number in self.labels.tolist()]
        splits = files.load(data, "splits").tolist()
        free_rows = defaultdict(list)
        for row, key in enumerate(zip(digests, labels, splits, strict=True)):
            free_rows[key].append(row)

        # Rows with the same key are stored in the order of their groups. `pop` takes the last one
        # first, so the images are visited in descending order of group.
        by_group = sorted(enumerate(self.images), key=lambda item: item[1].group, reverse=True)
        rows = np.empty(len(self.images), int)
        for position, entry in by_group:
            rows[position] = free_rows[entry.digest, entry.label, entry.split].pop()
        return rows

    def entry(self, row: int) -> Entry:
        return self.images[self.positions[row]]

    def read(self, entry: Entry) -> Image.Image:
        return self.listing.read(entry.digest)

    def duplicates(self, flaws: Sequence[str] = ()) -> list[list[Entry]]:
        """Return the sets of files with the same pixels, first those whose labels differ.

        `flaws` has each row's flaw, such as "blank", "dark" or "". Blank images are left out.
        """
        sizes = np.bincount(self.groups)
        sets = defaultdict(list)
        for entry, row in zip(self.images, self.rows, strict=True):
            group = self.groups[row]
            is_blank = bool(flaws) and flaws[row] == "blank"
            if sizes[group] > 1 and not is_blank:
                sets[group].append(entry)
        return sorted(sets.values(), key=labels_differ, reverse=True)


def labels_differ(entries: Iterable[Entry]) -> bool:
    return len({entry.label for entry in entries}) > 1


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    if RISKY_START.match(cell) and not SIGNED_NUMBER.fullmatch(cell):
        cell = f"'{cell}"
    return printable(cell)


def from_text(cell: str) -> str:
    """Undo `as_text`. An apostrophe that it would not have written belongs to the name."""
    if cell.startswith("'") and as_text(cell[1:]) == cell:
        return cell[1:]
    return cell


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return the text of a CSV file, with formulas escaped by `as_text` and NaN left empty."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    for row in rows:
        writer.writerow(map(_as_cell, row))
    return text.getvalue()


def _as_cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.8g}"
    return value


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    files.write_text(path, csv_text(header, rows))
