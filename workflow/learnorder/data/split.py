"""The cscore paper's split, with a validation part cut from its training rows.

A split is a file with an array of row numbers for each part. A study that tunes something trains on
`fit`, and chooses by `validation`, so that `test` stays unseen.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.errors import UserError


def split(count: int, test_share: float, seed: int) -> files.Arrays:
    """Return the rows of `train` and `test`. `train` is divided 9:1 into `fit` and `validation`.

    The paper's authors used the legacy `RandomState`, whose output NumPy keeps fixed.
    """
    shuffled = np.random.RandomState(seed).permutation(count)
    test, train = np.split(shuffled, [round(count * test_share)])
    validation, fit = np.split(train, [round(len(train) / 10)])
    return {"train": train, "test": test, "fit": fit, "validation": validation}


def main(
    data: Path, test_share: float, seed: int, output: Path, train_rows: int | None = None
) -> None:
    """Store the split. `train_rows`, if given, sets the size of `train` and overrides the share."""
    count = len(files.load(data, "labels"))
    if train_rows and train_rows > count:
        raise UserError(f"rows is {train_rows:,}, but the data set has only {count:,} images.")
    if train_rows:
        test_share = 1 - train_rows / count
    files.save(output, split(count, test_share, seed))
