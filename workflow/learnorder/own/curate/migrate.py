"""Infer the decisions from a results folder of release 0.1.0, which had no record.

Its source.json has the labels that the user kept or set, and changes.csv has the last round's
drops. Earlier drops show only as rows that curated.csv lacks. The input's stored listings tell such
drops apart from images that were added later.

`history` calls this for such a folder until a command has saved the result as record.csv. Here, a
*state* is a listing of the input as it was at some command of that release, and a *source* is a
state from which its last curated.csv may have been made.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.curate.decisions import Decision, read_table
from learnorder.own.curate.edits import COPIES, Version, WrittenRow
from learnorder.own.curate.from_table import (
    InputPaths,
    Labels,
    differences_from,
    is_table_of_labels,
    labels_in,
    path_cell,
    sure_and_doubtful,
)
from learnorder.own.curate.identity import HASH_PART, identities
from learnorder.own.ingest.cells import read_csv
from learnorder.own.ingest.listing import Listing, read_listing
from learnorder.own.ingest.result_folder import Owner
from learnorder.own.ingest.rows import from_text
from learnorder.reporting.text import naming, printable

LISTINGS = files.RESULTS / "data" / "listings"
UNSURE = "Warning: Images that the earlier curated.csv lacks, and that count as new, not as dropped"


class Migration:
    """Reads a results `folder` of release 0.1.0.

    `owner` is the content of its source.json, and `listing` is the input today.
    """

    def __init__(self, folder: Path, owner: Owner, listing: Listing) -> None:
        self.folder = folder
        self.owner = owner
        self.listing = listing
        self.paths = InputPaths(listing)
        self.changes = self._changes()
        self.curated = self._labels(folder / "curated.csv")  # Empty, if there is none.
        self.states = self._states()

    def decisions(self) -> list[Decision]:
        """Return one decision an image. Where they differ, curated.csv overrides source.json."""
        rows = [*self._kept(), *self._from_curated()]
        return list({row.digest: row for row in rows}.values())

    def summary(self) -> list[str]:
        """Return a warning about the images that may be either dropped or newly added."""
        if not self.curated or self._sources():
            return []
        known = self._known_paths()
        paths = [path_cell(entry.path) for entry in self.listing.images]
        return naming(UNSURE, (path for path in paths if path not in known))

    def _relative(self, path: str) -> str:
        """Return a path from an old table as a cell of today's tables."""
        root = printable(self.owner["root"])
        return path_cell(self.paths.as_listed(path.removeprefix(f"{root}/")))

    def _changes(self) -> dict[str, str]:
        """Return the last round's change to each path."""
        file = self.folder / "changes.csv"
        if not file.exists():
            return {}
        table = read_csv(file, lambda names: {"path", "change"} <= names, exact=True)
        changes = {}
        for path, change, *_ in table.rows.values():
            changes[self._relative(from_text(path))] = change
        return changes

    def _labels(self, file: Path) -> Labels:
        """Return the file's labels, or none if it is not one of our tables of labels."""
        if not file.exists():
            return {}
        try:
            table = read_table(file)
        except UserError as error:
            raise UserError(f"{file}: {error} Mend it, or move it away.") from None
        if not is_table_of_labels(table):
            return {}
        labels = labels_in(table, self.listing)
        return {self._relative(path): labels[path] for path in labels}

    def _later_inputs(self) -> list[Labels]:
        """Return the tables that may have been the input of a second round."""
        tables = [*self.folder.glob(f"{COPIES}/*-curated.csv"), *self.folder.glob("*.csv")]
        outputs = [self.folder / "curated.csv", self.folder / "difficulty.csv"]
        return [self._labels(table) for table in tables if table not in outputs]

    def _states(self) -> list[Listing]:
        """Return each listing of the first input that release 0.1.0 stored, the latest first."""
        # Leave out the listings of later rounds' tables, and any that this release has stored.
        others = [*self._later_inputs(), self._labels_of(self.listing)]
        latest = []
        earlier = []
        for stored in self._stored_listings():
            if stored.content() == self.owner["content"]:
                latest.append(stored)
            elif self._labels_of(stored) not in others:
                earlier.append(stored)
        if not latest and self.listing.content() == self.owner["content"]:
            latest.append(self.listing)
        # Without the listing that source.json names, the others cannot be dated, so none is used.
        return latest + earlier if latest else []

    def _stored_listings(self) -> Iterator[Listing]:
        for file in sorted(LISTINGS.glob("*.json")):
            if file.name.startswith("decisions-") or files.is_damaged(file):
                continue
            stored = read_listing(file)
            if str(stored.root) == self.owner["root"]:
                yield stored

    def _labels_of(self, listing: Listing) -> Labels:
        labels: Labels = defaultdict(set)
        for entry in listing.images:
            labels[self._relative(entry.path)].add(entry.label)
        return labels

    def _sources(self) -> list[Listing]:
        """Return the listings that the last round may stem from: those that have all its images."""
        removed = {path for path in self.changes if self.changes[path] in ("dropped", "leaked")}
        needed = self.curated.keys() | removed
        return [state for state in self.states if self._labels_of(state).keys() >= needed]

    def _known_paths(self) -> set[str]:
        """Return the images that some table of that release names."""
        tables = [self.curated, self._labels(self.folder / "difficulty.csv"), *self._later_inputs()]
        return set(self.changes).union(*tables)

    def _from_curated(self) -> list[Decision]:
        """Return the drops and relabels that curated.csv and changes.csv show beyond doubt."""
        sources = self._sources()
        if sources:
            differences = [self._differences(source) for source in sources]
            sure, _ = sure_and_doubtful(differences)
            return sure
        # With no listing of that time, only what a table names is known to have been there.
        known = self._known_paths()
        return [row for row in self._differences(self.listing) if path_cell(row.path) in known]

    def _differences(self, source: Listing) -> list[Decision]:
        """Return the decisions that would turn this listing into curated.csv and changes.csv."""
        first_labels = {}
        rows = []
        for entry, identity in identities(source.images).items():
            path = self._relative(entry.path)
            change = self.changes.get(path)
            would_be_in_curated = bool(self.curated) and change not in ("leaked", "skipped")
            if change == "dropped" or would_be_in_curated:
                rows.append(WrittenRow(path, entry.label, identity))
                first_labels[identity] = entry.label
        found = differences_from(Version(rows), self.curated, self.listing)
        # Of these, only a relabel has a label. `was` is the one that it replaces.
        return [row._replace(was=first_labels[row.digest]) if row.label else row for row in found]

    def _kept(self) -> list[Decision]:
        """Return a `keep` or a `relabel` for each label in source.json."""
        # By the hash of an image: the labels that the user chose, and those that the input gave it.
        chosen: dict[str, set[str]] = defaultdict(set)
        for content, label in self.owner.get("kept", []):
            chosen[content[HASH_PART]].add(label)
        given: dict[str, set[str]] = defaultdict(set)
        for state in self.states:
            for entry in state.images:
                given[entry.digest[HASH_PART]].add(entry.label)

        rows = []
        for entry, identity in identities(self.listing.images).items():
            labels = chosen.get(entry.digest[HASH_PART], set())
            if entry.label in labels:
                rows.append(Decision(entry.path, "keep", digest=identity))
                continue
            # The user relabelled it, unless the input's label has changed since. A hash cannot say
            # which of several files with the same bytes (`-dup`) was meant.
            is_as_it_was = given.get(entry.digest[HASH_PART]) == {entry.label}
            if len(labels) == 1 and is_as_it_was and not identity.endswith("-dup"):
                rows.append(Decision(entry.path, "relabel", min(labels), digest=identity))
        return rows
