"""Estimates with 95% confidence intervals.

Where a function takes `tests`, its interval is Bonferroni-corrected for that many comparisons.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

ALPHA = 0.05


class Interval(NamedTuple):
    """An estimate and its bounds. Any of them that could not be estimated is NaN."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def map(self, rising: Callable[[float], float]) -> "Interval":
        """Apply a non-decreasing function, such as `np.sqrt`, to the value and both bounds."""
        return Interval(rising(self.value), rising(self.low), rising(self.high))

    def __format__(self, spec: str) -> str:
        if not np.isnan(self.low):
            return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"
        if not np.isnan(self.value):
            return f"{self.value:{spec}} (no interval)"
        return "not measured"


class Variance(NamedTuple):
    """An estimate of a variance, such as a mean square, and its degrees of freedom."""

    value: float
    freedom: float

    def times(self, factor: float) -> "Variance":
        return Variance(self.value * factor, self.freedom)


def sum_of_variances(parts: Sequence[Variance]) -> Variance:
    """Add independent estimates. The sum has Satterthwaite's degrees of freedom."""
    total = sum(part.value for part in parts)
    if total == 0:
        return Variance(total, 1)
    return Variance(total, total**2 / sum(part.value**2 / part.freedom for part in parts))


def around(value: float, error: float, freedom: float, tests: int = 1) -> Interval:
    """Return Student's interval for an estimate with this standard error."""
    # This equals `stats.t.ppf`, but skips its argument checks, which are slow in a simulation.
    critical_t = special.stdtrit(freedom, 1 - ALPHA / (2 * tests))
    margin = critical_t * error
    return Interval(value, value - margin, value + margin)


def mean_interval(values: ArrayLike, tests: int = 1) -> Interval:
    """Return Student's interval for the mean of those values that are finite."""
    known = np.asarray(values, dtype=float)
    known = known[np.isfinite(known)]
    if len(known) == 0:
        return Interval()
    if len(known) == 1:
        return Interval(known[0])
    error = known.std(ddof=1) / np.sqrt(len(known))
    return around(known.mean(), error, len(known) - 1, tests)


def jackknife(
    statistic: Callable[[np.ndarray], float], data: np.ndarray, tests: int = 1
) -> Interval:
    """Return a statistic's interval, by leaving out each position of the last axis in turn."""
    with np.errstate(divide="ignore", invalid="ignore"):
        left_out = [statistic(np.delete(data, place, axis=-1)) for place in range(data.shape[-1])]
        return jackknife_interval(statistic(data), np.array(left_out), tests)


def jackknife_interval(value: float, left_out: np.ndarray, tests: int = 1) -> Interval:
    """Return the jackknife interval of a statistic, given its leave-one-out values `left_out`."""
    freedom = len(left_out) - 1
    error = np.sqrt(freedom * left_out.var())
    return around(value, error, freedom, tests)


def paired_accuracy(right: np.ndarray, other: np.ndarray, groups: np.ndarray) -> Interval:
    """Return the gain in accuracy of one classifier over another, on the same examples.

    Args:
        right: 1 where the first classifier is right, and 0 elsewhere. It has a column for each
            example, and a row for each random draw of the classifier's training set.
        other: The same for the second classifier. Either table may have a single row.
        groups: Each example's group. Groups are taken to be independent, and so are the draws.
    """
    gains = right - other
    draws, examples = gains.shape
    _, group_of_example = np.unique(groups, return_inverse=True)
    # The cluster-robust variance of a mean: the examples' deviations are summed within each group.
    group_sums = np.bincount(group_of_example, weights=gains.mean(axis=0) - gains.mean())

    # Adding 1 counts one extra disagreement, so the interval has a width even if there is none.
    squares = group_sums @ group_sums + 1
    parts = [Variance(squares / examples**2, max(len(group_sums) - 1, 1))]
    if draws > 1:  # Add the variance that comes from drawing the training sets.
        parts.append(Variance(gains.mean(axis=1).var(ddof=1) / draws, draws - 1))
    variance = sum_of_variances(parts)
    return around(gains.mean(), np.sqrt(variance.value), variance.freedom)
