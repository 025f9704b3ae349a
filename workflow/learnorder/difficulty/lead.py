"""From the probability of each class to the support for a label."""

import numpy as np

DOUBTED = 0.2  # Below this support, a label gets a suggestion.


def lead(chances: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each label's lead over the best other class, scaled to run from 0 to 1, and that class."""
    own = np.arange(chances.shape[1]) == labels[:, None]
    others = np.where(own, -1, chances)
    return ((1 + chances[own] - others.max(1)) / 2).clip(0, 1), others.argmax(1)
