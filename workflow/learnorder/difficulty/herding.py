"""Rank each class's images, so that however many of the first are kept, they stand for it well."""

from collections.abc import Sequence

import numpy as np
import torch

from learnorder.core.streams import stream
from learnorder.difficulty.lead import DOUBTED
from learnorder.difficulty.support import among
from learnorder.orders.pool import Pool

PART = 2048  # Time and memory grow with the square of this. A larger class is ranked in parts.


def herded(vectors: np.ndarray) -> np.ndarray:
    """Welling's herding: each pick brings the mean of the picks closest to the mean of all."""
    centred = vectors - vectors.mean(0)
    products, picks = centred @ centred.T, []
    costs = products.diagonal() / 2
    for _ in vectors:
        picks.append(pick := costs.argmin())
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
    """Of `rows`, as if no other existed. The highest stay longest, and doubted labels go first."""
    support = among(rows, features, labels, device, groups)["support"]
    support[np.isin(rows, confirmed)] = 1
    scores, centre = support - 1, features[rows].mean(0, dtype=np.float64)
    for members in Pool(labels[rows]).classes():
        trusted = stream(0, "herding").permutation(members[support[members] >= DOUBTED])
        parts = -(-len(trusted) // PART)
        for part in (trusted[start::parts] for start in range(parts)):
            vectors = features[rows[part]] - centre
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
            scores[part[herded(vectors)]] = 1 - np.arange(len(part)) / len(part)
    return scores
