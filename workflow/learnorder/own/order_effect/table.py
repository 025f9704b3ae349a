"""Write order_effect.csv, and export the orders for the user's own loop.

A stored order is a sequence of rows of our prepared data, which mean nothing outside. So the export
lists the training images in train.csv, and gives each order as row numbers of that file.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.orders.file import read_order, write_order
from learnorder.own.difficulty.table import write_skipped
from learnorder.own.ingest.rows import Joined, write_rows
from learnorder.own.order_effect.effects import (
    Effects,
    chance_accuracy,
    order_effects,
    with_rounding,
)
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.stats.intervals import Interval


def main(
    listing: Path,
    data: Path,
    split: Path,
    orders: dict[str, Path],
    better: str,
    metrics: Path,
    rounding: Path,
    table: Path,
    exported: Path,
) -> None:
    """Write the table and the orders.

    Args:
        listing: The user's files.
        data: Their prepared images.
        split: The rows that were trained and tested on.
        orders: The stored orders, by the name under which each is exported, such as `random-1`.
        better: The name of the kind of order that is compared with random ones.
        metrics: The accuracy of each run in those orders.
        rounding: The accuracy of each run whose initial weights were nudged by a rounding error.
        table: Where order_effect.csv goes.
        exported: The folder for the orders.
    """
    joined = Joined(listing, data)
    parts = files.load_all(split)
    runs = read_csv(metrics)
    effects = with_rounding(order_effects(runs, better), runs, read_csv(rounding))
    chance = chance_accuracy(joined.labels[parts["train"]], joined.labels[parts["test"]])
    _write_effects(table, effects._replace(chance_accuracy=chance))

    _write_part(exported / "held_out.csv", joined, parts["test"])
    train_rows = _write_part(exported / "train.csv", joined, parts["train"])
    _write_orders(exported, orders, train_rows)
    write_skipped(exported / "skipped.csv", joined)


def _write_effects(table: Path, effects: Effects) -> None:
    rows = [(quantity, *interval) for quantity, interval in effects._asdict().items()]
    write_csv(table, pd.DataFrame(rows, columns=["quantity", "value", "low", "high"]), digits=6)


def read_effects(table: Path) -> Effects:
    """Read order_effect.csv."""
    rows = read_csv(table).to_dict("records")
    intervals = {row["quantity"]: Interval(row["value"], row["low"], row["high"]) for row in rows}
    return Effects(**intervals)


def _write_part(file: Path, joined: Joined, rows: np.ndarray) -> np.ndarray:
    """Write these rows sorted by path, as `ImageFolder` would, and return them in that order."""
    all_by_path = joined.rows  # Every row of the data, in the order of the files' paths.
    by_path = all_by_path[np.isin(all_by_path, rows)]
    entries = [joined.entry(row) for row in by_path]
    cells = [(number, entry.path, entry.label) for number, entry in enumerate(entries)]
    write_rows(file, ["row", "path", "label"], cells)
    return by_path


def _write_orders(folder: Path, orders: dict[str, Path], train_rows: np.ndarray) -> None:
    """Write each order, with its rows renumbered as in train.csv, which lists `train_rows`."""
    number_of_row = np.zeros(train_rows.max() + 1, dtype=np.int64)
    number_of_row[train_rows] = np.arange(len(train_rows))
    data_digest = files.file_digest(folder / "train.csv")
    for name, order in orders.items():
        record = files.load_record(order)
        about = {"kind": record["kind"], "fold": record["fold"], "data": data_digest}
        write_order(folder / f"{name}.npz", number_of_row[read_order(order)], about)
