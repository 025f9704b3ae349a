"""Write what remains of the first input, and all that has changed."""

from collections import Counter
from pathlib import Path

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.own.curate.edits import kept_share, write_table
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.rows import write_rows
from learnorder.own.ingest.summary import one_line
from learnorder.reporting.text import brief, first_few

Change = tuple[str, str, str]  # The path, the kind of change, and its detail.


def curated(outcome: Outcome, pruned: Path | None) -> tuple[dict[Entry, int], list[Change]]:
    """The images that remain, each with its row in the first input, and the changes."""
    left, changes, entries = dict[Entry, int](), [], outcome.entries
    spare = set(files.load(pruned, "pruned").tolist() if pruned else ())
    for row in outcome.joined.rows.tolist():
        entry, label = entries[row], outcome.label(row)
        if row not in outcome.undropped:
            changes.append((entry.path, "dropped", ""))
        elif row in outcome.leaked:
            changes.append((entry.path, "leaked", entries[outcome.leaked[row].other].path))
        else:
            if label != entry.label:
                changes.append((entry.path, "relabelled", f"{entry.label} -> {label}"))
            elif row in outcome.decided:
                changes.append((entry.path, "kept", ""))
            if row in spare:
                changes.append((entry.path, "pruned", ""))
            else:
                left.setdefault(entry._replace(label=label, kept=False), row)
    for pair in filter(outcome.ties.verdict, outcome.ties.pairs.values()):
        one, other = sorted(entries[row].path for row in pair[:2])
        changes.append((one, outcome.ties.verdict(pair), other))
    return left, changes + [(e.path, "skipped", e.fault) for e in outcome.joined.skipped]


def main(
    curation: Curation,
    absent: list[str],
    table: Path,
    changes: Path,
    pruned: Path | None = None,
    keep: float = 1,
) -> None:
    left, changed = curated(outcome := Outcome(curation), pruned)
    if not left:
        raise UserError("The decisions drop every image. Take some back in record.csv.")
    cells = [(str(outcome.joined.root / e.path), e.label, e.split, e.group) for e in left]
    identities = [outcome.identities[row] for row in left.values()]
    before = kept_share(table)
    write_table(table, ["path", "label", "split", "group"], cells, identities, keep)
    changed += [(path, "unknown", "") for path in absent]
    write_rows(changes, ["path", "change", "detail"], changed)
    counts = Counter(change for _, change, _ in changed)
    log.warning(  # The terminal shows no lower level.
        f"curated.csv has {len(left):,} of {len(outcome.entries):,} images: "
        f"{counts['relabelled']:,} relabelled, {counts['kept']:,} kept, {counts['dropped']:,} "
        f"dropped, and {counts['leaked']:,} removed as leaks. "
        + f"keep={keep:g} prunes {counts['pruned']:,} training images. " * (keep < 1)
        + "changes.csv names each."
    )
    if before < keep == 1:
        log.warning(f"The images that keep={before:g} had pruned are back.")
    doubts = outcome.ties.sentences(set(left.values()))["doubts"]
    for warning in filter(None, [doubts, *_losses(outcome, list(left))]):
        log.warning("Warning: %s", one_line(warning))


def _losses(outcome: Outcome, left: list[Entry]) -> list[str]:
    """What the user may not expect to lose."""

    def parts(entries: list[Entry]) -> set[tuple[str, str]]:
        return {(entry.split, entry.label) for entry in entries}

    notes, ties = [], outcome.ties
    said = {row: ties.verdicts.get(ties.key(*pair[:2])) for row, pair in outcome.leaked.items()}
    denied = {row for row in said if said[row] == "different"}
    for text, rows in (
        ("that you kept or relabelled, but that leak", outcome.leaked.keys() & outcome.decided),
        ("that you call different, but that have a held-out one's pixels or group", denied),
    ):
        if paths := sorted(outcome.entries[row].path for row in rows):
            notes.append(
                f"Images {text}, and are removed: {len(paths):,}, such as '{brief(paths[0])}'. "
                "To save one, drop the held-out image that changes.csv names beside it."
            )
    if emptied := sorted(parts(outcome.entries) - parts(left)):
        names = [f"'{brief(label)}'" + f" in {split}" * bool(split) for split, label in emptied]
        notes.append(f"No image is left of {first_few(names)}.")
    return notes
