"""A linear discriminant that can score each of its own examples as if it had not seen it.

An example's *residual* is its vector less the mean of its class. The *scatter* is the sum of the
residuals' outer products: one covariance for all classes, not divided by the count. It is shrunk
towards a sphere. In *whitened* coordinates, `vectors @ whiten`, that scatter is the identity, so an
example's squared distance to a class's mean says how badly it fits. Leaving examples out changes
the scatter by a low rank, so nothing has to be fitted again.
"""

import numpy as np

LEAST_SHRINKAGE = 0.1
TINY = 1e-12


class Discriminant:
    """Fitted on the rows whose label is not -1. The prior over the classes is uniform."""

    def __init__(
        self, vectors: np.ndarray, labels: np.ndarray, classes: int, shrinkage: float | None = None
    ) -> None:
        """By default, `shrinkage` is chosen from the numbers of examples and of features."""
        self.vectors = vectors
        self.labels = labels
        known = np.flatnonzero(labels >= 0)
        width = vectors.shape[1]
        self.sizes = np.bincount(labels[known], minlength=classes)

        means = np.zeros((classes, width))
        scatter = np.zeros((width, width))
        for label in np.flatnonzero(self.sizes):
            members = vectors[labels == label].astype(np.float64)
            means[label] = members.mean(0)
            members -= means[label]
            scatter += members.T @ members

        shrinkage = shrinkage or max(LEAST_SHRINKAGE, width / (width + len(known) + 1))
        # Up to a factor, adding this to the diagonal mixes in the share `shrinkage` of a sphere.
        self.ridge = shrinkage / (1 - shrinkage) * np.trace(scatter) / width + 1e-9
        spread, axes = np.linalg.eigh(scatter)
        self.whiten = axes / np.sqrt(spread.clip(0) + self.ridge)
        self.means = means @ self.whiten

    def fitted_distances(self, points: np.ndarray) -> np.ndarray:
        """Return the squared distance of each whitened point to each class, leaving nothing out."""
        return _squared_distances(points, self.means)

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's squared distance to each class, with that row left out of the fit.

        The distance is infinite where a class has no other example.
        """
        points = self.vectors[rows] @ self.whiten
        labels = self.labels[rows]
        distances = self.fitted_distances(points)

        fitted = np.flatnonzero(labels >= 0)  # The other rows were never in the fit.
        own_class = labels[fitted]
        class_size = self.sizes[own_class]
        sizes = np.tile(self.sizes, (len(rows), 1))
        sizes[fitted, own_class] -= 1

        # Without the example, its class's mean moves away from it by this factor.
        stretch = class_size / (class_size - 1).clip(1)
        distances[fitted, own_class] *= stretch**2

        # The scatter shrinks along the example's residual. Sherman and Morrison's formula says
        # how much that lengthens the part of each distance which points the same way.
        residual = points[fitted] - self.means[own_class]
        along = (points[fitted] * residual).sum(1)[:, None] - residual @ self.means.T
        along[np.arange(len(fitted)), own_class] *= stretch
        scatter_left = (1 - stretch * (residual**2).sum(1)).clip(TINY)
        distances[fitted] += (stretch / scatter_left)[:, None] * along**2
        return _corrected_for_size(distances, sizes)

    def distances_without(self, rows: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Like `distances`, but with all the rows in `group` left out. `rows` are some of them."""
        group = group[self.labels[group] >= 0]
        classes, own_class, counts = np.unique(
            self.labels[group], return_inverse=True, return_counts=True
        )
        residuals = self.vectors[group] @ self.whiten - self.means[classes[own_class]]
        residual_sums = np.zeros((len(classes), residuals.shape[1]))
        np.add.at(residual_sums, own_class, residuals)

        sizes = self.sizes.copy()
        sizes[classes] -= counts
        remaining = sizes[classes, None].clip(1)
        means = self.means.copy()
        means[classes] -= residual_sums / remaining

        # The scatter loses `lost.T @ lost`. By Woodbury's identity, that adds a few coordinates.
        lost = np.concatenate([residuals, residual_sums / np.sqrt(remaining)])
        if len(lost) > lost.shape[1]:  # A square matrix with the same product is cheaper.
            lost = np.linalg.qr(lost, mode="r")  # type: ignore[assignment]
        shares, axes = np.linalg.eigh(lost @ lost.T)
        added = lost.T @ (axes / np.sqrt((1 - shares).clip(TINY)))

        points = self.vectors[rows] @ self.whiten
        distances = _squared_distances(points, means)
        distances += _squared_distances(points @ added, means @ added)
        return _corrected_for_size(distances, sizes)


def _squared_distances(points: np.ndarray, means: np.ndarray) -> np.ndarray:
    return (points**2).sum(1)[:, None] - 2 * points @ means.T + (means**2).sum(1)


def _corrected_for_size(distances: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Shorten the distances to small classes, whose uncertain means make them look too far."""
    return np.where(sizes > 0, distances * sizes / (sizes + 1), np.inf)
