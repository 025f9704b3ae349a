"""Class-balanced batches: every stretch of the epoch has each class in proportion."""

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool


def arrange(pool: Pool, fold: int) -> np.ndarray:
    """Shuffle each class, and spread it evenly over the epoch. `fold` is the random seed."""
    rng = stream(fold, "balanced")
    return pool.deal(rng.random(len(pool.labels)), rng)
