"""The label's lead over the next best class, under a linear discriminant on frozen features."""

import numpy as np

from learnorder.extensions.evidence import Evidence

USES = {"features"}
OPTIONS = ("space",)
SHRINKAGE = 0.1


def predict(evidence: Evidence) -> np.ndarray:
    features = evidence.features - evidence.features.mean(0)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-12
    classes, labels = np.unique(evidence.labels, return_inverse=True)
    means = np.array([features[labels == label].mean(0) for label in range(len(classes))])
    residuals = features - means[labels]
    spread = residuals.T @ residuals / len(features)
    spread = (1 - SHRINKAGE) * spread + SHRINKAGE * spread.diagonal().mean() * np.eye(len(spread))
    weights = np.linalg.solve(spread, means.T).astype(np.float32)
    fits = features @ weights - (means * weights.T).sum(1) / 2
    own = fits[np.arange(len(labels)), labels]
    fits[np.arange(len(labels)), labels] = -np.inf
    return own - fits.max(1)
