"""A user's training rows as a data set of their own, and the held-out rows as another.

If the input has a `val` or `test` split, `difficulty` trains its networks on the first part, and
has them predict the second. Each part's array `rows` leads back to the rows of the whole input.

No held-out label affects the training set: not its classes, their numbers or the order of its rows.
"""

from pathlib import Path
from typing import Literal

import numpy as np

from learnorder.core import files
from learnorder.data.images import Images
from learnorder.errors import UserError
from learnorder.features.groups import groups_of

HELD_OUT = "val", "test"


def held_out_rows(data: Path) -> np.ndarray:
    """Return the mask of the rows that belong to `val` or `test`."""
    return np.isin(files.load(data, "splits"), HELD_OUT)


def renumbered(values: np.ndarray, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct `values` by their first appearance in `values[first]`.

    Return each row's new number, and the value that each number stands for. A value that none of
    those rows has gets -1. For the values [5, 2, 5, 7] and the first three rows, the results are
    [0, 1, 0, -1] and [5, 2].
    """
    distinct = np.array(list(dict.fromkeys(values[first])))
    numbers = np.full(values.max() + 1, -1)
    numbers[distinct] = np.arange(len(distinct))
    return numbers[values], distinct


def main(
    data: Path, part: Literal["train", "held_out"], output: Path, copies: Path | None = None
) -> None:
    """Store one part of a user's prepared images as a data set.

    Classes and groups are numbered by the training rows. A held-out row whose group has no training
    row gets the group -1, and one whose class has none is not `known`.
    """
    is_held_out = held_out_rows(data)
    rows = np.flatnonzero(is_held_out if part == "held_out" else ~is_held_out)
    if not len(rows):
        raise UserError("No image of val or test can be read. Mend or remove those files.")
    labels, classes = renumbered(files.load(data, "labels"), ~is_held_out)
    groups, _ = renumbered(groups_of(data, copies), ~is_held_out)

    all_pixels = files.load(data, "images")
    pixels = files.empty((len(rows), *all_pixels.shape[1:]), all_pixels.dtype, data.parent)
    all_pixels.take(rows, axis=0, out=pixels, mode="clip")  # Any other mode makes a second copy.
    images = Images(pixels, labels[rows].clip(0))  # 0 stands in for a class that is not `known`.
    arrays = {
        "images": images.pixels,
        "labels": images.labels,
        "groups": groups[rows],
        "rows": rows,
        "known": labels[rows] >= 0,
    }
    record = {"classes": max(len(classes), 2), "fingerprint": images.fingerprint()}
    files.save(output, arrays, record)
