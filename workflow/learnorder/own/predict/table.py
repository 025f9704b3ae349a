"""Write predicted.csv: each image's path and its score."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.own.ingest.listing import read_listing
from learnorder.own.ingest.rows import write_rows


def main(listing: Path, scores: Path, table: Path) -> None:
    """Write a row for each file. `scores` has one score for each digest of a file's bytes."""
    stored = files.load_all(scores)
    score_of = dict(zip(stored["digests"].tolist(), stored["score"].tolist(), strict=True))
    rows = [(entry.path, score_of[entry.digest]) for entry in read_listing(listing).images]
    unscored = [path for path, score in rows if np.isnan(score)]
    if unscored:
        log.warning(
            "Warning: images that cannot be decoded have an empty score: %d, such as '%s'.",
            len(unscored),
            unscored[0],
        )
    write_rows(table, ["path", "score"], rows)
