"""Match the columns of a user's probabilities to their labels.

`scoring.difficulty(probabilities=..., labels=...)` takes an (images, classes) array, which need not
say which column is which class.
"""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from learnorder.errors import UserError

ADVICE = "Give each label as its column's number, or a DataFrame whose columns are the labels."


def classes_of(probabilities: object, labels: object, given: list[Any], width: int) -> list[Any]:
    """Return the label of each of the `width` columns.

    `probabilities` and `labels` are as the user passed them, and `given` is `labels` as a list.
    The columns' names count first, then the labels' categories, then the columns' numbers. Failing
    those, the labels are taken in sorted order, as scikit-learn takes them.
    """
    present = set(given)
    candidates = [_column_names(probabilities, present), _categories(labels), list(range(width))]
    for classes in candidates:
        if len(classes) == width and present <= set(classes):
            return classes

    classes = np.unique(given).tolist()
    if len(classes) != width:
        raise UserError(
            f"`probabilities` has {width:,} columns, and `labels` has {len(classes):,} classes. "
            + ADVICE
        )
    are_numbers = all(str(label).isdecimal() for label in present)
    if are_numbers and classes != sorted(classes, key=int):
        raise UserError(f"The labels sort differently as text and as numbers. {ADVICE}")
    return classes


def _column_names(probabilities: object, labels: set[Hashable]) -> list[Any]:
    """Return a DataFrame's column names. A name such as "3" stands for the label 3."""
    label_of_text = {str(label): label for label in labels}
    names = getattr(probabilities, "columns", [])
    return [label_of_text.get(str(name), name) for name in names]


def _categories(labels: object) -> list[Any]:
    """Return the categories of a categorical pandas column, or none for any other labels."""
    dtype = getattr(labels, "dtype", None)
    return list(getattr(dtype, "categories", []))


def check_order(chances: np.ndarray, columns: np.ndarray) -> None:
    """Warn if the columns seem to be in the wrong order. `columns` has each label's column."""
    width = chances.shape[1]
    confusion = np.zeros((width, width), np.int32)
    np.add.at(confusion, (columns, chances.argmax(1)), 1)
    agreed = confusion.trace()
    # How many rows would agree under the best permutation of the columns.
    best = confusion[linear_sum_assignment(confusion, maximize=True)].sum()
    standard_error = np.sqrt(best + agreed)
    if best - agreed > 3 * standard_error:
        warnings.warn(
            f"The label has the highest probability in {agreed:,} of {len(columns):,} rows, and "
            f"would in {best:,} with the columns in another order. {ADVICE}",
            stacklevel=4,  # The user's call of `difficulty`.
        )
