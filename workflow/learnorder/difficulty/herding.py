"""Rank each class's images, so that the first k represent the class well, for any k.

Pruning keeps the first of each class, in `curate keep=` and in the pruning study. Images whose
label has little support from the other images come last, as it may be wrong.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch

from learnorder.core.streams import stream
from learnorder.difficulty.lead import DOUBTED
from learnorder.difficulty.support import among
from learnorder.orders.pool import Pool

PART = 2048  # The most images herded at once: the cost is quadratic. A larger class is split.


def herded(vectors: np.ndarray) -> np.ndarray:
    """Return the positions in the order in which Welling's herding picks them.

    Each pick brings the mean of the picks as close as it can to the mean of all vectors.
    """
    centred = vectors - vectors.mean(0)
    products = centred @ centred.T
    # The sum of the centred picks should stay short. A vector's cost is half of what it would add
    # to that sum's squared length.
    costs = products.diagonal() / 2
    picks = []
    for _ in vectors:
        pick = costs.argmin()
        picks.append(pick)
        costs += products[pick]
        costs[pick] = np.inf
    return np.array(picks)


def priority(
    rows: np.ndarray,
    features: np.ndarray,
    labels: np.ndarray,
    device: torch.device,
    groups: np.ndarray,
    confirmed: Sequence[int] = (),
) -> np.ndarray:
    """Return a priority for each of `rows`, judged among them alone. Pruning drops the lowest.

    Rows with a doubted label get a priority below 0, unless the user has `confirmed` them. The
    others of each class are herded, and get one from 1 down to 0. `features`, `labels` and `groups`
    cover the whole data set, and `rows` and `confirmed` are row numbers in it.
    """
    support = among(rows, features, labels, device, groups)["support"]
    support[np.isin(rows, confirmed)] = 1
    priorities = support - 1
    centre = features[rows].mean(0, dtype=np.float64)
    for members in Pool(labels[rows]).classes():  # Each class's positions in `rows`.
        trusted = stream(0, "herding").permutation(members[support[members] >= DOUBTED])
        part_count = math.ceil(len(trusted) / PART)
        for start in range(part_count):
            part = trusted[start::part_count]
            vectors = features[rows[part]] - centre
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
            priorities[part[herded(vectors)]] = 1 - np.arange(len(part)) / len(part)
    return priorities
