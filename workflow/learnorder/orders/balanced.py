"""Class-balanced batches: every stretch of the epoch has each class in proportion."""

import numpy as np

from learnorder.data.pool import Pool
from learnorder.streams import stream


def arrange(pool: Pool, fold: int) -> np.ndarray:
    rng = stream(fold, "balanced")
    return pool.deal(rng.random(len(pool.labels)), rng)
