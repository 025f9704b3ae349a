"""Find what the user has changed in one of our tables of labels: new labels, and removed rows."""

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

Labels = dict[str, set[str]]  # By path. A table may list a path twice.


class Edits(NamedTuple):
    """How a table differs from the versions that it may stem from."""

    sources: list[Version]  # The most alike comes first.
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
    """Return the table's labels, by the paths as it spells them."""
    names = [plain(name) for name in table.header]
    paths = table.column(names.index("path"))
    cells = table.column(names.index("label"))
    classes = class_spelling(listing)
    labels: Labels = defaultdict(set)
    for path, cell in zip(paths, cells, strict=True):
        labels[from_text(path).strip()].add(classes.meant(cell))
    return dict(labels)


def path_cell(path: str) -> str:
    """Return a path as `labels_in` finds it in a table that we wrote."""
    return printable(path).strip()


def edits_in(labels: Labels, versions: Iterable[Version], listing: Listing) -> Edits:
    """Compare a table with every version that it may stem from.

    Those are the most alike version, and any other that has all the paths which the table shares
    with it. Only a difference from all of them is a sure edit. So a row that `keep` had pruned, or
    a label of an earlier round, is never taken for one.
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
    """Return the most alike version, then each other that also has all the shared paths."""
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
        new = now - written[path_cell(row.path)]
        if len(new) > 1 or "" in new:
            raise UserError(f"'{brief(row.path)}' needs one label. To drop it, remove its row.")
        path = paths.spelt(row.path)
        if new:
            found.append(Decision(path, "relabel", new.pop(), digest=row.identity))
        else:
            found.append(Decision(path, "drop", digest=row.identity))
    return found


def sure_and_doubtful(differences: list[list[Decision]]) -> tuple[list[Decision], list[Decision]]:
    """Return the decisions that are in every list, as the first has them, and all the others."""

    def key(row: Decision) -> tuple[str, ...]:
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

    def spelt(self, path: str) -> str:
        whole = str(self._root / path)
        return self._by_whole.get(whole, path.removeprefix(f"{self._root}/"))
