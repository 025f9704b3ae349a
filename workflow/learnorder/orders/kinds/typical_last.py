"""Balanced, and drifting from each class's odd examples to those that resemble its mean."""

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool

USES_PIXELS = True


def arrange(pool: Pool, fold: int) -> np.ndarray:
    """Return the pool's positions in this order. `fold` is the random seed."""
    rng = stream(fold, "typical")
    pixels = pool.centred_pixels()
    typicality = np.empty(len(pixels))
    for members in pool.classes():
        class_pixels = pixels[members]
        # The cosine with the class's mean, but for the mean's length, which changes no rank.
        cosine = class_pixels @ class_pixels.mean(0) / (np.linalg.norm(class_pixels, axis=1) + 1e-9)
        rank = cosine.argsort().argsort()
        typicality[members] = rank / len(members)
    # Noise as large as the ranks makes this a drift and not a sort, and makes the folds differ.
    # `deal` spreads each class evenly over the epoch, with its low values first.
    return pool.deal(typicality + rng.random(len(pixels)), rng)
