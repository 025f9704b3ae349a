"""Balanced, and drifting from examples that resemble their class's mean to the odd ones."""

import numpy as np

from learnorder.orders.kinds import typical_last
from learnorder.orders.pool import Pool

USES_PIXELS = True


def arrange(pool: Pool, fold: int) -> np.ndarray:
    return typical_last.arrange(pool, fold)[::-1]
