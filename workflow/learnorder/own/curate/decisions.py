"""Read decisions: as the review page saves them, as record.csv holds them, or as they are typed.

All three are tables. A typed row needs only `path,action,label`, as in `cat/1.png,relabel,dog`. The
others also have a `time`, and in `digest` the image's identity, by which a decision finds its image
after a move. A spreadsheet may have reformatted any cell, so each is checked or spelt anew.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from learnorder.errors import UserError
from learnorder.own.curate.class_log import STATE_FORM
from learnorder.own.curate.identity import FORM, HASH_PART, identities
from learnorder.own.ingest.cells import Table, plain, read_csv
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.rows import as_text, from_text
from learnorder.reporting.text import brief, printable

OF_IMAGES = ("keep", "relabel", "drop", "undo")
OF_PAIRS = ("same", "different", "undo")
STATE_COLUMN = "classes"  # Here the page names the classes that it showed (see `class_log`).
RESTORE = "A spreadsheet may have changed it. Restore the cell, or empty it."


class Decision(NamedTuple):
    """A decision about an image or a pair. Its fields are the columns of record.csv."""

    path: str
    action: str
    label: str = ""  # The new label of a `relabel`, or the one that a `keep` confirms.
    other: str = ""  # A pair's second path.
    digest: str = ""  # The image's identity, or a pair's two with a space between them.
    time: str = ""  # When it was made on the page, or else when it entered the record.
    was: str = ""  # The input's label, which a `relabel` replaces.

    def subject(self) -> str:
        """Return a key for the image or pair. A later decision with the same key replaces it."""
        if not self.digest:  # It was typed, and only its paths are known so far.
            return repr(sorted([self.path, self.other]))
        if self.other:  # A pair is about two pictures, wherever their files lie.
            return " ".join(sorted(identity[HASH_PART] for identity in self.digest.split()))
        return self.digest

    def agrees_with(self, other: "Decision") -> bool:
        return self.action == other.action and self.label == other.label

    def holds_for(self, entry: Entry) -> bool:
        """Whether the decision applies. A keep or relabel lapses if the input's label changes."""
        if self.action == "keep":
            return entry.label == self.label
        if self.action == "relabel":
            return entry.label in (self.was, self.label)
        return self.action == "drop"


@dataclass
class DecisionFile:
    """The rows of a file of decisions."""

    rows: list[Decision]
    states: dict[tuple[str, str], str]  # The cells of STATE_COLUMN, by subject and time.

    def state_of(self, row: Decision) -> str:
        """Return the state of the classes in which the row was made, if the file names one."""
        return self.states.get((row.subject(), row.time), "")


def in_force(decisions: list[Decision], images: list[Entry]) -> dict[Entry, Decision]:
    """Return the decision that holds for each image that has one.

    `decisions` are a `Record`'s, so their identities are today's.
    """
    if not decisions:
        return {}
    by_identity = {row.digest: row for row in decisions}
    contents = {row.digest[HASH_PART] for row in decisions}
    # An identity depends only on the images with the same bytes, so no other is looked at.
    concerned = [entry for entry in images if entry.digest[HASH_PART] in contents]
    found = {}
    for entry, identity in identities(concerned).items():
        row = by_identity.get(identity)
        if row and row.holds_for(entry):
            found[entry] = row
    return found


def read_table(path: Path) -> Table:
    """Read the cells of a file of decisions, or of one of our tables of labels."""

    def fit(names: set[str]) -> int:
        """Rate a row with these cells as the header: the higher, the likelier."""
        if {"path", "action"} <= names:
            return 2
        if {"path", "label"} <= names:
            return 1
        return 0

    if not path.is_file():
        raise UserError("There is no such file.")
    return read_csv(path, fit, exact=True)


def read_decisions(path: Path, listing: Listing) -> list[Decision]:
    return decisions_in(read_table(path), listing).rows


def decisions_in(table: Table, listing: Listing) -> DecisionFile:
    """Check the table's rows, and return them with paths and labels as the input spells them."""
    names = [plain(name) for name in table.header]
    is_repeated = any(names.count(name) > 1 for name in (*Decision._fields, STATE_COLUMN))
    if "path" not in names or "action" not in names or is_repeated:
        raise UserError(f"Its header must be path,action,label, and it has {table.shown()}.")
    paths = _path_spelling(listing)
    classes = class_spelling(listing)
    found: dict[tuple[str, str], Decision] = {}
    states = {}
    for line, cells in table.rows.items():
        by_name = dict(zip(names, cells, strict=True))
        typed = Decision(*(by_name.get(name, "") for name in Decision._fields))
        if not typed.action.strip() and not typed.label.strip():
            continue  # Not decided yet.
        row = _tidied(typed, paths, classes)
        state = by_name.get(STATE_COLUMN, "").strip().lower()
        if fault := _fault(row, state):
            raise UserError(f"Line {line} {fault}")
        row = row._replace(time=_normalised_time(row.time))
        earlier = found.setdefault((row.subject(), row.time), row)
        if not earlier.agrees_with(row):
            raise UserError(f"Line {line} contradicts an earlier decision about '{row.path}'.")
        states[row.subject(), row.time] = state
    return DecisionFile(list(found.values()), states)


def _tidied(typed: Decision, paths: "Spelling", classes: "Spelling") -> Decision:
    """Return the row without stray spaces, and without the cells that its action does not use."""
    action = typed.action.strip().lower()
    return Decision(
        path=paths.meant(typed.path),
        action=action,
        label=classes.meant(typed.label) if action in ("keep", "relabel") else "",
        other=paths.meant(typed.other) if action in OF_PAIRS else "",
        digest=" ".join(typed.digest.lower().split()),
        time=typed.time.strip(),
        was=classes.meant(typed.was) if action == "relabel" else "",
    )


def _fault(row: Decision, state: str) -> str:
    """Return what is wrong with the row, worded to follow "Line N", or "" if nothing is."""
    if row.action not in OF_IMAGES + OF_PAIRS:
        return f"has the action '{row.action}'. Use keep, relabel, drop, same, different or undo."
    if not row.path:
        return "has no path."
    if row.action == "relabel" and not row.label:
        return "has no new label."
    if row.action not in OF_IMAGES and not row.other:
        return f"says {row.action}, and has no second path in the column 'other'."
    digests = row.digest.split()
    images = 2 if row.other else 1
    are_well_formed = all(FORM.fullmatch(digest) for digest in digests)
    if digests and (len(digests) != images or not are_well_formed):
        return f"has the digest '{brief(row.digest)}', which does not fit its row. {RESTORE}"
    if row.time and not _normalised_time(row.time):
        return f"has the time '{brief(row.time)}', which is not as it was saved. {RESTORE}"
    if state and not STATE_FORM.fullmatch(state):
        return f"has '{brief(state)}' in the column '{STATE_COLUMN}'. {RESTORE}"
    return ""


def as_time(moment: datetime) -> str:
    """Write a time as the page does, so that times sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _normalised_time(cell: str) -> str:
    """Return the cell as `as_time` writes it, or "" if it is not a time with a time zone."""
    try:
        moment = datetime.fromisoformat(cell.upper())
        return as_time(moment) if moment.tzinfo else ""
    except (ValueError, OverflowError):
        return ""


class Spelling:
    """Finds which of `names` a cell means. Two texts are alike if `simplify` makes them equal."""

    def __init__(self, names: Iterable[str], simplify: Callable[[str], str]) -> None:
        self._exact = {as_text(name): name for name in names}  # By the cell that we write for it.
        self._simplify = simplify

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for cell, name in self._exact.items():
            found.setdefault(self._simplify(cell), []).append(name)
        return found

    def meant(self, cell: str) -> str:
        """Return the name that matches exactly, else the only alike one, else the cell's text."""
        if cell in self._exact:
            return self._exact[cell]
        text = _trimmed(cell)
        if not text:
            return ""
        alike = self._alike.get(self._simplify(cell), [])
        return alike[0] if len(alike) == 1 else text


def class_spelling(listing: Listing) -> Spelling:
    """Find the input's classes even where a spreadsheet has turned 001 into 1, or cat into Cat."""

    def simplify(cell: str) -> str:
        return re.sub(r"^0+(?=\d+$)", "", _trimmed(cell).casefold())

    return Spelling({entry.label for entry in listing.images}, simplify)


def _path_spelling(listing: Listing) -> Spelling:
    """Find the input's paths even where they are typed in full, or with backslashes."""

    def simplify(cell: str) -> str:
        whole = PurePosixPath(listing.root, _trimmed(cell).replace("\\", "/"))
        return _trimmed(printable(str(whole)))

    return Spelling((entry.path for entry in listing.entries), simplify)


def _trimmed(cell: str) -> str:
    """Remove outer spaces and our apostrophe against formulas, and give accents one encoding."""
    return unicodedata.normalize("NFC", from_text(cell.strip()).strip())
