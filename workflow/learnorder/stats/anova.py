"""Test whether the folds of one setting differ in a metric.

A fold is one order of the training data, and a setting is one network, rate and batch size of the
ordering grid. Each function takes a table with one row for each of the setting's runs, and the
columns `fold` and `seed`. So the seeds are a fold's replicates.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

from learnorder.stats.intervals import ALPHA


class PairCounts(NamedTuple):
    """How many pairs of folds differ significantly. Both are NaN if nothing can be tested."""

    by_t_test: float  # With no correction for the number of pairs.
    by_tukey: float


def fold_p_value(runs: pd.DataFrame, metric: str, block: bool = False) -> float:
    """Return the p-value of the F-test for an effect of the fold.

    Args:
        runs: One setting's runs. Those whose metric is undefined are left out.
        metric: The column to test.
        block: Treat the seed as a blocking factor. Otherwise the ANOVA is one-way.

    Returns:
        The p-value, or NaN if there are too few runs or if all their values are equal.
    """
    runs = runs.dropna(subset=metric)
    values = runs[metric].to_numpy(float)
    if runs["fold"].nunique() < 2 or np.ptp(values) == 0:
        return np.nan

    # Compare two linear models: one without a term for each fold, and one with.
    if block:
        without_folds = pd.get_dummies(runs["seed"]).to_numpy(float)
    else:
        without_folds = np.ones((len(runs), 1))
    folds = pd.get_dummies(runs["fold"], drop_first=True).to_numpy(float)
    with_folds = np.hstack([without_folds, folds])
    if len(values) <= with_folds.shape[1]:  # No degree of freedom is left for the residual.
        return np.nan

    with np.errstate(divide="ignore", invalid="ignore"):
        restricted = OLS(values, without_folds).fit()
        _, p_value, _ = OLS(values, with_folds).fit().compare_f_test(restricted)
    return float(p_value)


def significant_pairs(runs: pd.DataFrame, metric: str) -> PairCounts:
    """Count the pairs of folds whose means differ. Only folds with two runs or more take part."""
    folds = runs.dropna(subset=metric).groupby("fold")[metric].agg(["mean", "var", "count"])
    folds = folds[folds["count"] > 1]
    if len(folds) < 2:
        return PairCounts(np.nan, np.nan)
    mean, variance, count = folds.to_numpy().T
    first, second = np.triu_indices(len(folds), k=1)

    std = np.sqrt(variance)
    t_tests = stats.ttest_ind_from_stats(
        mean[first], std[first], count[first], mean[second], std[second], count[second]
    )

    # The Tukey-Kramer test. SciPy's own computes a p-value for every pair, which is slow.
    freedom = int((count - 1).sum())
    pooled_variance = (count - 1) @ variance / freedom
    error = np.sqrt(pooled_variance / 2 * (1 / count[first] + 1 / count[second]))
    least_difference = _critical_range(len(folds), freedom) * error
    differs = abs(mean[first] - mean[second]) > least_difference
    return PairCounts(int((t_tests.pvalue < ALPHA).sum()), int(differs.sum()))


@cache
def _critical_range(groups: int, freedom: int) -> float:
    return float(stats.studentized_range.ppf(1 - ALPHA, groups, freedom))
