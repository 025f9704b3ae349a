"""A curriculum: training draws from a pool that grows from the easiest examples to all.

`CurriculumSampler` and the curriculum studies both use it. The result is one long order for the
whole training, and not one for each epoch.
"""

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
    easiest_first = np.lexsort((rng.random(count), -scores))  # Ties fall at random.
    difficulty_rank = easiest_first.argsort()
    pool = Pool(np.zeros(count) if labels is None else labels)  # Without labels, all are one class.
    # Each class joins easiest first, and the classes take turns in proportion to their sizes.
    joining_order = pool.deal(difficulty_rank, rng)

    passes = []
    drawn = 0
    while drawn < length:
        growth = min(drawn / (growth_share * length), 1)
        share = first_share + (1 - first_share) * growth
        size = max(round(share * count), 1)
        passes.append(rng.permutation(joining_order[:size]))
        drawn += size
    return np.concatenate(passes)[:length]
