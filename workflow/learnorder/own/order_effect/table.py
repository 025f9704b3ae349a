"""How much the result moves with order and with seed, and the orders themselves."""

from pathlib import Path

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.orders.file import read_order, write_order
from learnorder.own.difficulty.table import write_skipped
from learnorder.own.ingest.rows import Joined, write_rows
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.stats.intervals import Interval
from learnorder.stats.variance import components, grand_mean, mean_gain, order_ratio, table_of


def effects(runs: pd.DataFrame, better: str) -> dict[str, Interval]:
    """In points of accuracy@1, but for `carried_share`."""
    runs = runs.assign(acc1=100 * runs["acc1"])
    random, other = (runs[runs["order"] == kind] for kind in ("random", better))
    parts = components(table_of(random, "acc1"))
    found = {
        "accuracy": grand_mean(table_of(random, "acc1")),
        "order_sd": parts["order"],
        "seed_sd": parts["seed"],
        "carried_sd": parts["fold"],
        "interaction_sd": parts["interaction"],
        "carried_share": parts["carried"],
        "better_order_accuracy": grand_mean(table_of(other, "acc1")),
        "better_order_gain": mean_gain(other, random, "acc1"),
        "better_order_sd": components(table_of(other, "acc1"))["order"],
    }
    gain = found["better_order_gain"].map(lambda points: np.clip(points, -100, 100))
    possible = {
        name: each.map(lambda points: np.clip(points, 0, 100)) for name, each in found.items()
    }
    return possible | {"better_order_gain": gain}


def floor(runs: pd.DataFrame, nudged: pd.DataFrame) -> dict[str, Interval]:
    """What rounding alone does to the accuracy, and how many times that the order does."""
    orders = 100 * table_of(runs[runs["order"] == "random"], "acc1")
    nudges = 100 * table_of(nudged.rename(columns={"nudge": "fold"}), "acc1")
    spread = components(nudges)["order"].map(lambda points: np.minimum(points, 100).round(9))
    return {"rounding_sd": spread, "order_over_rounding": order_ratio(orders, nudges)}


def chance(labels: np.ndarray, parts: files.Arrays) -> Interval:
    """The held-out accuracy of always naming the largest class of the training images."""
    largest = np.bincount(labels[parts["train"]]).argmax()
    return Interval(100 * np.mean(labels[parts["test"]] == largest))


def export(joined: Joined, split: Path, orders: dict[str, Path], folder: Path) -> None:
    """Number the training images in the order of their paths, as `ImageFolder` would."""
    numbers = np.zeros(len(joined.rows), dtype=np.int64)
    for part, name in (("test", "held_out.csv"), ("train", "train.csv")):
        rows = joined.rows[np.isin(joined.rows, files.load(split, part))]
        numbers[rows] = np.arange(len(rows))
        listed = ((n, *joined.entry(row)[:2]) for n, row in enumerate(rows))
        write_rows(folder / name, ["row", "path", "label"], listed)
    rows_digest = files.file_digest(folder / "train.csv")
    for name, order in orders.items():
        about = {key: files.load_record(order)[key] for key in ("kind", "fold")}
        write_order(
            folder / f"{name}.npz", numbers[read_order(order)], about | {"data": rows_digest}
        )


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
    joined, runs = Joined(listing, data), read_csv(metrics)
    found = effects(runs, better) | floor(runs, read_csv(rounding))
    found["chance_accuracy"] = chance(joined.labels, files.load_all(split))
    rows = [(name, *interval) for name, interval in found.items()]
    write_csv(table, pd.DataFrame(rows, columns=["quantity", "value", "low", "high"]), digits=6)
    export(joined, split, orders, exported)
    write_skipped(exported / "skipped.csv", joined)
