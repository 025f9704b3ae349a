"""A control: all folds have the same first tenth."""

import numpy as np

from learnorder.data.pool import Pool
from learnorder.streams import stream


def arrange(pool: Pool, fold: int) -> np.ndarray:
    common = stream(0, "common tenth").permutation(len(pool.labels))
    tenth, rest = np.split(common, [len(common) // 10])
    return np.concatenate([tenth, stream(fold, "fold").permutation(rest)])
