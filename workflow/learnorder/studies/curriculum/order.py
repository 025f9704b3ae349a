"""Store the order of one curriculum run: draws from a pool that grows from the easiest rows."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.orders.curriculum import curriculum
from learnorder.orders.file import write_order


def main(
    split: Path,
    targets: Path,
    seed: int,
    length: int,
    first_share: float,
    growth_share: float,
    output: Path,
    prediction: Path | None = None,
    shuffled: bool = False,
) -> None:
    """Write `length` draws from the split's training rows.

    Args:
        targets: The labels of the whole data set, by which the pool keeps its classes balanced.
        first_share: The share of the rows that the pool starts with.
        growth_share: The share of the draws after which it holds all rows.
        prediction: A score for each training row. Without them, the pool grows at random.
        shuffled: Draw each row as often as the curriculum does, but at random times.
    """
    rows = files.load(split, "train")
    labels = files.load(targets, "targets")[rows]
    scores = files.load(prediction, "score") if prediction else np.zeros(len(rows))
    rng = stream(seed, "curriculum")
    order = rows[curriculum(scores, labels, length, first_share, growth_share, rng)]
    if shuffled:
        order = rng.permutation(order)
    write_order(output, order)
