"""Which rows stay, when a share of each class is removed by its scores.

The pruning study compares these rules. `curate` and `evaluate` also use them, on a user's images.
"""

from typing import Literal

import numpy as np

from learnorder.orders.pool import Pool

Rule = Literal["none", "random", "easiest", "hardest", "coverage", "window"]
STRATA = 50  # How many bands of equal width `coverage` cuts a class's range of scores into.


def kept(
    rule: Rule, scores: np.ndarray, labels: np.ndarray, removed: float, rng: np.random.Generator
) -> np.ndarray:
    """Return the positions that stay when `rule` removes this share of each class.

    A high score is easy, and ties fall at random. `easiest` and `hardest` remove those rows,
    `window` removes both ends, and `coverage` spreads the rows that stay over all scores.
    `random` and `none` ignore the scores.
    """
    staying = []
    for members in Pool(labels).classes():
        count = max(round(len(members) * (1 - removed)), 1)
        staying.append(members[_chosen(rule, scores[members], count, rng)])
    return np.concatenate(staying)


def _chosen(rule: Rule, scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return `count` positions of one class."""
    if rule == "coverage":
        return _covering(scores, count, rng)
    tie_breaks = rng.random(len(scores))
    # `lexsort` sorts by its last key. "easiest" removes the high scores, and so returns the low.
    if rule == "easiest":
        return np.lexsort((tie_breaks, scores))[:count]
    if rule == "hardest":
        return np.lexsort((tie_breaks, -scores))[:count]
    if rule == "window":
        start = (len(scores) - count) // 2
        return np.lexsort((tie_breaks, scores))[start : start + count]
    return np.argsort(tie_breaks, kind="stable")[:count]


def _covering(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Take equally many rows from each band of scores, or all of a small band (Zheng et al.)."""
    inner_edges = np.linspace(scores.min(), scores.max(), STRATA + 1)[1:-1]
    band = np.digitize(scores, inner_edges)
    bands = [np.flatnonzero(band == number) for number in np.unique(band)]
    chosen: list[int] = []
    # The smallest bands come first, so that the larger ones can make up for them.
    for done, members in enumerate(sorted(bands, key=len)):
        quota = (count - len(chosen)) // (len(bands) - done)
        chosen += rng.permutation(members)[:quota].tolist()
    return np.array(chosen)
