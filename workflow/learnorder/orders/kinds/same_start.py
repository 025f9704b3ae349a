"""A control: all folds have the same first tenth.

If such orders differ less in accuracy than random ones do, the start of an epoch matters.
"""

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool


def arrange(pool: Pool, fold: int) -> np.ndarray:
    common = stream(0, "common tenth").permutation(len(pool.labels))
    tenth, rest = np.split(common, [len(common) // 10])
    return np.concatenate([tenth, stream(fold, "fold").permutation(rest)])
