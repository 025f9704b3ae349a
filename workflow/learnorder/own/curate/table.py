"""Apply the decisions, resolve the leaks, and write what remains and what changed."""

from collections import Counter
from pathlib import Path

from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.features.groups import groups_of
from learnorder.own.curate.decisions import Decisions
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.rows import Joined, write_rows
from learnorder.own.ingest.summary import one_line
from learnorder.reporting.text import brief

HELD_OUT = {"": 0, "train": 0, "val": 1, "test": 2}  # A group stays in its highest split.
Change = tuple[str, str, str]  # The path, the kind of change, and its detail.


def curated(
    images: list[Entry], groups: list[int], chosen: dict[str, tuple[str, str]]
) -> tuple[list[Entry], list[Change]]:
    """The decisions come first, so dropping a held-out copy saves the training image."""
    decided = [chosen.get(entry.path, ("", "")) for entry in images]
    highest: dict[int, Entry] = {}
    for entry, group, (action, _) in zip(images, groups, decided, strict=True):
        if action != "drop":
            highest[group] = max(highest.get(group, entry), entry, key=lambda e: HELD_OUT[e.split])
    rows, changes = [], []
    for entry, group, (action, label) in zip(images, groups, decided, strict=True):
        if action == "drop":
            changes.append((entry.path, "dropped", ""))
        elif highest[group].split != entry.split:
            changes.append((entry.path, "leaked", highest[group].path))
        else:
            rows.append(entry._replace(label=label or entry.label))
            if rows[-1].label != entry.label:
                changes.append((entry.path, "relabelled", f"{entry.label} -> {label}"))
            elif action:
                changes.append((entry.path, "kept", ""))
    return list(dict.fromkeys(row._replace(kept=False) for row in rows)), changes


def main(
    listing: Path,
    data: Path,
    decisions: Decisions,
    table: Path,
    changes: Path,
    copies: Path | None = None,
) -> None:
    joined, (chosen, unknown, warnings) = Joined(listing, data), decisions
    rows, changed = curated(joined.images, groups_of(data, copies)[joined.rows].tolist(), chosen)
    if not rows:
        raise UserError("The decisions drop every image.")
    changed += [(entry.path, "skipped", entry.fault) for entry in joined.skipped]
    changed += [(path, "unknown", "") for path in unknown]
    cells = ((str(joined.root / e.path), e.label, e.split, e.group) for e in rows)
    write_rows(table, ["path", "label", "split", "group"], cells)
    write_rows(changes, ["path", "change", "detail"], changed)
    counts = Counter(change for _, change, _ in changed)
    log.warning(  # The terminal shows no lower level.
        f"curated.csv has {len(rows):,} of {len(joined.images):,} images: "
        f"{counts['relabelled']:,} relabelled, {counts['kept']:,} kept, {counts['dropped']:,} "
        f"dropped, and {counts['leaked']:,} removed as leaks. changes.csv names each."
    )
    for warning in [*warnings, *_losses(joined.images, rows, changed, chosen)]:
        log.warning("%s", one_line(warning))


def _losses(
    before: list[Entry],
    after: list[Entry],
    changes: list[Change],
    chosen: dict[str, tuple[str, str]],
) -> list[str]:
    """What the user may not expect to lose."""

    def parts(entries: list[Entry]) -> set[tuple[str, str]]:
        return {(entry.split, entry.label) for entry in entries}

    notes = []
    if overruled := [path for path, change, _ in changes if change == "leaked" and path in chosen]:
        notes.append(
            f"Warning: Images that you kept or relabelled, but that leak and are removed: "
            f"{len(overruled):,}, such as '{brief(overruled[0])}'."
        )
    if emptied := sorted(parts(before) - parts(after)):
        names = [f"'{brief(label)}'" + f" in {split}" * bool(split) for split, label in emptied]
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        notes.append(f"Warning: No image is left of {', '.join(names[:5])}{more}.")
    return notes
