"""Write each image's score, the duplicates and the skipped files."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.progress import log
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
    return {
        "path": [entry.path for entry in joined.images],
        "label": [entry.label for entry in joined.images],
        "score": stored["score"][joined.rows].tolist(),
        "stderr": stored["stderr"][joined.rows].tolist(),
        "suggested_label": names[stored["suggested"][joined.rows]].tolist(),
    }


def main(
    listing: Path, data: Path, scores: Path, table: Path, duplicates: Path, skipped: Path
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
    write_skipped(skipped, joined)
