"""A linear discriminant that can score each of its own examples as if it had not seen it."""

import numpy as np

LEAST_SHRINKAGE = 0.1


class Discriminant:
    """Fitted on the rows whose label is not -1. All classes are equally likely beforehand."""

    def __init__(
        self, vectors: np.ndarray, labels: np.ndarray, classes: int, shrinkage: float | None = None
    ) -> None:
        self.vectors, self.labels = vectors, labels
        known, width = np.flatnonzero(labels >= 0), vectors.shape[1]
        self.sizes = np.bincount(labels[known], minlength=classes)
        means, scatter = np.zeros((classes, width)), np.zeros((width, width))
        for label in np.flatnonzero(self.sizes):
            members = vectors[labels == label].astype(np.float64)
            means[label] = members.mean(0)
            members -= means[label]
            scatter += members.T @ members
        shrinkage = shrinkage or max(LEAST_SHRINKAGE, width / (width + len(known) + 1))
        self.ridge = shrinkage / (1 - shrinkage) * np.trace(scatter) / width + 1e-9
        spread, axes = np.linalg.eigh(scatter)
        self.whiten = axes / np.sqrt(spread.clip(0) + self.ridge)
        self.means = means @ self.whiten

    def fitted_distances(self, points: np.ndarray) -> np.ndarray:
        """Squared distances of whitened points to each class, as it was fitted."""
        return _squared(points, self.means)

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """The same with each example left out, and infinity where a class has no other."""
        points, labels = self.vectors[rows] @ self.whiten, self.labels[rows]
        found = self.fitted_distances(points)
        sizes = np.tile(self.sizes, (len(rows), 1))
        seen = np.flatnonzero(labels >= 0)
        own, size = labels[seen], self.sizes[labels[seen]]
        sizes[seen, own] -= 1
        # Taking an example out moves its class's mean, and changes the scatter by rank one.
        gain, residual = size / (size - 1).clip(1), points[seen] - self.means[own]
        along = (points[seen] * residual).sum(1)[:, None] - residual @ self.means.T
        found[seen, own] *= gain**2
        along[np.arange(len(seen)), own] *= gain
        left = (1 - gain * (residual**2).sum(1)).clip(1e-12)
        found[seen] += (gain / left)[:, None] * along**2
        return _allowing_for(sizes, found)

    def distances_without(self, rows: np.ndarray, group: np.ndarray) -> np.ndarray:
        """The same for rows of one `group`, with all of that group left out."""
        group = group[self.labels[group] >= 0]
        classes, own, counts = np.unique(
            self.labels[group], return_inverse=True, return_counts=True
        )
        residuals = self.vectors[group] @ self.whiten - self.means[classes[own]]
        sums = np.zeros((len(classes), residuals.shape[1]))
        np.add.at(sums, own, residuals)
        sizes, means = self.sizes.copy(), self.means.copy()
        sizes[classes] -= counts
        rest = sizes[classes, None].clip(1)
        means[classes] -= sums / rest
        # The scatter loses `lost.T @ lost`. By Woodbury's identity, that adds a few coordinates.
        lost = np.concatenate([residuals, sums / np.sqrt(rest)])
        if len(lost) > lost.shape[1]:
            lost = np.linalg.qr(lost, mode="r")  # type: ignore[assignment]
        shares, axes = np.linalg.eigh(lost @ lost.T)
        added = lost.T @ (axes / np.sqrt((1 - shares).clip(1e-12)))
        points = self.vectors[rows] @ self.whiten
        return _allowing_for(
            sizes, _squared(points, means) + _squared(points @ added, means @ added)
        )


def _squared(points: np.ndarray, means: np.ndarray) -> np.ndarray:
    return (points**2).sum(1)[:, None] - 2 * points @ means.T + (means**2).sum(1)


def _allowing_for(sizes: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The mean of a small class is itself uncertain, which makes it look farther than it is."""
    return np.where(sizes > 0, distances * sizes / (sizes + 1), np.inf)
