"""Write each image's score, the duplicates, the near copies and the skipped files."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.own.difficulty import leaks
from learnorder.own.ingest.rows import Joined, labels_differ, write_rows
from learnorder.reporting.text import printable


def write_skipped(path: Path, joined: Joined) -> None:
    write_rows(path, ["path", "reason"], ((entry.path, entry.fault) for entry in joined.skipped))
    for entry in joined.skipped[:5]:
        log.warning("Skipped '%s': %s.", printable(entry.path), entry.fault)
    if len(joined.skipped) > 5:
        log.warning("%s names all %d that were skipped.", path, len(joined.skipped))


def columns(joined: Joined, scores: Path) -> dict[str, list]:
    stored = files.load_all(scores)
    names = np.array([*joined.names, ""], dtype=object)  # No suggestion is stored as -1.
    suggested = np.where([e.kept for e in joined.images], -1, stored["suggested"][joined.rows])
    return {
        "path": [entry.path for entry in joined.images],
        "label": [entry.label for entry in joined.images],
        "score": stored["score"][joined.rows].tolist(),
        "stderr": stored["stderr"][joined.rows].tolist(),
        "suggested_label": names[suggested].tolist(),
        "split": [entry.split for entry in joined.images],
        "group": [entry.group for entry in joined.images],
    }


def write_near_duplicates(path: Path, joined: Joined, copies: Path) -> None:
    def row(pair: np.ndarray, similarity: float) -> list[object]:
        one, other = sorted(map(joined.entry, pair))
        same = one.label == other.label, one.split == other.split
        return [one.path, other.path, round(similarity, 4), *(str(each).lower() for each in same)]

    rows = map(row, files.load(copies, "pairs"), files.load(copies, "similarity").tolist())
    write_rows(path, ["path", "other", "similarity", "same_label", "same_split"], rows)


def warn_of_leaks(data: Path, copies: Path) -> None:
    if said := leaks.sentence(files.load(data, "splits"), files.load(copies, "groups")):
        log.warning("Warning: %s", said)


def main(
    listing: Path,
    data: Path,
    scores: Path,
    copies: Path,
    table: Path,
    duplicates: Path,
    near_duplicates: Path,
    skipped: Path,
) -> None:
    joined = Joined(listing, data)
    found = columns(joined, scores)
    write_rows(table, list(found), zip(*found.values(), strict=True))
    rows = (
        (number, entry.path, entry.label, differ)
        for number, same in enumerate(joined.duplicates(), start=1)
        for differ in [str(labels_differ(same)).lower()]
        for entry in same
    )
    write_rows(duplicates, ["set", "path", "label", "labels_differ"], rows)
    write_near_duplicates(near_duplicates, joined, copies)
    write_skipped(skipped, joined)
    warn_of_leaks(data, copies)
