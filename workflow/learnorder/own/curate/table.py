"""Write curated.csv, which lists what remains of the first input, and changes.csv.

This is the job of `curate`. The first input is the user's original data set, even if `images=`
names an earlier curated.csv: each round applies the whole record to the original.
"""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.own.curate.edits import as_written, write_table
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.rows import write_rows
from learnorder.own.ingest.summary import one_line
from learnorder.reporting.text import brief, first_few


class Change(NamedTuple):
    path: str
    change: str
    detail: str = ""


class Curated(NamedTuple):
    images: dict[Entry, int]  # Those that remain, each with its row in the first input.
    changes: list[Change]


def curated(outcome: Outcome, pruned: Path | None) -> Curated:
    """Apply the decisions, remove the leaks, and leave out the `pruned` rows."""
    images: dict[Entry, int] = {}
    changes = []
    pruned_rows = set(files.load(pruned, "pruned").tolist()) if pruned else set()
    for row in outcome.joined.rows.tolist():  # All rows, in the order of their paths.
        entry = outcome.entries[row]
        if row not in outcome.undropped:
            changes.append(Change(entry.path, "dropped"))
            continue
        if row in outcome.leaked:
            held_out = outcome.entries[outcome.leaked[row].other]
            changes.append(Change(entry.path, "leaked", held_out.path))
            continue
        label = outcome.label(row)
        if label != entry.label:
            changes.append(Change(entry.path, "relabelled", f"{entry.label} -> {label}"))
        elif row in outcome.decided:
            changes.append(Change(entry.path, "kept"))
        if row in pruned_rows:
            changes.append(Change(entry.path, "pruned"))
        else:
            # If the input lists a path twice, a relabel can make both rows equal. One then stays.
            images.setdefault(entry._replace(label=label, kept=False), row)
    for pair in outcome.ties.pairs.values():
        if verdict := outcome.ties.verdict(pair):  # The user's `same` or `different`.
            one, other = sorted(outcome.entries[row].path for row in pair.rows)
            changes.append(Change(one, verdict, other))
    changes += [Change(entry.path, "skipped", entry.fault) for entry in outcome.joined.skipped]
    return Curated(images, changes)


def main(
    curation: Curation,
    absent: list[str],
    table: Path,
    changes: Path,
    pruned: Path | None = None,
    keep: float = 1,
) -> None:
    """Write both tables.

    Args:
        curation: The first input and the decisions.
        absent: The decided paths that the input does not have.
        table: Where curated.csv goes.
        changes: Where changes.csv goes.
        pruned: The stored rows that pruning removes, if `keep` is below 1.
        keep: The share of the training images that pruning leaves.
    """
    outcome = Outcome(curation)
    images, changed = curated(outcome, pruned)
    if not images:
        raise UserError("The decisions drop every image. Take some back in record.csv.")
    changed += [Change(path, "unknown") for path in absent]
    root = outcome.joined.root
    cells = [(str(root / entry.path), entry.label, entry.split, entry.group) for entry in images]
    identities = [outcome.identities[row] for row in images.values()]
    earlier = as_written(table)  # The last round's table, unless it is missing or edited.
    write_table(table, ["path", "label", "split", "group"], cells, identities, keep)
    write_rows(changes, Change._fields, changed)

    # The terminal shows no level below a warning.
    log.warning(_counts(len(images), len(outcome.entries), changed, keep))
    if earlier and earlier.keep < 1 and keep == 1:
        log.warning(f"The images that keep={earlier.keep:g} had pruned are back.")
    doubts = outcome.ties.notes(set(images.values())).doubts  # On undecided pairs that may leak.
    for warning in [doubts, *_overruled(outcome), _emptied(outcome.entries, list(images))]:
        if warning:
            log.warning("Warning: %s", one_line(warning))


def _counts(remaining: int, total: int, changes: list[Change], keep: float) -> str:
    """Return the summary line: how many images remain, and how many had each kind of change."""
    counts = Counter(each.change for each in changes)
    text = (
        f"curated.csv has {remaining:,} of {total:,} images: {counts['relabelled']:,} relabelled, "
        f"{counts['kept']:,} confirmed as they are, {counts['dropped']:,} dropped, and "
        f"{counts['leaked']:,} removed as leaks."
    )
    if keep < 1:
        text += f" keep={keep:g} prunes {counts['pruned']:,} training images."
    return f"{text} changes.csv names each."


def _overruled(outcome: Outcome) -> list[str]:
    """Warn of the leaks that are removed although the user kept them, or called them different."""
    ties = outcome.ties
    decided = [row for row in outcome.leaked if row in outcome.decided]
    denied = []
    for row, pair in outcome.leaked.items():
        if ties.verdicts.get(ties.key(pair.one, pair.other)) == "different":
            denied.append(row)
    kinds = {
        "that you kept or relabelled, but that leak": decided,
        "that you call different, but that have a held-out one's pixels or group": denied,
    }
    warnings = []
    for text, rows in kinds.items():
        if rows:
            example = min(outcome.entries[row].path for row in rows)
            warnings.append(
                f"Images {text}, and are removed: {len(rows):,}, such as '{brief(example)}'. "
                "To save one, drop the held-out image that changes.csv names beside it."
            )
    return warnings


def _emptied(before: list[Entry], after: list[Entry]) -> str:
    """Warn of the classes that a split has lost, if there are any."""
    lost = {(entry.split, entry.label) for entry in before}
    lost -= {(entry.split, entry.label) for entry in after}
    names = []
    for split, label in sorted(lost):
        names.append(f"'{brief(label)}' in {split}" if split else f"'{brief(label)}'")
    return f"No image is left of {first_few(names)}." if names else ""
