r"""Find what the user has changed in one of our tables of labels: new labels, and removed rows.

The table is difficulty.csv or curated.csv. It is compared with each *version* of them that we have
written (see `edits`), as we may not know which one the user edited. A path has three spellings:

    as written   in a version: cat/1.png in difficulty.csv, but /data/pets/cat/1.png in curated.csv
    as a cell    the same when it is read back from the file: without spaces around it, and with
                 \xff for a byte that is not UTF-8. `path_cell` gives it, and `Labels` uses it.
    as listed    in the first input's listing: cat/1.png. `InputPaths` gives it, for decisions.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from learnorder.errors import UserError
from learnorder.own.curate.decisions import Decision, class_spelling
from learnorder.own.curate.edits import Version, WrittenRow
from learnorder.own.curate.identity import HASH_PART
from learnorder.own.ingest.cells import Table, plain
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.rows import as_text, from_text
from learnorder.reporting.text import brief, printable

Labels = dict[str, set[str]]  # By a path's cell. A table may list a path twice.


class Edits(NamedTuple):
    """How a table differs from the versions that it may stem from."""

    sources: list[Version]  # Those versions. The closest comes first.
    sure: list[Decision]  # Differences from every one of those versions.
    doubtful: list[Decision]  # Differences from only some, which may be no edits at all.
    doubled: Sequence[str] = ()  # Paths that keep their label, and have another in a further row.

    def check_none_doubled(self) -> None:
        """Stop at an image with a second label, since no decision can express that."""
        if self.doubled:
            raise UserError(
                f"'{brief(self.doubled[0])}' has several rows with different labels. Leave one."
            )


def is_table_of_labels(table: Table) -> bool:
    """Whether it has the columns of difficulty.csv or curated.csv, and none for actions."""
    names = {plain(name) for name in table.header}
    is_ours = "suggestedlabel" in names or {"split", "group"} <= names
    return is_ours and {"path", "label"} <= names and "action" not in names


def labels_in(table: Table, listing: Listing) -> Labels:
    """Return the table's labels, spelt as the input's classes: 001, if a spreadsheet made it 1."""
    names = [plain(name) for name in table.header]
    paths = table.column(names.index("path"))
    cells = table.column(names.index("label"))
    classes = class_spelling(listing)
    labels: Labels = defaultdict(set)
    for path, cell in zip(paths, cells, strict=True):
        labels[from_text(path).strip()].add(classes.meant(cell))
    return dict(labels)


def path_cell(path: str) -> str:
    """Return the cell that a written path is read back as."""
    return printable(path).strip()


def edits_in(labels: Labels, versions: Iterable[Version], listing: Listing) -> Edits:
    """Compare a table with every version that it may stem from.

    Only a difference from all of them is a sure edit. So a row that `keep=` had pruned, or a label
    of an earlier round, is never taken for one.
    """
    sources = _sources(labels, versions, listing)
    if not sources:
        return Edits([], [], [])
    differences = [differences_from(version, labels, listing) for version in sources]
    sure, doubtful = sure_and_doubtful(differences)
    written = _by_path(_rows_as_read(sources[0], listing))
    doubled = [path for path in written if labels.get(path, set()) > written[path]]
    return Edits(sources, sure, doubtful, doubled)


def _rows_as_read(version: Version, listing: Listing) -> list[WrittenRow]:
    """Return the version's rows, with each label spelt as `labels_in` would read it today."""
    classes = class_spelling(listing)
    return [row._replace(label=classes.meant(as_text(row.label))) for row in version.rows]


def _by_path(rows: list[WrittenRow]) -> Labels:
    labels: Labels = defaultdict(set)
    for row in rows:
        labels[path_cell(row.path)].add(row.label)
    return labels


def _sources(labels: Labels, versions: Iterable[Version], listing: Listing) -> list[Version]:
    """Return the versions that the table may stem from, the closest first.

    A version is ruled out if it lacks a path that both the table and the closest version have.
    """
    now: set[tuple[str, str]] = set()
    for path, found in labels.items():
        now.update((path, label) for label in found)

    def distance(version: Version) -> int:
        then = {(path_cell(row.path), row.label) for row in _rows_as_read(version, listing)}
        return len(now ^ then)

    def shared_paths(version: Version) -> set[str]:
        return labels.keys() & {path_cell(row.path) for row in version.rows}

    related = [version for version in versions if shared_paths(version)]
    if not related:
        return []
    closest, *others = sorted(related, key=distance)
    needed = shared_paths(closest)
    return [closest, *(version for version in others if shared_paths(version) >= needed)]


def differences_from(version: Version, labels: Labels, listing: Listing) -> list[Decision]:
    """Return a `relabel` for each row with a new label, and a `drop` for each that is gone."""
    rows = _rows_as_read(version, listing)
    written = _by_path(rows)
    paths = InputPaths(listing)
    found = []
    for row in rows:
        now = labels.get(path_cell(row.path), set())
        if row.label in now:
            continue
        # Subtracting leaves out the label of any second row that we wrote for this path.
        new = now - written[path_cell(row.path)]
        if len(new) > 1 or "" in new:
            raise UserError(f"'{brief(row.path)}' needs one label. To drop it, remove its row.")
        path = paths.as_listed(row.path)
        if new:
            found.append(Decision(path, "relabel", new.pop(), digest=row.identity))
        else:
            found.append(Decision(path, "drop", digest=row.identity))
    return found


def sure_and_doubtful(differences: list[list[Decision]]) -> tuple[list[Decision], list[Decision]]:
    """Return the decisions that are in every list, as the first has them, and all the others."""

    def key(row: Decision) -> tuple[str, ...]:
        # The rest of an identity depends on the image's class, which may differ between versions.
        return row.path, row.digest[HASH_PART], row.action, row.label

    if not differences:
        return [], []
    agreed = {key(row) for row in differences[0]}
    for rows in differences[1:]:
        agreed &= {key(row) for row in rows}
    sure = [row for row in differences[0] if key(row) in agreed]
    doubtful = [row for row in chain.from_iterable(differences) if key(row) not in agreed]
    return sure, doubtful


class InputPaths:
    """Spells a path as the first input lists it: relative to its root, or else in full."""

    def __init__(self, listing: Listing) -> None:
        self._root = listing.root
        self._by_whole = {str(listing.root / entry.path): entry.path for entry in listing.entries}

    def as_listed(self, path: str) -> str:
        """Take a relative or a full path. One that the input lacks just loses the root."""
        whole = str(self._root / path)
        return self._by_whole.get(whole, path.removeprefix(f"{self._root}/"))
