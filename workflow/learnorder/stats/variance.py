"""Split the variance of a table of seeds x folds into the fold, the seed and their interaction.

A fold is one order of the training data, and each cell holds one run's metric. The model is a
two-way ANOVA with random effects: metric = mean + fold + seed + interaction. Runs are repeatable,
so the interaction is not noise: it is the part of the order's effect that does not carry across
seeds.

The interaction's mean square estimates its variance. The fold's mean square estimates that, plus
the fold's variance times the number of seeds, and likewise for the seed. `components` solves these
equations. Intervals for sums and differences of mean squares use the "modified large-sample"
method.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from learnorder.stats.intervals import (
    ALPHA,
    Interval,
    Variance,
    around,
    mean_interval,
    sum_of_variances,
)

COMPONENTS = ["fold", "seed", "interaction", "order", "carried"]
UPPER_AND_LOWER_TAIL = [1 - ALPHA / 2, ALPHA / 2]


class _MeanSquares(NamedTuple):
    """The two-way ANOVA of a table."""

    fold: Variance
    seed: Variance
    interaction: Variance


class _Margins(NamedTuple):
    """How far an estimate's bounds lie below and above it, as shares of the estimate."""

    below: float
    above: float


def table_of(runs: pd.DataFrame, metric: str) -> np.ndarray:
    """Arrange a metric as seeds x folds. A seed that lacks a fold is left out."""
    return runs.pivot(index="seed", columns="fold", values=metric).dropna().to_numpy()


def components(table: np.ndarray) -> dict[str, Interval]:
    """Estimate each of `COMPONENTS`. All are undefined with fewer than two seeds or two folds.

    `fold`, `seed` and `interaction` are standard deviations. So is `order`, the whole effect of the
    order, which combines the fold and the interaction. `carried` is the share of the order's
    variance that is due to the fold, and so carries across seeds.
    """
    if _is_too_small(table):
        return dict.fromkeys(COMPONENTS, Interval())
    seeds, folds = table.shape
    squares = _mean_squares(table)
    fold_excess = _difference_interval(squares.fold, squares.interaction)
    seed_excess = _difference_interval(squares.seed, squares.interaction)
    f_ratio = ratio(squares.fold, squares.interaction)
    return {
        "fold": fold_excess.map(lambda excess: _root(excess / seeds)),
        "seed": seed_excess.map(lambda excess: _root(excess / folds)),
        "interaction": _sum_interval([squares.interaction]).map(_root),
        "order": _sum_interval(_parts_of_order(table)).map(_root),
        "carried": f_ratio.map(lambda f: np.maximum((f - 1) / (f + seeds - 1), 0)),
    }


def within_seeds(runs: pd.DataFrame) -> Variance:
    """Return the variance of `acc1` among the runs of one seed, pooled over the seeds.

    Unlike `components`, it does not need the seeds to share their orders.
    """
    accuracies = runs.groupby("seed")["acc1"]
    freedoms = (accuracies.count() - 1).clip(lower=0)
    freedom = int(freedoms.sum())
    if freedom == 0:
        return Variance(np.nan, 0)
    return Variance((accuracies.var() * freedoms).sum() / freedom, freedom)


def deviation(variance: Variance) -> Interval:
    """Return the standard deviation, with its exact interval."""
    if variance.freedom == 0:
        return Interval()
    return _sum_interval([variance]).map(np.sqrt)


def ratio(first: Variance, second: Variance, tests: int = 1) -> Interval:
    """Return one variance divided by another, with the interval of the F-test."""
    if second.value == 0:
        return Interval()
    value = first.value / second.value
    tail = ALPHA / (2 * tests)
    high_f, low_f = _f_quantiles([1 - tail, tail], first, second)
    return Interval(value, value / high_f, value / low_f)


def order_ratio(table: np.ndarray, other: np.ndarray, tests: int = 1) -> Interval:
    """Return the standard deviation due to order in one table, divided by that in another."""
    if not (_folds_differ(table) and _folds_differ(other)):
        return Interval()
    first = sum_of_variances(_parts_of_order(table))
    second = sum_of_variances(_parts_of_order(other))
    return ratio(first, second, tests).map(np.sqrt)


def mean_gain(runs: pd.DataFrame, others: pd.DataFrame, metric: str) -> Interval:
    """Return the gain of one kind of order over another, paired by seed.

    All seeds share the same few folds, so the interval also includes the variance from sampling
    those folds.
    """
    gains = runs.groupby("seed")[metric].mean() - others.groupby("seed")[metric].mean()
    gains = gains.dropna()
    if len(gains) < 2:
        return Interval(gains.mean())
    from_folds = _fold_variance(table_of(runs, metric)) + _fold_variance(table_of(others, metric))
    error = np.sqrt(gains.var() / len(gains) + from_folds)
    return around(gains.mean(), error, len(gains) - 1)


def grand_mean(table: np.ndarray) -> Interval:
    """Return the mean of a table whose seeds and folds were both drawn at random."""
    if table.size == 0:
        return Interval()
    if _is_too_small(table):
        return mean_interval(table.mean(axis=1))
    fold, seed, interaction = _mean_squares(table)
    # The fold's and the seed's mean squares each include the interaction, which must count once.
    if min(fold.value, seed.value) > interaction.value:
        variance = sum_of_variances([seed, fold, interaction.times(-1)])
    else:  # A component whose estimate is negative counts as zero.
        variance = sum_of_variances([max(seed, fold, interaction)])
    return around(table.mean(), np.sqrt(variance.value / table.size), variance.freedom)


def _is_too_small(table: np.ndarray) -> bool:
    return min(table.shape) < 2


def _folds_differ(table: np.ndarray) -> bool:
    return not _is_too_small(table) and bool(np.ptp(table, axis=1).any())


def _root(variance: float) -> float:
    """Return the square root of a variance estimate. A negative estimate counts as 0."""
    return np.sqrt(np.maximum(variance, 0))


def _fold_variance(table: np.ndarray) -> float:
    """Return the variance that the draw of the folds adds to the table's mean."""
    if _is_too_small(table):
        return 0
    _, folds = table.shape
    return components(table)["fold"].value ** 2 / folds


def _mean_squares(table: np.ndarray) -> _MeanSquares:
    seeds, folds = table.shape
    fold_means = table.mean(axis=0)
    seed_means = table.mean(axis=1, keepdims=True)
    residuals = table - fold_means - seed_means + table.mean()
    freedom = (seeds - 1) * (folds - 1)
    return _MeanSquares(
        fold=Variance(seeds * fold_means.var(ddof=1), folds - 1),
        seed=Variance(folds * seed_means.var(ddof=1), seeds - 1),
        interaction=Variance((residuals**2).sum() / freedom, freedom),
    )


def _parts_of_order(table: np.ndarray) -> list[Variance]:
    """Return two independent parts, whose sum is the variance across the folds of one seed."""
    squares = _mean_squares(table)
    seeds = len(table)
    return [squares.fold.times(1 / seeds), squares.interaction.times((seeds - 1) / seeds)]


def _f_quantiles(levels: list[float], first: Variance, second: Variance) -> np.ndarray:
    """Return `stats.f.ppf`, but skip its argument checks, which are slow in a simulation."""
    return special.fdtri(first.freedom, second.freedom, levels)


def _margins(variance: Variance) -> _Margins:
    """Return the margins of the exact chi-squared interval."""
    chi_squared = 2 * special.gammaincinv(variance.freedom / 2, UPPER_AND_LOWER_TAIL)
    low, high = variance.freedom / chi_squared
    return _Margins(below=1 - low, above=high - 1)


def _sum_interval(parts: Sequence[Variance]) -> Interval:
    """Return the sum of the variances, with its interval. Their margins add in quadrature."""
    total = sum(part.value for part in parts)
    margins = [np.multiply(_margins(part), part.value) for part in parts]
    below, above = np.linalg.norm(margins, axis=0)
    return Interval(total, total - below, total + above)


def _difference_interval(first: Variance, second: Variance) -> Interval:
    """Return the first variance minus the second, with its interval."""

    def margin(critical_f: float, first_share: float, second_share: float) -> float:
        # The cross term makes the bound zero exactly where the F-test starts to reject.
        cross = (critical_f - 1) ** 2 - (first_share * critical_f) ** 2 - second_share**2
        cross_term = cross / critical_f * first.value * second.value
        squares = (first_share * first.value) ** 2 + (second_share * second.value) ** 2
        return _root(squares + cross_term)

    high_f, low_f = _f_quantiles(UPPER_AND_LOWER_TAIL, first, second)
    first_margins = _margins(first)
    second_margins = _margins(second)
    below = margin(high_f, first_margins.below, second_margins.above)
    above = margin(low_f, first_margins.above, second_margins.below)
    difference = first.value - second.value
    return Interval(difference, difference - below, difference + above)
