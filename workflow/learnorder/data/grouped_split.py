"""The cscore paper's split, for data in which each group (such as copies) must stay together.

A user's images are split so, since a copy on both sides would inflate the test score. `groups` has
a number for each row, which the rows of one group share. A study that tunes something trains on
`fit`, and chooses by `validation`.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError

VALIDATION_SHARE = 0.1  # Of the training rows.


def split(groups: np.ndarray, test_share: float, seed: int) -> files.Arrays:
    """Return the rows of `train` and `test`, with `train` divided into `fit` and `validation`."""
    rng = stream(seed, "grouped split")
    shuffled = rng.permutation(len(groups))
    test, train = _take_groups(shuffled, groups, test_share, rng)
    validation, fit = _take_groups(train, groups, VALIDATION_SHARE, rng)
    return {"train": train, "test": test, "fit": fit, "validation": validation}


def _take_groups(
    rows: np.ndarray, groups: np.ndarray, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return about `share` of the rows, in whole groups, and the other rows.

    The groups are tried in a random order. Each is taken if that brings the count nearer the share.
    If 10 rows are lacking, a group of 19 is taken, which overshoots by 9, and one of 20 is not.
    """
    names, sizes = np.unique(groups[rows], return_counts=True)
    if len(names) < 2:
        raise UserError(
            "Copies and groups join so many images that they cannot be split into training, "
            "validation and test rows. Give finer groups, or set group_near_copies=false."
        )
    lacking = share * len(rows)
    chosen: list[int] = []
    for position in rng.permutation(len(names)):
        brings_nearer = sizes[position] < 2 * lacking
        leaves_a_group = len(chosen) < len(names) - 1
        if brings_nearer and leaves_a_group:
            chosen.append(position)
            lacking -= sizes[position]
    if not chosen:  # Every group is far larger than the share.
        chosen = [int(sizes.argmin())]
    is_taken = np.isin(groups[rows], names[chosen])
    return rows[is_taken], rows[~is_taken]


def main(data: Path, test_share: float, seed: int, output: Path) -> None:
    files.save(output, split(files.load(data, "groups"), test_share, seed))
