"""Two classifiers that judge an image without seeing it, or the rest of its group.

They are its nearest neighbours, and a linear discriminant. `support.label_support` uses their
blended probabilities to find wrong labels. A *voter* is an image whose label the classifiers use.
`factor` is the inverse temperature that turns the discriminant's distances into probabilities.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from learnorder.core.streams import stream
from learnorder.difficulty.discriminant import Discriminant
from learnorder.difficulty.lead import lead

HALF_WEIGHT_RANK = 5  # The neighbour of this rank counts half as much as the nearest.
DISCRIMINANT_SHARE = 0.7
STREAM = "judge"  # Stored scores depend on this name.
CALIBRATION_ROWS = 4096
BLOCK = 2048
CELLS = 2**19  # The most rows x classes in a block, so that it stays in the cache.


def _members(groups: np.ndarray) -> list[np.ndarray]:
    """Return the positions of the members of group 0, of group 1, and so on."""
    ends = np.bincount(groups).cumsum()
    return np.split(np.argsort(groups, kind="stable"), ends[:-1])


class Voters:
    """Blends the two classifiers' votes. Each array has a row for each image.

    Args:
        neighbours: The nearest images in other groups, nearest first. -1 pads a short row.
        groups: The number of the image's group.
        labels: Its class, or -1 if it does not vote.
    """

    def __init__(
        self,
        vectors: np.ndarray,
        neighbours: np.ndarray,
        groups: np.ndarray,
        labels: np.ndarray,
        classes: int,
    ) -> None:
        self.neighbours = neighbours
        self.labels = labels
        self.classes = classes
        self.groups = groups
        self.members = _members(groups)
        self.discriminant = Discriminant(vectors, labels, classes)

    def _without_own_group(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's distance and its number of voters, without the row's own group."""
        distances = self.discriminant.distances(rows)
        is_own_class = self.labels[rows, None] == np.arange(self.classes)
        others = self.discriminant.sizes - is_own_class
        present, places = np.unique(self.groups[rows], return_inverse=True)
        for group, here in zip(present, _members(places), strict=True):
            members = self.members[group]
            if len(members) > 1:  # Otherwise the group is the row itself, which is already out.
                distances[here] = self.discriminant.distances_without(rows[here], members)
                # The group's voters in each class. The shift by 1 drops those with the label -1.
                inside = np.bincount(self.labels[members] + 1, minlength=self.classes + 1)[1:]
                others[here] = self.discriminant.sizes - inside
        return distances, others

    def calibrate(self, labels: np.ndarray) -> float:
        """Return the inverse temperature at which the discriminant best predicts `labels`."""
        rows = stream(0, STREAM).permutation(np.flatnonzero(labels >= 0))
        rows = rows[: min(CALIBRATION_ROWS, 2**24 // self.classes)]  # It bounds rows x classes.
        if not len(rows):
            return 1.0
        distances, _ = self._without_own_group(rows)
        # The distance is infinite if the row's class has no voter outside its group.
        usable = np.isfinite(distances[np.arange(len(rows)), labels[rows]])
        if not usable.any():
            return 1.0
        distances = distances[usable]
        truth = labels[rows[usable]]
        unit = np.median(distances.min(1)) + 1e-12

        def log_loss(log_factor: float) -> float:
            chances = softmax(-np.exp(log_factor) / unit * distances, axis=1)
            # The small constant bounds the loss of a wrong label.
            return -np.log(chances[np.arange(len(truth)), truth] + 0.01 / self.classes).mean()

        best = minimize_scalar(log_loss, bounds=(0, 7), method="bounded")
        return np.exp(best.x) / unit

    def _votes(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Each class's share of the votes that a class of its size could have had.

        `others` is (rows, classes), and counts the voters outside the row's group. A class with
        three can at best have the three nearest neighbours, and gets 1 if it does.
        """
        labels = np.where(self.neighbours[rows] < 0, -1, self.labels[self.neighbours[rows]])
        weights = 1 / (HALF_WEIGHT_RANK + np.arange(labels.shape[1]))
        votes = np.zeros((len(rows), self.classes + 1))  # The last column takes the label -1.
        np.add.at(votes, (np.arange(len(rows))[:, None], labels), weights)
        possible = weights.cumsum()[others.clip(1, len(weights)) - 1]
        return votes[:, :-1] / possible

    def chances(self, rows: np.ndarray, factor: float) -> np.ndarray:
        """The probability of each class, for each of the images `rows`."""
        distances, others = self._without_own_group(rows)
        fits = softmax(-factor * distances.clip(max=1e30), axis=1) * np.isfinite(distances)
        votes = self._votes(rows, others)
        votes /= votes.sum(1, keepdims=True).clip(1e-12)
        # If all of a row's neighbours were in its own group, the discriminant decides alone.
        votes = np.where(self.neighbours[rows, :1] < 0, fits, votes)
        return DISCRIMINANT_SHARE * fits + (1 - DISCRIMINANT_SHARE) * votes

    def leads(
        self, images: np.ndarray, labels: np.ndarray, factor: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The support for each of `labels` on its image, and the best other class."""
        support = np.empty(len(labels))
        rival = np.empty(len(labels), dtype=np.int64)
        by_group = np.argsort(self.groups[images], kind="stable")  # Each group is refitted once.
        block_size = min(BLOCK, max(CELLS // self.classes, 64))
        for block in np.array_split(by_group, len(labels) // block_size + 1):
            chances = self.chances(images[block], factor)
            support[block], rival[block] = lead(chances, labels[block])
        return support, rival
