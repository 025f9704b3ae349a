"""Statistics of the folds, for the figures: their first rows, and some batches' class counts."""

from pathlib import Path

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.orders.file import read_order
from learnorder.reporting.tables import write_csv

FIRST_ROWS = 40
FIRST_BATCHES = 10
PAPERS_SECOND_FOLD = 8


def _first_rows(fold: int, order: np.ndarray) -> pd.DataFrame:
    first = order[:FIRST_ROWS]
    return pd.DataFrame({"fold": fold, "position": np.arange(len(first)) + 1, "row": first})


def _class_counts(fold: int, labels: np.ndarray, classes: int, batch_size: int) -> pd.DataFrame:
    """Count each class in a fold's first batches. `labels` are in the order of the fold."""
    share = np.bincount(labels, minlength=classes) / len(labels)
    whole_batches = max(len(labels) // batch_size, 1)
    parts = []
    for batch in range(min(whole_batches, FIRST_BATCHES)):
        drawn = labels[batch * batch_size : (batch + 1) * batch_size]
        columns = {
            "fold": fold,
            "batch": batch + 1,
            "label": range(classes),
            "count": np.bincount(drawn, minlength=classes),
            "share": share,
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts)


def main(orders: list[Path], data: Path, batch_size: int, folds: Path, batches: Path) -> None:
    """Write the tables `folds` and `batches`. `orders` has each fold's rows of the set `data`."""
    labels = files.load(data, "labels")
    classes = files.load_record(data)["classes"]
    counted_folds = (1, min(PAPERS_SECOND_FOLD, len(orders)))  # As in the paper's Figure 5.
    starts = []
    counts = []
    for fold, path in enumerate(orders, start=1):
        order = read_order(path)
        starts.append(_first_rows(fold, order))
        if fold in counted_folds:
            counts.append(_class_counts(fold, labels[order], classes, batch_size))
    write_csv(folds, pd.concat(starts))
    write_csv(batches, pd.concat(counts), digits=5)
