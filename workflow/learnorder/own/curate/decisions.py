"""Read decisions.csv, as the page saves it or as it is typed, and find the images that it means."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from learnorder.errors import UserError
from learnorder.own.ingest.cells import Table, plain, read_csv
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.result_folder import Kept
from learnorder.own.ingest.rows import as_text, from_text
from learnorder.reporting.text import brief, printable

ACTIONS = ("keep", "relabel", "drop")
COLUMNS = ("path", "action", "label")
NAMED = 5


class Decisions(NamedTuple):
    chosen: dict[str, tuple[str, str]]  # By path: the action and, with `relabel`, the label.
    unknown: list[str]
    warnings: list[str]

    def kept(self, listing: Listing, earlier: Kept) -> Kept:
        """A new decision about an image replaces an earlier one."""
        decided = [(e, *self.chosen[e.path]) for e in listing.images if e.path in self.chosen]
        kept = {(e.digest, label or e.label) for e, action, label in decided if action != "drop"}
        return earlier - {(entry.digest, entry.label) for entry, _, _ in decided} | kept


def read_decisions(path: Path, listing: Listing) -> Decisions:
    try:
        if not path.is_file():
            raise UserError("There is no such file.")
        table = read_csv(path, lambda names: {"path", "action"} <= names, exact=True)
        return _decisions(table, listing)
    except UserError as error:
        raise UserError(f"decisions={path}: {error}") from None


def _decisions(table: Table, listing: Listing) -> Decisions:
    names = list(map(plain, table.header))
    if not {"path", "action"} <= set(names) or any(names.count(key) > 1 for key in COLUMNS):
        raise UserError(f"Its header must be path,action,label, and it has {table.shown()}.")
    columns = (table.column(names.index(key) if key in names else None) for key in COLUMNS)
    labels = {entry.path: entry.label for entry in listing.entries}
    find_path = _finder(labels, partial(_loose_path, root=listing.root))
    classes = {entry.label for entry in listing.images}
    find_class = _finder(classes, _loose)
    chosen: dict[str, tuple[str, str]] = {}
    unknown, unchanged = [], []
    for line, name, action, cell in zip(table.rows, *columns, strict=True):
        if not (action := action.strip().lower()) and not cell.strip():
            continue  # Not decided yet.
        label, path = find_class(cell) or _loose(cell), find_path(name)
        if action not in ACTIONS:
            raise UserError(f"Line {line} has the action '{action}'. Use keep, relabel or drop.")
        if not name.strip() or (action == "relabel" and not label):
            raise UserError(f"Line {line} has no {'new label' if name.strip() else 'path'}.")
        if path is None:
            unknown.append(from_text(name.strip()))
            continue
        decision = action, label if action == "relabel" else ""
        if chosen.setdefault(path, decision) != decision:
            raise UserError(f"Line {line} contradicts an earlier decision about '{path}'.")
        if action == "keep" and label not in ("", labels[path]):
            unchanged.append(path)
    new = sorted({label for _, label in chosen.values()} - classes - {""})
    skipped = sorted(chosen.keys() - {entry.path for entry in listing.images})
    unknown = list(dict.fromkeys(unknown))
    warnings = [
        *_naming("Decisions for paths that the input does not have", unknown),
        *_naming("Decisions for files that are skipped, and stay out", skipped),
        *_naming("Labels that start a new class", new),
        *_naming("Rows whose label is ignored, as they say keep and not relabel", unchanged),
    ]
    return Decisions(chosen, unknown, warnings)


def _finder(names: Iterable[str], loose: Callable[[str], str]) -> Callable[[str], str | None]:
    """A cell means the name that our tables spell so, or else the only one that is like it."""
    exact = {as_text(name): name for name in names}

    @cache
    def alike() -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for cell, name in exact.items():
            key = loose(cell)
            found[key] = None if key in found else name
        return found

    return lambda cell: exact.get(cell) or (alike().get(loose(cell)) if cell else None)


def _loose(cell: str) -> str:
    return unicodedata.normalize("NFC", from_text(cell.strip()).strip())


def _loose_path(cell: str, root: Path) -> str:
    return _loose(printable(str(PurePosixPath(root, _loose(cell).replace("\\", "/")))))


def _naming(text: str, names: list[str]) -> list[str]:
    quoted = ", ".join(f"'{brief(name)}'" for name in names[:NAMED])
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return [f"Warning: {text}: {quoted}{more}."] if names else []
