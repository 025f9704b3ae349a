"""A fold of the ordering paper: a random permutation."""

import numpy as np

from learnorder.data.pool import Pool
from learnorder.streams import stream


def arrange(pool: Pool, fold: int) -> np.ndarray:
    return stream(fold, "fold").permutation(len(pool.labels))
