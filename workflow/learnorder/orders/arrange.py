"""Arrange the training rows, and save the order."""

from pathlib import Path

import numpy as np

from learnorder.core import files, plugins
from learnorder.orders.file import write_order
from learnorder.orders.pool import Pool


def main(
    kind: str,
    fold: int,
    data: Path,
    output: Path,
    split: Path | None = None,
    part: str = "train",
    pixels: Path | None = None,
) -> None:
    labels = files.load(data, "labels")
    rows = np.sort(files.load(split, part)) if split else np.arange(len(labels))
    pool = Pool(labels[rows], files.load(pixels, "features")[rows] if pixels else None)
    positions = plugins.load("orders", kind).arrange(pool, fold)
    if not np.array_equal(np.sort(positions), np.arange(len(rows))):
        raise ValueError(f"orders/{kind}.py did not return a permutation.")
    about = {"kind": kind, "fold": fold, "data": files.load_record(data)["fingerprint"]}
    write_order(output, rows[positions], about)
