"""A control: all folds have the same last tenth."""

import numpy as np

from learnorder.data.pool import Pool
from learnorder.orders import same_start


def arrange(pool: Pool, fold: int) -> np.ndarray:
    return same_start.arrange(pool, fold)[::-1]
