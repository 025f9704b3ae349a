"""The rules for the cscore paper's claims.

Each rule estimates a quantity in several cases, and `all_above` or `all_below` turns those
intervals into a `Finding`. `tests` is the number of intervals, for Bonferroni's correction.

`metrics` is the table of a study's runs: a row for each method (its `setting`), seed, test set and
metric. The rules on variants read that of the study `variants`, which also has a column `variant`.
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from learnorder.reporting import names
from learnorder.stats.intervals import ALPHA, Interval, mean_interval
from learnorder.studies.claims.verdicts import (
    UNMEASURED,
    VERDICT_OF,
    Check,
    Finding,
    Outcome,
    all_above,
    all_below,
    both,
)
from learnorder.studies.variants.table import diverged, gains

HELPS = 0.02  # A variant helps if it gains this much Spearman.
BEYOND_CLASS_MEAN = 0.05  # A method predicts well if it beats the class mean by this much.
POOR_FIT = 0.25  # Regression fits poorly if it explains less than this share of the variance.
ENOUGH_RUNS = 3  # The fewest runs from which to judge whether a loss diverges.


def _by_seed(
    metrics: pd.DataFrame, metric: str, dataset: str, methods: Sequence[str]
) -> pd.DataFrame:
    """Return one metric on one test set, with a row for each seed and a column for each method.

    A method that was not run has a column of undefined values, which cannot support a claim.
    """
    rows = metrics[(metrics["metric"] == metric) & (metrics["dataset"] == dataset)]
    return rows.pivot(index="seed", columns="setting", values="value").reindex(columns=methods)


def bpr_ranks_best(
    metrics: pd.DataFrame, datasets: Sequence[str], methods: Sequence[str]
) -> Finding:
    """Judge whether BPR has a higher Spearman than each other method, on each test set."""
    rivals = [method for method in methods if method != "bpr"]
    tests = len(datasets) * len(rivals)
    leads = {}
    for dataset in datasets:
        spearman = _by_seed(metrics, "spearman", dataset, ["bpr", *rivals])
        for rival in rivals:
            case = f"{names.method(rival)} on {names.dataset(dataset)}"
            leads[case] = mean_interval(spearman["bpr"] - spearman[rival], tests)
    return all_above("BPR's lead in Spearman over another method", leads, 0)


def worse_on_unseen(
    metrics: pd.DataFrame, datasets: Sequence[str], methods: Sequence[str]
) -> Finding:
    """Judge whether each method has a lower Spearman on the second test set than on the first."""
    if len(datasets) < 2:
        return UNMEASURED
    source, unseen = datasets
    on_source = _by_seed(metrics, "spearman", source, methods)
    on_unseen = _by_seed(metrics, "spearman", unseen, methods)
    drops = {}
    for method in methods:
        drop = on_source[method] - on_unseen[method]
        drops[names.method(method)] = mean_interval(drop, len(methods))
    quantity = f"The drop in Spearman from {names.dataset(source)} to {names.dataset(unseen)}"
    return all_above(quantity, drops, 0)


def pixels_predict_poorly(
    metrics: pd.DataFrame, baselines: pd.DataFrame, source: str, methods: Sequence[str]
) -> Finding:
    """Judge whether the methods do little better than two baselines that never see an image.

    One always predicts the mean score, and the other the mean score of the image's class.
    """
    baseline = baselines[baselines["dataset"] == source].groupby("baseline")["value"].first()
    tests = len(methods) + 1  # Each method's ranking, and the fit of regression.

    errors = _by_seed(metrics, "mse", source, ["regression"])["regression"]
    explained = mean_interval(1 - errors / baseline["constant"], tests)
    case = f"Regression on {names.dataset(source)}"
    fit = all_below("The share of the scores' variance explained", {case: explained}, POOR_FIT)

    spearman = _by_seed(metrics, "spearman", source, methods)
    leads = {}
    for method in methods:
        case = f"{names.method(method)} on {names.dataset(source)}"
        leads[case] = mean_interval(spearman[method] - baseline["class-mean"], tests)
    quantity = "The lead in Spearman over giving each image its class's mean score"
    ranking = all_below(quantity, leads, BEYOND_CLASS_MEAN)
    return both(fit, ranking)


def does_not_help(metrics: pd.DataFrame, variant: str) -> Finding:
    """Judge whether a variant gains next to nothing, on each test set."""
    table = gains(metrics, tests=metrics["dataset"].nunique())
    intervals = {}
    for row in table[table["variant"] == variant].itertuples():
        case = f"{names.method(row.method)} on {names.dataset(row.dataset)}"
        intervals[case] = Interval(row.gain, row.gain_low, row.gain_high)
    return all_below("The gain in Spearman", intervals, HELPS)


def _divergence_check(form: str, has_diverged: pd.Series, outcome: Outcome) -> Check:
    """Return the row of evidence for one form of the loss, from a flag for each run."""
    is_judged = outcome != "not judged"
    return Check(
        quantity="The share of runs that diverged",
        case=f"The loss {form} ({has_diverged.sum()} of {len(has_diverged)} runs)",
        must_be="equal to 1" if is_judged else "",
        interval=Interval(has_diverged.mean()),
        outcome=outcome,
        decides=is_judged,
    )


def logarithm_diverges(metrics: pd.DataFrame) -> Finding:
    """Judge whether every run diverges with the logarithmic loss, as the paper prints it.

    The authors' code has that loss with the opposite sign. Its runs are counted, and not judged.
    """
    # A run's flag is repeated for each test set. Keep one for each run.
    has_diverged = diverged(metrics).groupby(["variant", "seed"]).all()
    if "naive_log_bpr" not in has_diverged:
        return UNMEASURED
    printed = has_diverged["naive_log_bpr"]
    outcome: Outcome = "undecided"
    if len(printed) >= ENOUGH_RUNS and printed.all():
        outcome = "supports"
    elif len(printed) >= ENOUGH_RUNS and not printed.any():
        outcome = "contradicts"
    checks = [_divergence_check("as the paper prints it", printed, outcome)]
    evidence = (
        f"With the loss as the paper prints it, {printed.sum()} of {len(printed)} runs diverged. "
        "The claim needs all to."
    )

    if "turned_log_bpr" in has_diverged:
        turned = has_diverged["turned_log_bpr"]
        checks.append(_divergence_check("with the sign of the authors' code", turned, "not judged"))
        evidence += f" With the sign of the authors' code, {turned.sum()} of {len(turned)} did."
    rule = (
        f"The claim holds if all of at least {ENOUGH_RUNS} runs diverge, and fails if none does. "
        "A run has diverged if it overflows, or ends with one score for every image."
    )
    return Finding(VERDICT_OF[outcome], evidence, rule, tuple(checks))


def _best(predictors: pd.DataFrame) -> pd.Series:
    return predictors.loc[predictors["spearman"].idxmax()]


def _lead(first: pd.Series, second: pd.Series, tests: int) -> Interval:
    """Return one predictor's lead in Spearman over another.

    The interval combines their two bootstrap intervals, and is corrected for `tests` comparisons.
    """
    lead = first["spearman"] - second["spearman"]
    width = np.hypot(first["ci_high"] - first["ci_low"], second["ci_high"] - second["ci_low"])
    correction = stats.norm.isf(ALPHA / 2 / tests) / stats.norm.isf(ALPHA / 2)
    half_width = correction * width / 2
    return Interval(lead, lead - half_width, lead + half_width)


def neighbours_explain(
    predictors: pd.DataFrame, neighbours: Collection[str], methods: Collection[str]
) -> Finding:
    """Judge whether the labels of an image's neighbours beat the paper's methods.

    Each side is the best of several, so the intervals are corrected for every such pair.

    Args:
        predictors: The table predictors.csv, with a Spearman for each predictor and test set.
        neighbours, methods: The names in it of each side's predictors.
    """
    tests = len(neighbours) * len(methods) * predictors["dataset"].nunique()
    leads = {}
    for dataset, rows in predictors.dropna(subset="spearman").groupby("dataset", sort=False):
        title = names.dataset(str(dataset))
        by_neighbours = rows[rows["predictor"].isin(neighbours)]
        by_methods = rows[rows["predictor"].isin(methods)]
        if by_neighbours.empty or by_methods.empty:
            leads[title] = Interval()
            continue
        neighbour = _best(by_neighbours)
        method = _best(by_methods)
        pair = " over ".join(names.predictor(each["predictor"]) for each in (neighbour, method))
        leads[f"{pair} on {title}"] = _lead(neighbour, method, tests)
    quantity = "The lead in Spearman of the best neighbours over the paper's best method"
    return all_above(quantity, leads, 0)
