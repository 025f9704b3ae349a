"""A control: all folds have the same last tenth.

If such orders differ less in accuracy than random ones do, the end of an epoch matters.
"""

import numpy as np

from learnorder.orders.kinds import same_start
from learnorder.orders.pool import Pool


def arrange(pool: Pool, fold: int) -> np.ndarray:
    return same_start.arrange(pool, fold)[::-1]
