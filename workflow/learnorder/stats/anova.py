"""Do folds differ? Each function takes one setting's runs, with `fold` and `seed` columns."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

from learnorder.stats.intervals import ALPHA


def fold_p_value(runs: pd.DataFrame, metric: str, block: bool = False) -> float:
    """The F-test of the fold: one-way, or with the seed as a block. NaN if it cannot be made."""
    runs = runs.dropna(subset=metric)
    values = runs[metric].to_numpy(float)
    if runs["fold"].nunique() < 2 or not np.ptp(values):
        return np.nan
    base = pd.get_dummies(runs["seed"] if block else np.zeros(len(runs))).to_numpy(float)
    design = np.hstack([base, pd.get_dummies(runs["fold"], drop_first=True).to_numpy(float)])
    if len(values) <= design.shape[1]:
        return np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(OLS(values, design).fit().compare_f_test(OLS(values, base).fit())[1])


def significant_pairs(runs: pd.DataFrame, metric: str) -> tuple[float, float]:
    """How many pairs of folds differ: by uncorrected t-tests, and by Tukey's test."""
    folds = runs.dropna(subset=metric).groupby("fold")[metric].agg(["mean", "var", "count"])
    folds = folds[folds["count"] > 1]
    if len(folds) < 2:
        return np.nan, np.nan
    first, second = np.array(list(combinations(range(len(folds)), 2))).T
    mean, variance, count = folds.to_numpy().T
    std = np.sqrt(variance)
    tests = stats.ttest_ind_from_stats(
        mean[first], std[first], count[first], mean[second], std[second], count[second]
    )
    freedom = int((count - 1).sum())
    pooled = (count - 1) @ variance / freedom
    error = np.sqrt(pooled / 2 * (1 / count[first] + 1 / count[second]))
    tukey = abs(mean[first] - mean[second]) > _critical_range(len(folds), freedom) * error
    return int((tests.pvalue < ALPHA).sum()), int(tukey.sum())


@cache
def _critical_range(groups: int, freedom: int) -> float:
    return float(stats.studentized_range.ppf(1 - ALPHA, groups, freedom))
