"""Apply the decisions to the first input, and find its leaks.

The review page, `curate` and `evaluate` all use this, so they agree on what remains.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.own.curate.decisions import Decision, in_force
from learnorder.own.curate.identity import identities
from learnorder.own.difficulty.leaks import Ties, Verdict
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.rows import Joined


@dataclass
class Curation:
    """The files that determine what remains of the first input."""

    listing: Path
    data: Path  # Its prepared images.
    decisions: Path  # The rows of the record, as JSON.
    copies: Path | None = None  # The pairs that the search for near copies found, if it ran.
    trusts_copies: bool = True  # Whether a detected `copy` counts before the user confirms it.


class Outcome:
    """What happens to each image: it stays, is relabelled, is dropped or is removed as a leak.

    Images are numbered by their rows in the first input's prepared data.

    Attributes:
        joined: The listing, matched to those rows.
        entries: Each row's file, with the label and the split that the input gives it.
        identities: Each row's identity, by which decisions name it.
        decided: The decision in force, for each row that has one.
        ties: The pairs of rows that are copies or share a group, with the user's verdicts on them.
        undropped: The rows that the user has not dropped.
        leaked: The undropped rows that are tied to one in a later split, each with that pair. The
            order is train, val, test, and the later image is the one that stays.
    """

    def __init__(self, curation: Curation) -> None:
        self.curation = curation
        self.joined = Joined(curation.listing, curation.data)
        self.entries = [self.joined.entry(row) for row in range(len(self.joined.images))]
        identity_of_entry = identities(self.joined.listing.images)
        self.identities = [identity_of_entry[entry] for entry in self.entries]

        decisions = [Decision(*cells) for cells in files.read_json(curation.decisions)["rows"]]
        decision_of_entry = in_force(decisions, self.joined.listing.images)
        self.decided: dict[int, Decision] = {}
        for row, entry in enumerate(self.entries):
            if entry in decision_of_entry:
                self.decided[row] = decision_of_entry[entry]

        row_of_identity = {identity: row for row, identity in enumerate(self.identities)}
        verdicts = _verdicts(decisions, row_of_identity)
        self.ties = Ties(
            curation.data, curation.copies, verdicts, curation.trusts_copies, self._read
        )
        # The decisions come first, so dropping a held-out copy saves the training image.
        self.undropped = {row for row in row_of_identity.values() if self.action(row) != "drop"}
        self.leaked = self.ties.matches(self.undropped, later=True)

    def _read(self, row: int) -> Image.Image:
        return self.joined.read(self.entries[row])

    def training_rows(self) -> list[int]:
        """Return the rows of train, and those without a split, including dropped ones."""
        return [row for row, split in enumerate(self.ties.splits) if split in ("", "train")]

    def remaining(self, rows: Collection[int]) -> np.ndarray:
        """Return those of `rows` that are neither dropped nor removed as leaks, in order."""
        return np.array(sorted(self.undropped.intersection(rows) - self.leaked.keys()), int)

    def is_kept(self) -> np.ndarray:
        """Return for each row whether the user has not dropped it."""
        return np.isin(np.arange(len(self.entries)), list(self.undropped))

    def action(self, row: int) -> str:
        """Return the action of the decision in force, or "" if there is none."""
        return self.decided[row].action if row in self.decided else ""

    def label(self, row: int) -> str:
        """Return the row's label as curated."""
        if self.action(row) == "relabel":
            return self.decided[row].label
        return self.entries[row].label

    def label_numbers(self) -> np.ndarray:
        """Return each row's curated label as a number. New classes follow the first input's."""
        labels = [self.label(row) for row in range(len(self.entries))]
        classes = dict.fromkeys([*self.joined.names, *labels])
        number_of_label = {label: number for number, label in enumerate(classes)}
        return np.array([number_of_label[label] for label in labels])

    def rows_of(self, entries: list[Entry]) -> list[int]:
        """Return the row in the first input of each image of a later round's input.

        That input is a table such as curated.csv, whose paths are all in the first input.
        """
        rows_of_path = defaultdict(list)
        for row, entry in enumerate(self.entries):
            rows_of_path[entry.path].append(row)
        # A table may list a path twice.
        return [max(rows_of_path[entry.path], key=partial(self._fit, entry)) for entry in entries]

    def _fit(self, entry: Entry, row: int) -> tuple[bool, bool, bool]:
        """Rate how well a row matches an entry with its path: by split, then group, then label."""
        first = self.entries[row]
        has_its_label = entry.label in (first.label, self.label(row))
        return first.split == entry.split, first.group == entry.group, has_its_label


def _verdicts(decisions: list[Decision], row_of_identity: dict[str, int]) -> list[Verdict]:
    """Return the decisions about pairs whose two images are both in the input."""
    verdicts = []
    for decision in decisions:
        if not decision.other or not decision.digest:
            continue
        one, other = decision.digest.split()
        if one in row_of_identity and other in row_of_identity:
            verdicts.append(Verdict(row_of_identity[one], row_of_identity[other], decision.action))
    return verdicts
