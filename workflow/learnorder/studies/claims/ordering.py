"""The rules for the ordering paper's claims. All are on accuracy@1.

Most rules read a cube: an array of accuracies with the axes network, rate, batch size, seed and
fold. Every setting uses the same folds, so the intervals are jackknives over the folds.

For that, `_products` replaces the axis of the n folds by one of n + 1 *samples*: all folds, and
then all but each fold in turn. The statistics keep that last axis, and `_intervals` reduces it to
an interval. The last rule reads the study `noise` instead of the grid.

A claim of an effect holds if every interval lies above its `threshold`, the value for no effect.
It fails if one lies below `negligible`, and is otherwise inconclusive.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.reporting import names
from learnorder.stats.intervals import Interval, jackknife_interval
from learnorder.stats.variance import order_ratio, table_of
from learnorder.studies.claims.verdicts import Finding, all_above, all_below

NEGLIGIBLE_SHARE = 0.1  # A smaller share of the order's variance counts as no effect.
NEGLIGIBLE_RATIO = 1.1  # A smaller ratio of two standard deviations counts as no effect.
REMOVED = 0.5  # An effect counts as removed if less than this share of it is left.
FEWEST_FOLDS = 4
ROUNDING = 1e-12  # A difference that is a smaller share of its terms counts as zero.
NETWORKS, RATES, BATCHES, SEEDS, FOLDS = range(5)  # The axes of a cube.


class BalanceTables(NamedTuple):
    """One setting's accuracies under two kinds of order. Each table is seeds x folds."""

    balanced: np.ndarray
    random: np.ndarray


def finished_networks(metrics: pd.DataFrame) -> list[str]:
    """Return the networks with at least two complete seeds, or all networks if none has two.

    Runs are added to the reference one network at a time. A network with few runs so far is left
    out, so that it does not block the verdicts on a finished one.
    """
    runs = metrics.groupby(["model", "seed"], sort=False).size()
    is_whole = runs == runs.max()  # The fullest network and seed is taken to have all its runs.
    whole_seeds = is_whole.groupby("model", sort=False).sum()
    finished = list(whole_seeds.index[whole_seeds >= 2])
    return finished or list(whole_seeds.index)


def as_cube(metrics: pd.DataFrame) -> np.ndarray | None:
    """Arrange the grid's accuracies as a cube, with each axis in rising order.

    Only seeds that have all their runs are kept. Return None if there is no such seed, or if
    there are too few folds.
    """
    metrics = metrics[metrics["model"].isin(finished_networks(metrics))]
    # Each network has batch sizes of its own, so that axis holds their ranks.
    batch_rank = metrics.groupby("model")["batch_size"].rank(method="dense")
    metrics = metrics.assign(batch_rank=batch_rank)

    axes = ["model", "lr", "batch_rank", "seed", "fold"]
    levels = [sorted(metrics[axis].unique()) for axis in axes]
    accuracies = metrics.set_index(axes)["acc1"].reindex(pd.MultiIndex.from_product(levels))
    cube = accuracies.to_numpy().reshape([len(level) for level in levels])

    is_whole_seed = np.isfinite(cube).all(axis=(NETWORKS, RATES, BATCHES, FOLDS))
    cube = cube.compress(is_whole_seed, axis=SEEDS)
    if cube.size == 0 or cube.shape[FOLDS] < FEWEST_FOLDS:
        return None
    return cube


def _deviations(values: np.ndarray) -> np.ndarray:
    """Subtract the mean over the folds. Folds that are all equal give exactly 0."""
    shifted = values - values[..., :1]  # Only the mean of zeros is never rounded.
    return shifted - shifted.mean(-1, keepdims=True)


def _products(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Sum the products of two arrays' deviations from their means, over the folds.

    The result's last axis has the sum over all folds, and then that without each fold in turn.
    The jackknife needs those. They come from one formula, since power.py tries each rule on
    thousands of simulated grids.
    """
    folds = one.shape[-1]
    each = _deviations(one) * _deviations(other)
    total = each.sum(-1, keepdims=True)
    without = total - each * folds / (folds - 1)  # Leaving out a fold also moves the means.
    without[abs(without) < ROUNDING * abs(total)] = 0
    return np.concatenate([total, without], axis=-1)


def _mean_of_settings(values: np.ndarray) -> np.ndarray:
    """Average over all axes but the last."""
    return values.reshape(-1, values.shape[-1]).mean(0)


def _mean_correlation(axis: int, cube: np.ndarray) -> np.ndarray:
    """Return the mean correlation, over the folds, of two settings that differ along `axis`.

    Along `SEEDS`, these are two seeds of one setting. The result has a value for each sample.
    """
    levels = np.moveaxis(cube, axis, 0)
    firsts, seconds = np.triu_indices(len(levels), k=1)  # Every pair of levels, once.
    one = levels[firsts]
    other = levels[seconds]
    if axis != SEEDS:  # Pair every seed of one setting with every seed of the other.
        one = one[..., :, None, :]
        other = other[..., None, :, :]
    spreads = np.sqrt(_products(one, one) * _products(other, other))
    correlations = _products(one, other) / np.where(spreads > 0, spreads, np.nan)
    return _mean_of_settings(correlations)


def _log_ratio(axis: int, cube: np.ndarray) -> np.ndarray:
    """Return the mean log ratio of two standard deviations of accuracy across folds.

    The ratio is of the last level of `axis`, such as the highest rate, to the first.
    """
    # Sums of squares serve as variances here, since their divisor cancels in the ratio.
    squares = _products(cube, cube).mean(SEEDS)
    log_deviations = np.log(squares) / 2
    return _mean_of_settings(log_deviations.take(-1, axis) - log_deviations.take(0, axis))


def _intervals(
    statistic: Callable[[int, np.ndarray], np.ndarray], axes: dict[str, int], cube: np.ndarray
) -> dict[str, Interval]:
    """Estimate a statistic along each named axis. It is undefined along an axis of one level.

    `statistic` gives its value on all folds, and then without each fold, as `_products` does.
    """
    intervals = {}
    for name, axis in axes.items():
        if cube.shape[axis] > 1:
            with np.errstate(divide="ignore", invalid="ignore"):
                values = statistic(axis, cube)
                intervals[name] = jackknife_interval(float(values[0]), values[1:], tests=len(axes))
        else:
            intervals[name] = Interval()
    return intervals


def order_matters(cube: np.ndarray) -> Finding:
    """Judge whether some folds are better than others under every seed.

    Any disturbance changes a training's result. The paper's ANOVA asks for more: an effect of the
    fold that carries across seeds. That effect's share of the variance equals the correlation
    between the folds' accuracies under two seeds.
    """
    shares = _intervals(_mean_correlation, {"All settings together": SEEDS}, cube)
    quantity = "The share of the order's variance that carries across seeds"
    return all_above(quantity, shares, threshold=0, negligible=NEGLIGIBLE_SHARE)


def carried_share(metrics: pd.DataFrame) -> Interval:
    """Return the share that `order_matters` judges. It is undefined with too few runs."""
    cube = as_cube(metrics)
    if cube is None:
        return Interval()
    (check,) = order_matters(cube).checks
    return check.interval


def good_order_stays_good(cube: np.ndarray) -> Finding:
    """Judge whether the folds rank alike under another rate, batch size or network."""
    axes = {"Across rates": RATES, "Across batch sizes": BATCHES, "Across networks": NETWORKS}
    correlations = _intervals(_mean_correlation, axes, cube)
    quantity = "The correlation of the folds' accuracies between two settings"
    return all_above(quantity, correlations, threshold=0, negligible=NEGLIGIBLE_SHARE)


def larger_at_high_rate_and_batch(cube: np.ndarray) -> Finding:
    """Judge whether the folds differ more at the higher rate, and at the larger batch."""
    axes = {"The higher rate over the lower": RATES, "The larger batch over the smaller": BATCHES}
    log_ratios = _intervals(_log_ratio, axes, cube)
    ratios = {name: log_ratio.map(np.exp) for name, log_ratio in log_ratios.items()}
    quantity = "The ratio of the standard deviations of accuracy across folds"
    return all_above(quantity, ratios, threshold=1, negligible=NEGLIGIBLE_RATIO)


def balance_tables(noise: pd.DataFrame) -> dict[str, BalanceTables]:
    """Return the accuracies of each setting that was trained in balanced and in random orders."""
    tables = {}
    for setting, runs in noise.groupby("setting", sort=False):
        balanced = runs[runs["source"] == "balanced"]
        random = runs[runs["source"] == "order"]  # The study's name for varying a random order.
        if len(balanced) and len(random):
            tables[str(setting)] = BalanceTables(
                table_of(balanced, "acc1"), table_of(random, "acc1")
            )
    return tables


def balance_removes_it(tables: dict[str, BalanceTables]) -> Finding:
    """Judge whether balanced batches remove most of the order's effect."""
    ratios = {
        names.setting(setting): order_ratio(pair.balanced, pair.random, tests=len(tables))
        for setting, pair in tables.items()
    }
    quantity = "The standard deviation of accuracy with balanced batches over that with random ones"
    return all_below(quantity, ratios, REMOVED)
