"""The rules for the cscore paper's claims."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from learnorder.stats.intervals import ALPHA, Interval, mean_interval
from learnorder.studies.claims.verdicts import UNMEASURED, Finding, all_above, all_below, both
from learnorder.studies.variants.table import FORMS, diverged, gains

HELPS = 0.02  # A gain in Spearman.
BEYOND_CLASS_MEAN = 0.05  # The same.
POOR_FIT = 0.25  # The share of the constant's squared error that regression removes.
ENOUGH_RUNS = 3


def _by_seed(
    metrics: pd.DataFrame, metric: str, datasets: Sequence[str], methods: Sequence[str]
) -> pd.DataFrame:
    """Seeds x (data set, method). What was not run is undefined, and so cannot support a claim."""
    wide = metrics[metrics["metric"] == metric].pivot(
        index="seed", columns=["dataset", "setting"], values="value"
    )
    return wide.reindex(columns=pd.MultiIndex.from_product([datasets, methods]))


def bpr_ranks_best(
    metrics: pd.DataFrame, datasets: Sequence[str], methods: Sequence[str]
) -> Finding:
    rivals = [method for method in methods if method != "bpr"]
    wide = _by_seed(metrics, "spearman", datasets, ["bpr", *rivals])
    tests = len(datasets) * len(rivals)
    leads = {
        f"{rival} on {dataset}": mean_interval(wide[dataset, "bpr"] - wide[dataset, rival], tests)
        for dataset in datasets
        for rival in rivals
    }
    return all_above("BPR's lead in Spearman", leads, 0)


def worse_on_unseen(
    metrics: pd.DataFrame, datasets: Sequence[str], methods: Sequence[str]
) -> Finding:
    if len(datasets) < 2:
        return UNMEASURED
    wide = _by_seed(metrics, "spearman", datasets, methods)
    drops = wide[datasets[0]] - wide[datasets[1]]
    intervals = {method: mean_interval(drops[method], len(methods)) for method in methods}
    return all_above("The drop in Spearman on the unseen task", intervals, 0)


def pixels_predict_poorly(
    metrics: pd.DataFrame, baselines: pd.DataFrame, source: str, methods: Sequence[str]
) -> Finding:
    level = baselines[baselines["dataset"] == source].groupby("baseline")["value"].first()
    tests = len(methods) + 1
    leads = _by_seed(metrics, "spearman", [source], methods)[source] - level["class-mean"]
    errors = _by_seed(metrics, "mse", [source], ["regression"])[source, "regression"]
    return both(
        all_below(
            "The share of the constant's error removed",
            {"regression": mean_interval(1 - errors / level["constant"], tests)},
            POOR_FIT,
        ),
        all_below(
            "The lead over the class mean's Spearman",
            {method: mean_interval(leads[method], tests) for method in methods},
            BEYOND_CLASS_MEAN,
        ),
    )


def does_not_help(variants: pd.DataFrame, variant: str) -> Finding:
    rows = gains(variants, variants["dataset"].nunique())
    rows = rows[rows["variant"] == variant].set_index("dataset")[["gain", "gain_low", "gain_high"]]
    intervals = {str(dataset): Interval(*row) for dataset, row in rows.iterrows()}
    return all_below("The gain in Spearman", intervals, HELPS)


def logarithm_diverges(variants: pd.DataFrame) -> Finding:
    """The claim is about the loss that the paper prints. Their code has another."""
    runs = diverged(variants).groupby(["variant", "seed"]).all()
    counts = [f"{runs[v].sum():.0f} of {len(runs[v])} {FORMS[v]}" for v in FORMS if v in runs]
    if "naive_log_bpr" not in runs:
        return UNMEASURED
    evidence = f"Runs that overflowed, or ended with one score for all images: {'; '.join(counts)}."
    printed = runs["naive_log_bpr"]
    if len(printed) < ENOUGH_RUNS or printed.nunique() > 1:
        return Finding(evidence, "inconclusive")
    return Finding(evidence, "holds" if printed.all() else "fails")


def neighbours_explain(
    predictors: pd.DataFrame, neighbours: Collection[str], methods: Collection[str]
) -> Finding:
    """Both sides are the best of several, so the interval is widened for every such pair."""
    tests = len(neighbours) * len(methods) * predictors["dataset"].nunique()
    leads = {}
    for dataset, rows in predictors.dropna(subset="spearman").groupby("dataset", sort=False):
        sides = [rows[rows["predictor"].isin(names)] for names in (neighbours, methods)]
        leads[str(dataset)] = Interval()
        if all(len(side) for side in sides):
            ours, theirs = (side.loc[side["spearman"].idxmax()] for side in sides)
            widening = stats.norm.isf(ALPHA / 2 / tests) / stats.norm.isf(ALPHA / 2)
            reach = widening * np.hypot(*(r["ci_high"] - r["ci_low"] for r in (ours, theirs))) / 2
            lead = ours["spearman"] - theirs["spearman"]
            leads[str(dataset)] = Interval(lead, lead - reach, lead + reach)
    return all_above("The best neighbour predictor's lead over the paper's best method", leads, 0)
