"""How well a prediction ranks the true scores. An undefined value is NaN."""

import numpy as np
from scipy import stats

from learnorder.core.streams import stream

PAIR_BATCH = 512


def spearman(predicted: np.ndarray, true: np.ndarray) -> float:
    if len(true) < 2 or not np.ptp(predicted) > 0 or not np.ptp(true) > 0:
        return np.nan
    return float(np.corrcoef(stats.rankdata(predicted), stats.rankdata(true))[0, 1])


def spearman_within_class(predicted: np.ndarray, true: np.ndarray, labels: np.ndarray) -> float:
    """The mean over the classes in which it is defined."""
    each = np.array(
        [spearman(predicted[labels == c], true[labels == c]) for c in np.unique(labels)]
    )
    return float(np.nanmean(each)) if np.isfinite(each).any() else np.nan


def pair_accuracy(predicted: np.ndarray, true: np.ndarray, batch: int | None = None) -> float:
    """The share of pairs with different true scores that are put in order. A tie earns half.

    With `batch`, only pairs within batches of a fixed permutation count, as in the cscore paper.
    """
    shuffled = stream(0, "pairs").permutation(len(true))
    lead = pairs = 0.0
    for start in range(0, len(true), batch or len(true)):
        rows = shuffled[start : start + (batch or len(true))]
        untied, untied_predictions = _untied_pairs(true[rows]), _untied_pairs(predicted[rows])
        pairs += untied
        if untied and untied_predictions:  # Kendall's tau-b is the lead over this root.
            tau = stats.kendalltau(predicted[rows], true[rows]).statistic
            lead += tau * np.sqrt(untied * untied_predictions)
    return (1 + lead / pairs) / 2 if pairs else np.nan


def _untied_pairs(values: np.ndarray) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return (len(values) ** 2 - (counts**2).sum()) / 2


def bootstrap_spearman(predicted: np.ndarray, true: np.ndarray, resamples: int) -> np.ndarray:
    """Spearman on resamples of the examples, which are the same for every predictor.

    A resample only reweights the examples, so its ranks follow from counts, with no sorting.
    """
    rng, count = stream(0, "bootstrap"), len(true)
    levels = [np.unique(values, return_inverse=True)[1] for values in (predicted, true)]
    found = np.empty(resamples)
    for index in range(resamples):
        weights = np.bincount(rng.integers(count, size=count), minlength=count).astype(float)
        sizes = [np.bincount(level, weights) for level in levels]
        x, y = ((n.cumsum() - n / 2 - count / 2)[at] for n, at in zip(sizes, levels, strict=True))
        spread = np.sqrt((weights * x) @ x * ((weights * y) @ y))
        found[index] = (weights * x) @ y / spread if spread else np.nan
    return found
