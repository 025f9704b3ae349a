"""Find vectors that lie far closer to each other than to their other neighbours.

The vectors are images' features, and such a pair may be copies. What counts as close differs from
place to place, so each distance is divided by the usual distance around its two images. That ratio
is called its *share*: about 1 for an ordinary neighbour, and near 0 for a copy.

`neighbours` and `distances` are (vectors, ranks): each vector's nearest others, the nearest first,
and its cosine distances to them. `class_sizes` has the size of each vector's class.
"""

import numpy as np

# An image's "usual distance" is its mean distance to the neighbours between these two ranks.
FIRST_USUAL = 8
LAST_USUAL = 24
COPY = 0.27  # Two vectors are copies if their distance is at most this share of the usual one.
DIMENSIONS = 8  # In fewer dimensions, such close pairs occur by chance, so the limit is lowered.


class Surroundings:
    """Measures the distances to an image's neighbours relative to its usual distance."""

    def __init__(self, neighbours: np.ndarray, class_sizes: np.ndarray) -> None:
        # Each image has a window of ranks of its own: `first` up to, but without, `last`. It runs
        # from a quarter to half of its class's size, and at most from FIRST_USUAL to LAST_USUAL.
        # With higher ranks, a small class's usual distance would be that to other classes, and the
        # whole class would pass for copies of one image.
        self.last = np.minimum((class_sizes // 2).clip(3, LAST_USUAL), neighbours.shape[1])
        self.first = np.minimum((class_sizes // 4).clip(1, FIRST_USUAL), self.last - 1)
        self.neighbours = neighbours

    def shares(self, distances: np.ndarray) -> np.ndarray:
        """Return each distance divided by the mean of its two images' usual distances."""
        ranks = np.arange(distances.shape[1])
        counted = (ranks >= self.first[:, None]) & (ranks < self.last[:, None])
        usual = distances.mean(1, where=counted)
        # An image with many copies has a tiny usual distance, so set a floor.
        usual = usual.clip(np.median(usual) / 4)
        at_both_ends = (usual[:, None] + usual[self.neighbours]) / 2
        return (distances + 1e-6) / (at_both_ends + 1e-6)

    def dimensions(self, distances: np.ndarray) -> float:
        """Estimate the number of dimensions in which the vectors vary.

        In d dimensions, the k-th cosine distance grows as k to the power 2 / d. That power is
        measured between the two ends of each window, where k is `first` + 1 and `last`.
        """
        rows = np.arange(len(distances))
        near = distances[rows, self.first] + 1e-9
        far = distances[rows, self.last - 1] + 1e-9
        growth = np.log(far / near) / np.log(self.last / (self.first + 1)).clip(1e-9)
        return 2 / max(float(np.median(growth)), 1e-9)


def close_pairs(
    neighbours: np.ndarray, distances: np.ndarray, labelled: np.ndarray
) -> dict[tuple[int, int], float]:
    """Return the pairs that count as copies by their vectors alone, each with 1 minus its share.

    Each row of `labelled` has the number of a vector, and one of the labels that it was given.
    """
    vectors, labels = labelled.T
    class_sizes = np.zeros(len(neighbours), np.int64)
    # A vector with several labels takes the size of its largest class.
    np.maximum.at(class_sizes, vectors, np.bincount(labels)[labels])
    around = Surroundings(neighbours, class_sizes)
    shares = around.shares(distances)
    # In d dimensions, a pair falls below a limit by chance at a rate of about limit ** (d / 2).
    # So this power keeps that rate where it is at DIMENSIONS.
    limit = COPY ** max(DIMENSIONS / around.dimensions(distances), 1)
    rows, ranks = np.nonzero(shares <= limit)
    pairs = {}
    for row, rank in zip(rows.tolist(), ranks.tolist(), strict=True):
        first, second = sorted([row, int(neighbours[row, rank])])
        pairs[first, second] = 1 - shares[row, rank]
    return pairs
