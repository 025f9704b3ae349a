"""A control: all folds have the same last tenth."""

import numpy as np

from learnorder.orders.kinds import same_start
from learnorder.orders.pool import Pool


def arrange(pool: Pool, fold: int) -> np.ndarray:
    return same_start.arrange(pool, fold)[::-1]
