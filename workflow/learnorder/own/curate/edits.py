"""What a user changes in one of our tables is a decision too: a new label, or a removed row.

`.written/` holds what each table had when we wrote it, under the digest of the table's bytes.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from learnorder.core import files
from learnorder.core.memo import keep
from learnorder.errors import UserError
from learnorder.own.curate.decisions import Decision, class_finder
from learnorder.own.ingest.cells import plain, read_csv
from learnorder.own.ingest.containers import ROW
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.rows import from_text, write_rows
from learnorder.reporting.text import printable

Written = Sequence[Sequence[str]]  # For each row: its path, its label and its image's identity.


def write_table(
    table: Path,
    header: list[str],
    rows: Sequence[Sequence[object]],
    identities: Iterable[str],
    share: float = 1,
) -> None:
    """The note comes first, and the present one next to last: a stopped job looks like no edit."""
    if table.exists() and (present := _note(table, table)).exists():
        present.touch()
    with files.atomic(table) as scratch:
        write_rows(scratch, header, rows)
        written = [[*row[:2], identity] for row, identity in zip(rows, identities, strict=True)]
        files.write_json(_note(table, scratch), {"rows": written, "keep": share})


def kept_share(table: Path) -> float:
    """The `keep` with which we wrote a table of this name."""
    notes = _notes(table.parent, table.stem) if table.exists() else []
    return files.read_json(notes[-1]).get("keep", 1) if notes else 1


def adopt(table: Path, listing: Listing) -> None:
    """A table of an earlier release counts as written from now on."""
    rows = [[path, label, ""] for path, all_ in labels_in(table, listing).items() for label in all_]
    keep(_note(table, table), json.dumps({"format": files.FORMAT, "rows": rows}))


def _note(table: Path, content: Path) -> Path:
    return table.parent / ".written" / f"{table.stem}-{files.file_digest(content)[:16]}.json"


def _notes(folder: Path, kind: str) -> list[Path]:
    return sorted(folder.glob(f".written/{kind}-*.json"), key=lambda path: path.stat().st_mtime_ns)


def labels_in(table: Path, listing: Listing) -> dict[str, list[str]]:
    """By path, as it is written there."""
    try:
        found = read_csv(table, lambda names: {"path", "label"} <= names, exact=True)
    except UserError as error:
        raise UserError(f"{table}: {error} If you have not edited it, delete it.") from None
    names, labels = list(map(plain, found.header)), defaultdict(list)
    find_class = class_finder(listing)
    for row in found.rows.values():
        path, label = (row[names.index(name)] for name in ("path", "label"))
        labels[from_text(path).strip()].append(find_class(label))
    return labels


def as_written(table: Path, listing: Listing) -> tuple[Written, bool]:
    """What we wrote to this table, and whether it has changed.

    A copy under another name may be of any age, so it stems from the version that it is most like.
    """
    if notes := _notes(table.parent, table.stem):
        is_ours = (note := _note(table, table)) in notes[-2:]
        return files.read_json(note if is_ours else notes[-1])["rows"], not is_ours
    with table.open("rb") as file:
        kind = "difficulty" if b"suggested" in file.read(4096).lower() else "curated"
    if not (notes := _notes(table.parent, kind)):
        return [], False
    now = {(path, label) for path, all_ in labels_in(table, listing).items() for label in all_}
    versions = (files.read_json(note)["rows"] for note in reversed(notes))
    return min(
        versions, key=lambda w: len(now ^ {(printable(r[0]).strip(), r[1]) for r in w})
    ), True


def speller(listing: Listing) -> Callable[[str], str]:
    """Gives a path as the first input spells it, which may be in full."""
    spelt = {str(listing.root / entry.path): entry.path for entry in listing.entries}
    return lambda path: spelt.get(str(listing.root / path), path.removeprefix(f"{listing.root}/"))


def differences(written: Written, labels: dict[str, list[str]], listing: Listing) -> list[Decision]:
    """None, if the table has not one of our paths left: then they were rewritten, not removed."""
    if not any(printable(row[0]).strip() in labels for row in written):
        return []
    found, spell = [], speller(listing)
    for path, label, identity in written:
        if label not in (now := labels.get(printable(path).strip(), [])):
            new = now[0] if len(now) == 1 else ""
            found.append(Decision(spell(path), "relabel" if new else "drop", new, digest=identity))
    return found


def check_rows(table: Path, written: Written, listing: Listing) -> None:
    """The table names an array's rows by their numbers, which hold only until the array changes."""
    rows = [(path, identity) for path, _, identity in written if ROW.fullmatch(path)]
    spell, paths = speller(listing), {entry.path: entry.digest for entry in listing.images}
    for path, identity in rows:
        if not paths.get(spell(path), "").startswith(identity[:32]):
            raise UserError(
                f"{table} is out of date, since '{path}' is no longer the same image. Run curate "
                "with the first input as images=. Your decisions follow their images."
            )
