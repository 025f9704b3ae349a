"""How well a prediction ranks the true scores. An undefined value is NaN."""

import numpy as np
from scipy import stats

from learnorder.core.streams import stream

PAIR_BATCH = 512  # In our tables, `pair_accuracy` counts only pairs within batches of this size.


def spearman(predicted: np.ndarray, true: np.ndarray) -> float:
    """Return the rank correlation. It is undefined if either side is constant or has a NaN."""
    if not (_varies(predicted) and _varies(true)):
        return np.nan
    return float(np.corrcoef(stats.rankdata(predicted), stats.rankdata(true))[0, 1])


def _varies(values: np.ndarray) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > 0)


def spearman_within_class(predicted: np.ndarray, true: np.ndarray, labels: np.ndarray) -> float:
    """Return the mean rank correlation over the classes in which it is defined."""
    correlations = []
    for label in np.unique(labels):
        in_class = labels == label
        correlations.append(spearman(predicted[in_class], true[in_class]))
    if np.isnan(correlations).all():
        return np.nan
    return float(np.nanmean(correlations))


def pair_accuracy(predicted: np.ndarray, true: np.ndarray, batch: int | None = None) -> float:
    """Return the share of pairs with different true scores that are put in the right order.

    A pair with equal predictions counts as half right. With `batch`, the examples are shuffled in a
    fixed way and cut into batches, and only pairs within a batch count, as in the cscore paper.
    """
    shuffled = stream(0, "pairs").permutation(len(true))
    batch = batch or len(true)
    pairs = 0.0
    lead = 0.0  # The number of concordant pairs minus the number of discordant ones.
    for start in range(0, len(true), batch):
        rows = shuffled[start : start + batch]
        true_pairs = _count_untied_pairs(true[rows])
        predicted_pairs = _count_untied_pairs(predicted[rows])
        pairs += true_pairs
        if true_pairs and predicted_pairs:
            # Kendall's tau-b is `lead` divided by this square root, so SciPy's fast tau gives
            # `lead` with no loop over the pairs.
            tau = stats.kendalltau(predicted[rows], true[rows]).statistic
            lead += tau * np.sqrt(true_pairs * predicted_pairs)
    if pairs == 0:
        return np.nan
    return (1 + lead / pairs) / 2


def _count_untied_pairs(values: np.ndarray) -> float:
    _, counts = np.unique(values, return_counts=True)
    return (len(values) ** 2 - (counts.astype(float) ** 2).sum()) / 2


def bootstrap_spearman(predicted: np.ndarray, true: np.ndarray, resamples: int) -> np.ndarray:
    """Return the rank correlation in each resample. All predictors get the same resamples.

    A resample only gives each example a weight, so its ranks follow from counts, with no sorting.
    """
    rng = stream(0, "bootstrap")
    count = len(true)
    _, predicted_levels = np.unique(predicted, return_inverse=True)
    _, true_levels = np.unique(true, return_inverse=True)

    correlations = np.full(resamples, np.nan)
    for resample in range(resamples):
        weights = np.bincount(rng.integers(count, size=count), minlength=count).astype(float)
        x = _centred_ranks(predicted_levels, weights)
        y = _centred_ranks(true_levels, weights)
        spread = np.sqrt(np.dot(weights * x, x) * np.dot(weights * y, y))
        if spread > 0:
            correlations[resample] = np.dot(weights * x, y) / spread
    return correlations


def _centred_ranks(levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each example's rank in a resample, less the mean rank.

    `levels` gives each example's place among the sorted distinct values.
    """
    sizes = np.bincount(levels, weights)
    middles = sizes.cumsum() - sizes / 2  # Examples that tie share their mean rank.
    return (middles - len(levels) / 2)[levels]
