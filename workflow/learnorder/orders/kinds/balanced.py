"""Class-balanced batches: every stretch of the epoch has each class in proportion."""

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool


def arrange(pool: Pool, fold: int) -> np.ndarray:
    rng = stream(fold, "balanced")
    return pool.deal(rng.random(len(pool.labels)), rng)
