"""Which column of a user's probabilities belongs to which label."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from learnorder.errors import UserError

ADVICE = "Give each label as its column's number, or a DataFrame whose columns are the labels."


def classes_of(probabilities: Any, labels: Any, given: list[Any], width: int) -> list[Any]:
    """The label of each column. `given` is `labels` as a list."""
    present, by_text = set(given), {str(label): label for label in set(given)}
    named = [by_text.get(str(name), name) for name in getattr(probabilities, "columns", [])]
    categories = list(getattr(getattr(labels, "dtype", None), "categories", []))
    for classes in (named, categories, list(range(width))):
        if len(classes) == width and present <= set(classes):
            return classes
    classes = np.unique(given).tolist()
    if len(classes) != width:
        raise UserError(
            f"`probabilities` has {width:,} columns, and `labels` has {len(classes):,} classes. "
            + ADVICE
        )
    if all(map(str.isdecimal, by_text)) and classes != sorted(classes, key=int):
        raise UserError(f"The labels sort differently as text and as numbers. {ADVICE}")
    return classes


def check_order(chances: np.ndarray, columns: np.ndarray) -> None:
    """Warn if another pairing of labels and columns fits far better."""
    counts = np.zeros((chances.shape[1],) * 2, np.int32)
    np.add.at(counts, (columns, chances.argmax(1)), 1)
    agreed, best = counts.trace(), counts[linear_sum_assignment(counts, maximize=True)].sum()
    if best - agreed > 3 * np.sqrt(best + agreed):
        warnings.warn(
            f"The label has the highest probability in {agreed:,} of {len(columns):,} rows, and "
            f"would in {best:,} with the columns in another order. {ADVICE}",
            stacklevel=4,
        )
