"""Tell a table that the user has edited from one as we wrote it, and never write over an edit.

Each time that we write difficulty.csv or curated.csv with other content, that is a new *version*.
The user may edit any version, even rounds later, and `from_table` finds the edits by comparing the
table with them. So a results folder keeps these notes:

    .written/<table>-<digest>.json   the rows of each version, under the digest of its bytes
    .written/last/<table>.csv.json   which version was written last
    .written/edited/<digest>.json    which versions existed when an edited table was first seen
    given/                           copies of the files that were about to be overwritten
"""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.own.ingest.rows import write_rows
from learnorder.reporting.text import printable

NOTES = ".written"
COPIES = "given"


class WrittenRow(NamedTuple):
    path: str
    label: str
    identity: str  # Finds the image after a move. Only the note has it, and not the table.


class Version(NamedTuple):
    """A table of labels as we wrote it."""

    rows: list[WrittenRow]
    keep: float = 1  # The share of the training images that pruning kept.


def write_table(
    table: Path,
    header: list[str],
    rows: Sequence[Sequence[object]],
    identities: Iterable[str],
    share: float = 1,
) -> None:
    """Write a table whose rows begin with a path and a label, and note what it holds.

    `identities` has one for each row, and `share` becomes the version's `keep`.
    """
    # The command looked for edits when it began, but that may have been hours ago.
    if table.exists() and not is_noted(table) and not _copy_of(table).exists():
        log.warning("%s", moved_message(table, keep_copy(table), can_be_given=True))
        note_edit(table)
    written = []
    for (path, label, *_), identity in zip(rows, identities, strict=True):
        written.append([path, label, identity])
    with files.atomic(table) as scratch:
        write_rows(scratch, header, rows)
        # The note comes first, so that the table of a stopped job does not look edited.
        note = table.parent / NOTES / f"{table.stem}-{_digest(scratch)}.json"
        files.write_json(note, {"rows": written, "keep": share})
    files.write_json(_last_note(table), {"version": note.name})


def _last_note(table: Path) -> Path:
    return table.parent / NOTES / "last" / f"{table.name}.json"


def _last_name(table: Path) -> str:
    """Return the file name of the note on the table's last version, or "" if there is none."""
    note = _last_note(table)
    return str(files.read_json(note)["version"]) if note.exists() else ""


def _named_version(folder: Path, name: str) -> Version | None:
    note = folder / NOTES / name
    return _version(note) if note.is_file() else None


def last_version(table: Path) -> Version | None:
    """Return what we last wrote to this file."""
    return _named_version(table.parent, _last_name(table))


def replaced_version(table: Path, folder: Path) -> Version | None:
    """Return the version that the user saved `table` over, if it was edited in its place.

    The note on an edit goes by the table's bytes, so it also covers our copy in `given/`.
    """
    note = _edit_note(table, folder)
    if note.exists():
        return _named_version(folder, files.read_json(note).get("replaced", ""))
    return last_version(table)


def _digest(table: Path) -> str:
    return files.file_digest(table)[:16]


def _notes(folder: Path, digest: str = "*") -> list[Path]:
    return sorted((folder / NOTES).glob(f"*-{digest}.json"))


def _version(note: Path) -> Version:
    stored = files.read_json(note)
    return Version([WrittenRow(*cells) for cells in stored["rows"]], stored.get("keep", 1))


def is_noted(table: Path) -> bool:
    """Whether we wrote exactly these bytes, to any table in the same folder."""
    return bool(_notes(table.parent, _digest(table)))


def has_notes(table: Path) -> bool:
    """Whether we have noted any version of a table with this name."""
    return any(note.name.startswith(f"{table.stem}-") for note in _notes(table.parent))


def as_written(table: Path) -> Version | None:
    """Return what the table holds, if it is as we wrote it."""
    notes = _notes(table.parent, _digest(table)) if table.exists() else []
    return _version(notes[0]) if notes else None


def _edit_note(table: Path, folder: Path) -> Path:
    return folder / NOTES / "edited" / f"{_digest(table)}.json"


def note_edit(table: Path) -> None:
    """Note which versions exist when an edited table is first seen: it stems from one of them."""
    note = _edit_note(table, table.parent)
    if not note.exists() and not is_noted(table):
        versions = [each.name for each in _notes(table.parent)]
        files.write_json(note, {"versions": versions, "replaced": _last_name(table)})


def possible_sources(table: Path, folder: Path) -> list[Version]:
    """Return the versions in a results folder of which `table` may be a copy, edited or not."""
    notes = _notes(folder)
    edit_note = _edit_note(table, folder)
    if edit_note.exists():  # A version written after the edit cannot be its source.
        earlier = set(files.read_json(edit_note)["versions"])
        notes = [note for note in notes if note.name in earlier]
    return [_version(note) for note in notes]


def _copy_of(file: Path) -> Path:
    return file.parent / COPIES / f"{files.file_digest(file)[:8]}-{file.name}"


def keep_copy(file: Path) -> Path:
    """Copy a file that is about to be overwritten into `given/`, and return the copy's path."""
    copy = _copy_of(file)
    with files.atomic(copy) as scratch:
        shutil.copyfile(file, scratch)
    return copy


def moved_message(table: Path, copy: Path, can_be_given: bool) -> str:
    """Say where an edited table now is, and whether it `can_be_given` as decisions=."""
    text = f"Warning: {table.name} was edited, and is written anew. Yours is now {copy}."
    if can_be_given:
        text += " Its labels and removed rows count only if you give it as decisions=."
    return printable(text)
