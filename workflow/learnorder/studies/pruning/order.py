"""Remove a share of the training rows by a rule, and pass over the rest in shuffled order."""

import math
from pathlib import Path
from typing import Literal

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.orders.file import write_order

Rule = Literal["none", "random", "easiest", "hardest", "coverage"]
STRATA = 50


def covering(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Zheng et al.'s selection: equally many from each band of scores, as far as it has them."""
    band = np.digitize(scores, np.linspace(scores.min(), scores.max(), STRATA + 1)[1:-1])
    chosen: list[int] = []
    strata = sorted((np.flatnonzero(band == each) for each in np.unique(band)), key=len)
    for done, members in enumerate(strata):
        chosen += rng.permutation(members)[: (count - len(chosen)) // (len(strata) - done)].tolist()
    return np.array(chosen)


def kept(rule: Rule, scores: np.ndarray, removed: float, rng: np.random.Generator) -> np.ndarray:
    """The positions that stay. A high score is easy, and ties fall at random."""
    count = max(round(len(scores) * (1 - removed)), 1)
    if rule == "coverage":
        return covering(scores, count, rng)
    side = {"easiest": 1, "hardest": -1}.get(rule, 0)
    return np.lexsort((rng.random(len(scores)), side * scores))[:count]


def main(
    split: Path,
    seed: int,
    length: int,
    rule: Rule,
    removed: float,
    output: Path,
    prediction: Path | None = None,
) -> None:
    rows = files.load(split, "train")
    scores = files.load(prediction, "score") if prediction else np.zeros(len(rows))
    staying = rows[kept(rule, scores, removed, stream(seed, "pruning"))]
    # Each pass shuffles all rows, so that the rules of a seed share as much of it as they can.
    passes = range(math.ceil(length / len(staying)))
    order = np.concatenate([stream(seed, "order", n).permutation(rows) for n in passes])
    write_order(output, order[np.isin(order, staying)][:length])
