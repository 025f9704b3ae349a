"""Split the variance of a seeds x folds table into fold, seed and their interaction.

Runs are repeatable, so the interaction is no noise: it is the effect of order that does not carry
across seeds. Intervals for sums and differences of mean squares are the modified large-sample ones.
"""

import numpy as np
import pandas as pd
from scipy import stats

from learnorder.stats.intervals import ALPHA, Interval, around, mean_interval

Square = tuple[float, float]  # A mean square and its degrees of freedom.


def table_of(runs: pd.DataFrame, metric: str) -> np.ndarray:
    """Seeds x folds, without the seeds that lack a fold."""
    return runs.pivot(index="seed", columns="fold", values=metric).dropna().to_numpy()


def mean_squares(table: np.ndarray) -> tuple[Square, Square, Square]:
    seeds, folds = table.shape
    residuals = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
    freedom = (seeds - 1) * (folds - 1)
    return (
        (seeds * table.mean(0).var(ddof=1), folds - 1),
        (folds * table.mean(1).var(ddof=1), seeds - 1),
        ((residuals**2).sum() / freedom, freedom),
    )


def components(table: np.ndarray) -> dict[str, Interval]:
    """Standard deviations, and `carried`: the fold's share of the whole variance due to order."""
    names = ["fold", "seed", "interaction", "order", "carried"]
    if min(table.shape) < 2:
        return dict.fromkeys(names, Interval())
    (seeds, folds), tail = table.shape, ALPHA / 2
    fold, seed, rest = mean_squares(table)
    variances = [
        _difference(fold, rest, tail).map(lambda v: v / seeds),
        _difference(seed, rest, tail).map(lambda v: v / folds),
        _sum([rest], tail),
        _sum(_order_squares(table), tail),
    ]
    carried = ratio(fold, rest).map(lambda f: np.maximum((f - 1) / (f + seeds - 1), 0))
    deviations = [v.map(lambda x: np.sqrt(np.maximum(x, 0))) for v in variances]
    return dict(zip(names, [*deviations, carried], strict=True))


def within_seeds(runs: pd.DataFrame) -> Square:
    """The variance of `acc1` among independent runs, pooled over the seeds."""
    values = runs.groupby("seed")["acc1"]
    freedom = int((values.count() - 1).clip(lower=0).sum())
    return (values.var() * (values.count() - 1)).sum() / freedom if freedom else np.nan, freedom


def deviation(square: Square) -> Interval:
    return _sum([square], ALPHA / 2).map(np.sqrt) if square[1] else Interval()


def ratio(first: Square, second: Square, tests: int = 1) -> Interval:
    """One variance over another, with the interval of the F-test."""
    value, tail = first[0] / second[0] if second[0] else np.nan, ALPHA / (2 * tests)
    return Interval(value, *(value / stats.f.ppf([1 - tail, tail], first[1], second[1])))


def order_ratio(table: np.ndarray, other: np.ndarray, tests: int = 1) -> Interval:
    """The whole effect of order in `table` over that in `other`, as standard deviations."""
    if min(*table.shape, *other.shape) < 2 or not (
        np.ptp(table, 1).any() and np.ptp(other, 1).any()
    ):
        return Interval()
    first, second = (_total(_order_squares(each)) for each in (table, other))
    return ratio(first, second, tests).map(np.sqrt)


def mean_gain(runs: pd.DataFrame, others: pd.DataFrame, metric: str) -> Interval:
    """One kind of order over another: paired by seed, allowing for the luck of the folds drawn."""
    arms = (runs, others)
    first, second = (arm.groupby("seed")[metric].mean() for arm in arms)
    gains = (first - second).dropna()
    if len(gains) < 2:
        return Interval(gains.mean())
    tables = [table_of(arm, metric) for arm in arms]
    luck = sum(components(t)["fold"].value ** 2 / t.shape[1] for t in tables if min(t.shape) > 1)
    return around(gains.mean(), np.sqrt(gains.var() / len(gains) + luck), len(gains) - 1)


def grand_mean(table: np.ndarray) -> Interval:
    if min(table.shape) < 2:
        return mean_interval(table.mean(1) if table.size else [])
    fold, seed, rest = mean_squares(table)
    # The variance of a mean over random seeds and folds.
    both = min(fold[0], seed[0]) > rest[0]
    squares = [seed, fold, (-rest[0], rest[1])] if both else [max(seed, fold, rest)]
    total, freedom = _total(squares)
    return around(table.mean(), np.sqrt(total / table.size), freedom)


def _total(squares: list[Square]) -> Square:
    """Their sum, with Satterthwaite's degrees of freedom."""
    total = sum(square for square, _ in squares)
    return total, total**2 / sum(s**2 / n for s, n in squares) if total else 1


def _order_squares(table: np.ndarray) -> list[Square]:
    """The two parts of the variance across folds within a seed."""
    fold, _, rest = mean_squares(table)
    seeds = len(table)
    return [(fold[0] / seeds, fold[1]), (rest[0] * (seeds - 1) / seeds, rest[1])]


def _reach(freedom: float, tail: float) -> tuple[float, float]:
    """How far a mean square's exact bounds lie below and above it, relative to it."""
    low, high = freedom / stats.chi2.ppf([1 - tail, tail], freedom)
    return 1 - low, high - 1


def _sum(squares: list[Square], tail: float) -> Interval:
    total = sum(square for square, _ in squares)
    down, up = np.linalg.norm([np.multiply(_reach(n, tail), s) for s, n in squares], axis=0)
    return Interval(total, total - down, total + up)


def _difference(first: Square, second: Square, tail: float) -> Interval:
    (a, n), (b, m) = first, second
    (down_a, up_a), (down_b, up_b) = _reach(n, tail), _reach(m, tail)

    def distance(f: float, reach_a: float, reach_b: float) -> float:
        # The cross term makes the bound zero exactly where the F-test starts to reject.
        cross = ((f - 1) ** 2 - (reach_a * f) ** 2 - reach_b**2) / f
        return np.sqrt(max((reach_a * a) ** 2 + (reach_b * b) ** 2 + cross * a * b, 0))

    high_f, low_f = stats.f.ppf([1 - tail, tail], n, m)
    return Interval(
        a - b, a - b - distance(high_f, down_a, up_b), a - b + distance(low_f, up_a, down_b)
    )
