"""The order of one curriculum run."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError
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
    run: Path | None = None,
    dataset: str | None = None,
    published: Path | None = None,
    hard_first: bool = False,
    shuffled: bool = False,
) -> None:
    """Rank by a predictor, by a cscore run's prediction for `dataset`, by scores, or at random.

    If `shuffled`, each example comes as often as in the curriculum, but at random times.
    """
    rows = files.load(split, "train")
    if prediction:
        scores = files.load(prediction, "score")
    elif run:
        if files.load_record(run)["diverged"]:
            raise UserError(f"{run.parent.name} diverged, so it gives no curriculum.")
        scores = files.load(run, f"final/{dataset}/score")[rows]
    elif published:
        scores = files.load(published, "targets")[rows]
    else:
        scores = np.zeros(len(rows))
    labels, rng = files.load(targets, "targets")[rows], stream(seed, "curriculum")
    ranking = -scores if hard_first else scores
    order = rows[curriculum(ranking, labels, length, first_share, growth_share, rng)]
    write_order(output, rng.permutation(order) if shuffled else order)
