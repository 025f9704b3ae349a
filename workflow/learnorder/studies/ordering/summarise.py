"""What the figures need of the folds themselves: their first rows, and some batches' classes."""

from pathlib import Path

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.orders.file import read_order
from learnorder.reporting.tables import write_csv

FIRST_ROWS = 40
FIRST_BATCHES = 10
PAPERS_SECOND_FOLD = 8


def main(orders: list[Path], data: Path, batch_size: int, folds: Path, batches: Path) -> None:
    labels, classes = files.load(data, "labels"), files.load_record(data)["classes"]
    starts, counts = [], []
    for fold, order in enumerate(map(read_order, orders), start=1):
        first = order[:FIRST_ROWS]
        starts.append(
            pd.DataFrame({"fold": fold, "position": np.arange(len(first)) + 1, "row": first})
        )
        if fold not in (1, min(PAPERS_SECOND_FOLD, len(orders))):
            continue
        share = np.bincount(labels[order], minlength=classes) / len(order)
        for batch in range(min(max(len(order) // batch_size, 1), FIRST_BATCHES)):
            drawn = labels[order[batch * batch_size : (batch + 1) * batch_size]]
            columns = {"label": range(classes), "count": np.bincount(drawn, minlength=classes)}
            counts.append(
                pd.DataFrame({"fold": fold, "batch": batch + 1, **columns, "share": share})
            )
    write_csv(folds, pd.concat(starts))
    write_csv(batches, pd.concat(counts), digits=5)
