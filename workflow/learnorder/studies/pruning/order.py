"""Remove a share of the training rows by a rule, and pass over the rest in shuffled order."""

import math
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.orders.file import write_order
from learnorder.orders.pruning import Rule, kept


def main(
    split: Path,
    seed: int,
    length: int,
    rule: Rule,
    removed: float,
    output: Path,
    prediction: Path | None = None,
    targets: Path | None = None,
) -> None:
    """Write `length` draws from those of the split's training rows that the rule keeps.

    Args:
        removed: The share of the rows to remove.
        prediction: A score for each of the training rows, if the rule needs them. High is easy.
        targets: The labels of the whole data set, if each class is to lose that share.
    """
    rows = files.load(split, "train")
    scores = files.load(prediction, "score") if prediction else np.zeros(len(rows))
    labels = files.load(targets, "targets")[rows] if targets else np.zeros(len(rows))
    staying = rows[kept(rule, scores, labels, removed, stream(seed, "pruning"))]
    # Shuffle all rows, and only then drop the removed ones. Under one seed, all rules thus see
    # their common rows in the same order.
    passes = range(math.ceil(length / len(staying)))
    order = np.concatenate([stream(seed, "order", n).permutation(rows) for n in passes])
    order = order[np.isin(order, staying)]
    write_order(output, order[:length])
