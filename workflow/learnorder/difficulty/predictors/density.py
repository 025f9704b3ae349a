"""How close an example lies to its nearest neighbours. It needs no label and no C-score."""

import numpy as np

from learnorder.difficulty.evidence import Evidence

USES = {"features", "neighbours"}
NEEDS_LABELS = False


def predict(evidence: Evidence, k: int) -> np.ndarray:
    vectors = evidence.features - evidence.features.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    nearest = evidence.neighbours[:, :k]  # (examples, k): their positions, nearest first.
    cosines = [np.einsum("ij,ij->i", vectors, vectors[column]) for column in nearest.T]
    return np.mean(cosines, axis=0)
