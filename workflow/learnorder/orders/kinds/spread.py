"""Balanced, and each class's successive examples also look unlike each other.

A class is sorted along its main direction in pixel space and visited in steps of the golden
ratio, so any stretch of the epoch covers it evenly.
"""

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool

USES_PIXELS = True


def arrange(pool: Pool, fold: int) -> np.ndarray:
    rng, pixels = stream(fold, "spread"), pool.centred_pixels()
    priority = np.empty(len(pixels))
    for members in pool.classes():
        own = pixels[members] - pixels[members].mean(0)
        direction = np.linalg.eigh(own.T @ own).eigenvectors[:, -1]
        along = members[np.argsort(own @ (direction * np.sign(direction.sum())), kind="stable")]
        visits = (rng.random() + np.arange(len(members)) * (5**0.5 - 1) / 2) % 1
        priority[along] = np.argsort(visits)
    return pool.deal(priority, rng)
