"""Write the tables of `difficulty`: the scores, the duplicates, the copies, the skipped files.

The scored images (`joined`) may be a cleaned subset of the user's *first input*. `outcome` is that
first input with the decisions so far, and knows its flaws and its pairs (`ties`).

`joined.images` is in the order of the paths, as the tables are, and stored arrays are in the order
of their rows. `array[joined.rows]` goes from row order to path order, and `joined.positions` back.
"""

from collections.abc import Collection
from pathlib import Path

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.own.curate.edits import write_table
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.own.difficulty.leaks import Ties
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.rows import Joined, labels_differ, write_rows
from learnorder.reporting.text import printable

NAMED_SKIPS = 5  # The terminal names so many of the skipped files.


def main(
    listing: Path,
    data: Path,
    scores: Path,
    curation: Curation,
    table: Path,
    duplicates: Path,
    near_duplicates: Path,
    skipped: Path,
) -> None:
    """Write the tables. `listing` and `data` are the scored images, `curation` the first input."""
    joined = Joined(listing, data)
    outcome = Outcome(curation)
    first_rows = outcome.rows_of(joined.images)
    flaws = [outcome.ties.flaws[row] for row in first_rows]

    cells = {**columns(joined, scores), "flaw": flaws}
    rows = list(zip(*cells.values(), strict=True))
    # Each image's identity, a hash of its file and more, is noted beside the table and not in it.
    write_table(table, list(cells), rows, [outcome.identities[row] for row in first_rows])

    flaw_of_row = [flaws[position] for position in joined.positions]
    _write_duplicates(duplicates, joined.duplicates(flaw_of_row))
    entry_of_row = dict(zip(first_rows, joined.images, strict=True))
    _write_near_duplicates(near_duplicates, outcome.ties, entry_of_row)
    write_skipped(skipped, joined)
    warn_of_leaks(outcome.ties, set(first_rows))


def columns(joined: Joined, scores: Path) -> dict[str, list]:
    """Return the columns of difficulty.csv by name, except `flaw`."""
    stored = files.load_all(scores)
    suggestions = []
    for entry, label in zip(joined.images, stored["suggested"][joined.rows].tolist(), strict=True):
        # -1 stands for no suggestion. A label that the user has checked gets none either.
        is_suggested = label >= 0 and not entry.kept
        suggestions.append(joined.names[label] if is_suggested else "")
    return {
        "path": [entry.path for entry in joined.images],
        "label": [entry.label for entry in joined.images],
        "score": stored["score"][joined.rows].tolist(),
        "stderr": stored["stderr"][joined.rows].tolist(),
        "suggested_label": suggestions,
        "split": [entry.split for entry in joined.images],
        "group": [entry.group for entry in joined.images],
    }


def _truth_cell(value: bool) -> str:
    return "true" if value else "false"


def _write_duplicates(path: Path, sets: list[list[Entry]]) -> None:
    rows = []
    for number, entries in enumerate(sets, start=1):
        differ = _truth_cell(labels_differ(entries))
        rows += [(number, entry.path, entry.label, differ) for entry in entries]
    write_rows(path, ["set", "path", "label", "labels_differ"], rows)


def _write_near_duplicates(path: Path, ties: Ties, entry_of_row: dict[int, Entry]) -> None:
    rows = []
    for pair in ties.listed(entry_of_row):
        one, other = sorted(entry_of_row[row] for row in pair.rows)  # By path.
        similarity = round(pair.similarity or 0.0, 4)
        same_label = _truth_cell(one.label == other.label)
        same_split = _truth_cell(one.split == other.split)
        rows.append((one.path, other.path, similarity, same_label, same_split, pair.kind))
    write_rows(path, ["path", "other", "similarity", "same_label", "same_split", "kind"], rows)


def write_skipped(path: Path, joined: Joined) -> None:
    """Write the table of skipped files, and name the first few in the terminal."""
    write_rows(path, ["path", "reason"], [(entry.path, entry.fault) for entry in joined.skipped])
    for entry in joined.skipped[:NAMED_SKIPS]:
        log.warning("Skipped '%s': %s.", printable(entry.path), entry.fault)
    if len(joined.skipped) > NAMED_SKIPS:
        log.warning("%s names all %d that were skipped.", path, len(joined.skipped))


def warn_of_leaks(ties: Ties, present: Collection[int]) -> None:
    """Warn if, among the rows `present`, held-out images have a match in another split."""
    for note in ties.notes(present):
        if note:
            log.warning("Warning: %s", note)
