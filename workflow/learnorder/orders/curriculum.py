"""A curriculum: training draws from a pool that grows from the easiest examples to all."""

import numpy as np

from learnorder.orders.pool import Pool


def curriculum(
    scores: np.ndarray,
    labels: np.ndarray | None,
    length: int,
    first_share: float,
    growth_share: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return `length` positions, high scores first. With `labels`, the pool is class-balanced.

    Each pass shuffles the pool as it then stands. The pool grows linearly from `first_share` of
    the examples, and is whole after `growth_share` of the length.
    """
    count = len(scores)
    difficulty = np.lexsort((rng.random(count), -scores)).argsort()  # Ties fall at random.
    ranked = Pool(np.zeros(count) if labels is None else labels).deal(difficulty, rng)
    passes, drawn = [], 0
    while drawn < length:
        share = first_share + (1 - first_share) * min(drawn / (growth_share * length), 1)
        passes.append(rng.permutation(ranked[: max(round(share * count), 1)]))
        drawn += len(passes[-1])
    return np.concatenate(passes)[:length]
