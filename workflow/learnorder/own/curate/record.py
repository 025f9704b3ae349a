"""The record: the latest decision about each image and pair, from all rounds."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from learnorder.core.files import digest
from learnorder.errors import UserError
from learnorder.own.curate.decisions import Decision, as_time, read_decisions
from learnorder.own.curate.identity import BYTES, Finder, identities
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.listing import Listing
from learnorder.reporting.text import naming

FILE = "record.csv"
ABSENT = "Warning: Decisions for images that the input does not have"
SKIPPED = "Warning: Decisions for files that are skipped, and stay out"
NEW = "Warning: Labels that start a new class"
IGNORED = "Warning: Rows whose label is ignored, as they say keep and not relabel"
OUTDATED = "Warning: Rows that are left out, as you have decided otherwise since"
LAPSED = "Warning: Images that were kept with another label than the input's, and are open again"
REPLACED = "Decisions that replace an earlier one"
FOLLOWED = "Decisions that follow their digest, since their path now holds another image"


class Record:
    """`taken` has a key for each row that was ever added, so that none counts twice."""

    def __init__(self, listing: Listing, folder: Path, taken: Iterable[str]) -> None:
        self.listing, self.taken = listing, set[str]()
        self.rows: dict[str, Decision] = {}
        self.unknown: list[str] = []  # Given paths that fit no image, and cannot be recorded.
        self.notes: dict[str, list[str]] = defaultdict(list)
        self.stored: list[Decision] = []
        if (file := folder / FILE).exists():
            self.stored, self.taken = self._read(file, f"{file}"), set(taken)
            for row in _in_order(self.stored):
                for each in self._placed(row) or [row]:
                    self._put(each, saved_at(file))

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.listing.images)

    def _read(self, file: Path, name: str) -> list[Decision]:
        try:
            return read_decisions(file, self.listing)
        except UserError as error:
            raise UserError(f"{name}: {error}") from None

    def _placed(self, row: Decision) -> list[Decision]:
        """The row with the present path and identity of each image that it means."""
        paths, identity = [row.path, row.other] if row.other else [row.path], self.finder.identity
        sides = []
        for path, known in zip(paths, row.digest.split() or [""] * len(paths), strict=True):
            duplicates = self.finder.by_bytes.get(known[BYTES], []) if row.other else []
            sides.append(found := self.finder.find(path, known) or duplicates)
            if found and found[0].path != path and path in self.finder.by_path:
                self.notes[FOLLOWED].append(path)
        if not row.other:
            kept = row.action == "keep" and not row.label
            return [
                row._replace(path=e.path, label=e.label if kept else row.label, digest=identity[e])
                for e in sides[0]
            ]
        return [
            row._replace(path=one.path, other=two.path, digest=f"{identity[one]} {identity[two]}")
            for one in sides[0][:1]
            for two in sides[1][:1]
        ]

    def _put(self, row: Decision, saved: str) -> None:
        old = self.rows.pop(row.subject(), row)
        self.rows[row.subject()] = row._replace(time=row.time or max(saved, old.time))

    def add_file(self, file: Path, given: Listing) -> None:
        """A typed `keep` means the label that the image has in the `given` input."""
        labels, rows = {entry.path: entry.label for entry in given.images}, []
        for row in self._read(file, f"decisions={file}"):
            if row.action == "keep":
                firsts = {entry.label for entry in self.finder.find(row.path, row.digest)}
                label = "" if row.digest else labels.get(row.path, "")
                if firsts and row.label not in ("", label, *firsts):
                    self.notes[IGNORED].append(row.path)
                is_new = label and label not in firsts
                row = (
                    row._replace(action="relabel", label=label)
                    if is_new
                    else row._replace(label="")
                )
            rows.append(row)
        self.add(rows, file)

    def add(self, rows: list[Decision], file: Path) -> None:
        """A row without a time dates from when its `file` was saved."""
        before, saved = set(self.taken), saved_at(file)
        classes = {entry.label for entry in self.listing.images}
        skipped = {entry.path for entry in self.listing.entries if entry.fault}
        for row in _in_order(rows):
            key = f"{row.time or saved} {digest([row.subject(), row.action, row.label])}"
            placed = self._placed(row)
            if not placed and not row.digest:
                lost = [p for p in (row.path, row.other) if p and p not in self.finder.by_path]
                self.notes[SKIPPED] += [path for path in lost if path in skipped]
                self.unknown += [path for path in lost if path not in skipped]
                continue
            self.taken.add(key)
            for each in placed or [row]:
                old = self.rows.get(each.subject())
                differs = not old or old[1:3] != each[1:3]
                if key in before or (old and "" < each.time < old.time):
                    self.notes[OUTDATED] += [each.path] * differs
                    continue
                self._put(each, saved)
                self.notes[REPLACED] += [each.path] * bool(old and differs and old.action != "undo")
                if each.action == "relabel" and each.label not in classes:
                    self.notes[NEW].append(each.label)

    def decisions(self) -> list[Decision]:
        """Oldest first."""
        return sorted(self.rows.values(), key=lambda row: row.time)

    def absent(self) -> list[str]:
        """The paths of the decisions whose image the input does not have."""
        rows = (row for row in self.rows.values() if row.action != "undo")
        return list(dict.fromkeys([*(r.path for r in rows if not self._placed(r)), *self.unknown]))

    def summary(self) -> list[str]:
        count = sum(row.action != "undo" for row in self.rows.values())
        lines = [f"Your decisions, in {FILE}: {count:,}"] * bool(count)
        kept = [row for row in self.rows.values() if row.action == "keep"]
        lapsed = [
            r.path for r in kept for e in self.finder.find(r.path, r.digest) if e.label != r.label
        ]
        for text, found in {ABSENT: self.absent(), LAPSED: lapsed, **self.notes}.items():
            lines += naming(text, dict.fromkeys(found))
        return lines


def of_images(decisions: list[Decision], images: list[Entry]) -> dict[Entry, Decision]:
    """The decisions that hold. A `keep` lapses once the input gives the image another label."""
    rows = {row.digest: row for row in decisions if row.action != "undo"}
    return {
        entry: row
        for entry, identity in (identities(images) if rows else {}).items()
        if (row := rows.get(identity)) and (row.action != "keep" or row.label == entry.label)
    }


def _in_order(rows: list[Decision]) -> list[Decision]:
    """Typed rows, which have no time, come last."""
    return sorted(rows, key=lambda row: (not row.time, row.time))


def saved_at(file: Path) -> str:
    return as_time(datetime.fromtimestamp(file.stat().st_mtime, UTC))
