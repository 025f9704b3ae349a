"""The label's lead over the next best class, under a linear discriminant on frozen features."""

import numpy as np

from learnorder.difficulty.discriminant import Discriminant
from learnorder.difficulty.evidence import Evidence

USES = {"features"}
SHRINKAGE = 0.1


def predict(evidence: Evidence) -> np.ndarray:
    features = evidence.features - evidence.features.mean(0)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-12
    classes, labels = np.unique(evidence.labels, return_inverse=True)
    model = Discriminant(features, labels, len(classes), SHRINKAGE)
    # (examples, classes): squared Mahalanobis distances, with no example left out of the fit.
    distances = model.fitted_distances(features @ model.whiten)
    # Log-likelihoods, under the covariance that the shrunk scatter stands for.
    fits = distances * -len(labels) / (1 - SHRINKAGE) / 2
    rows = np.arange(len(labels))
    label_fit = fits[rows, labels]
    fits[rows, labels] = -np.inf
    return label_fit - fits.max(1)
