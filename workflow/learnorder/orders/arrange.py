"""Arrange the training rows, and save the order.

This is the job behind the ordering paper's folds, and behind the other orders that a function makes
before the training. `kind` names that function: a file of `kinds/`, or a user's. It sees only a
`Pool` of the chosen rows, and returns positions in that pool. The file holds the rows themselves.
"""

from pathlib import Path
from typing import Any

import numpy as np

from learnorder.core import files, plugins
from learnorder.orders.file import write_order
from learnorder.orders.fixed import arranged
from learnorder.orders.pool import Pool


def main(
    kind: str,
    fold: int,
    data: Path,
    output: Path,
    split: Path | None = None,
    part: str = "train",
    pixels: Path | None = None,
    scores: Path | None = None,
    options: dict[str, Any] | None = None,
) -> None:
    """Store one epoch's order of all rows of `data`, or of one `part` of a `split`.

    `fold` is the order's random seed. `pixels` and `scores` are files for the kinds that need them.
    """
    labels = files.load(data, "labels")
    listed_rows = files.load(split, part) if split else np.arange(len(labels))
    rows = np.sort(listed_rows)
    thumbnails = files.load(pixels, "features")[rows] if pixels else None
    pool = Pool(labels[rows], thumbnails)

    given = dict(options or {})
    if scores:  # They are stored in the order in which the split lists its rows.
        given["scores"] = files.load(scores, "score")[listed_rows.argsort()]
    positions = arranged(plugins.function("orders", kind), pool, fold, given)
    about = {"kind": kind, "fold": fold, "data": files.load_record(data)["fingerprint"]}
    write_order(output, rows[positions], about)
