"""Measure how well two aligned grey pictures agree.

`compare` decides from these measures whether two images are copies. The pictures are small grey
versions of them, of one shape, and `shared` is the mask of the pixels that both show. *Grain* is
the faint texture and noise between the edges.
"""

from typing import NamedTuple

import cv2
import numpy as np

from learnorder.features.pixels import local_mean, quantile

FAINTEST = 0.02  # The least variance that counts as grain.
QUIETEST = 0.3  # Grain is compared on this share of the grainy pixels, the lowest in variance.
SHARED_GRAIN = 0.12  # The least correlation of the grain in a thumbnail and its copy.
BY_CHANCE = 4  # This many standard errors are added to SHARED_GRAIN, to rule out chance.


class Edges(NamedTuple):
    """The edge maps of two aligned pictures, and the mask of the pixels where they overlap."""

    first: np.ndarray
    second: np.ndarray
    shared: np.ndarray

    @classmethod
    def of(cls, one: np.ndarray, other: np.ndarray, shared: np.ndarray) -> "Edges":
        """Find the edges of two grey pictures."""
        return cls(_edges(one, shared), _edges(other, shared), shared)

    def agreement(self) -> float:
        """Return the correlation of the two edge maps, clipped to lie from 0 to 1."""
        correlation = (self.first * self.second).sum() / max(self.shared.sum(), 1)
        return float(np.clip(correlation, 0, 1))

    def corners(self) -> float:
        """Measure the corners and texture that both have. Plain shapes can match by chance."""
        in_first = cv2.cornerMinEigenVal(self.first, 5)
        in_second = cv2.cornerMinEigenVal(self.second, 5)
        in_both = np.minimum(in_first, in_second).clip(0)
        across = cv2.Sobel(self.first, -1, 1, 0)
        down = cv2.Sobel(self.first, -1, 0, 1)
        slope = np.mean(across**2 + down**2)
        return float(np.sqrt(in_both / (slope + 1e-9)).sum())

    def worst_patch(self) -> float:
        """Return the largest squared difference in any 5×5 patch, relative to its edges' energy."""
        differences = local_mean((self.first - self.second) ** 2, 5)
        strengths = local_mean(self.first**2 + self.second**2, 5)
        return float((differences / (strengths + 0.1)).max())


def _edges(pixels: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Return an edge map with a mean square of 1, so that brightness and contrast do not count."""
    pixels = pixels.astype(np.float32, copy=False)
    sharp = cv2.GaussianBlur(pixels, (0, 0), 0.5)
    soft = cv2.GaussianBlur(pixels, (0, 0), 1.5)
    edges = (sharp - soft) * shared
    mean_square = (edges**2).sum() / max(shared.sum(), 1)
    return edges / float(np.sqrt(mean_square + 1e-4))


def agree_between_edges(one: np.ndarray, other: np.ndarray, shared: np.ndarray) -> bool:
    """Whether two thumbnails have the same grain.

    Two shots by a fixed camera have the same edges, but each has its own noise between them.
    """
    first = one - local_mean(one, 3)
    second = other - local_mean(other, 3)
    first_variance = local_mean(first**2, 3)
    second_variance = local_mean(second**2, 3)
    is_grainy = shared & (np.minimum(first_variance, second_variance) > FAINTEST)
    if not is_grainy.any():
        return False
    strength = np.sqrt(first_variance[is_grainy] * second_variance[is_grainy])
    correlations = local_mean(first * second, 3)[is_grainy] / strength
    quiet = correlations[strength <= quantile(strength, QUIETEST)]
    return quiet.mean() >= SHARED_GRAIN + BY_CHANCE / np.sqrt(len(quiet))
