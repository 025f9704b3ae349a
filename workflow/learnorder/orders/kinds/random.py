"""A fold of the ordering paper: a random permutation."""

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool


def arrange(pool: Pool, fold: int) -> np.ndarray:
    return stream(fold, "fold").permutation(len(pool.labels))
