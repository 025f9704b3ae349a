"""Balanced, and each class's successive examples also look unlike each other.

A class is sorted along its main direction in pixel space and visited in steps of the golden
ratio, so any stretch of the epoch covers it evenly.
"""

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool

USES_PIXELS = True


def arrange(pool: Pool, fold: int) -> np.ndarray:
    """Return the pool's positions in this order. `fold` is the random seed."""
    rng = stream(fold, "spread")
    pixels = pool.centred_pixels()
    priority = np.empty(len(pixels))
    for members in pool.classes():
        along = members[_along_main_direction(pixels[members])]
        golden_steps = np.arange(len(members)) * (5**0.5 - 1) / 2
        places = (rng.random() + golden_steps) % 1
        # The class's visit t goes to `places[t]`, from 0 to 1 along the direction. So the k-th
        # example along it comes at the visit with the k-th smallest place.
        priority[along] = np.argsort(places)
    # Spread each class evenly over the epoch, with its low priorities first.
    return pool.deal(priority, rng)


def _along_main_direction(pixels: np.ndarray) -> np.ndarray:
    """Return the positions of these images, sorted by their first principal component."""
    centred = pixels - pixels.mean(0)
    direction = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]
    direction = direction * np.sign(direction.sum())  # Libraries differ in the sign that they give.
    return np.argsort(centred @ direction, kind="stable")
