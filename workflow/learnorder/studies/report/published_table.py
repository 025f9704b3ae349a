"""published.csv: every result that the papers print, beside our measurement of the same thing.

Ours is left empty where we have nothing like it, as on the digits or on a user's images.

Each of a paper's numbers is a `Result`, and `_our_cscore` or `_our_ordering` finds ours for it. In
the ordering study, ours may come from a *stand-in*: a setting that scales the paper's down, with a
narrower network or a smaller batch. The column `measured_on` says which.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.reporting import cells, names, provenance
from learnorder.reporting.tables import write_table
from learnorder.stats.intervals import Interval, mean_interval
from learnorder.studies.report import published
from learnorder.studies.report.study_results import StudyResults, read_studies

COLUMNS = [
    *("study", "quantity", "dataset", "published"),
    *("ours", "ci_low", "ci_high", "comparable", "measured_on"),
]
PAPERS_BATCH = 512  # The ordering paper counts the classes in batches of this size.
PAPERS_CLASSES = 1000
COUNTS = ["significant_pairs", "classes_only_in_fold_1", "classes_only_in_fold_8"]
# Each metric in words. The braces take the method, the setting or the batch.
QUANTITIES = {
    "spearman": "Spearman of {}",
    "spearman_std": "SD over seeds of the Spearman of {}",
    "mse": "MSE of regression",
    "rmse": "Root of the MSE of regression",
    "pair_accuracy": "Pair accuracy of BPR",
    "lowest_spearman": "Lowest Spearman of any method",
    "highest_spearman": "Highest Spearman of any method",
    "commonest_score": "Commonest C-score",
    "ndcg5_p": "NDCG@5 p-value of {}",
    "acc1_p": "Accuracy@1 p-value of {}",
    "acc5_p": "Accuracy@5 p-value of {}",
    "significant_pairs": "Significant pairs of folds of {}",
    "classes_only_in_fold_1": "Classes in {} of fold 1 that fold 8 lacks",
    "classes_only_in_fold_8": "Classes in {} of fold 8 that fold 1 lacks",
}


class Result(NamedTuple):
    """One number that a paper prints."""

    study: str
    dataset: str
    setting: str  # Such as "bpr", "resnet18-lr0.1-b512" or "batch-9". It may be empty.
    metric: str  # A key of `QUANTITIES`.
    published: float


class Ours(NamedTuple):
    """Our measurement of what a paper's number measures."""

    interval: Interval = Interval()
    comparable: bool = False
    measured_on: str = ""


def _papers_results(study: str) -> list[Result]:
    """Return a paper's numbers. Each standard deviation in its Table 1 is a separate result."""
    table = published.all_results()
    results = []
    for row in table[table["study"] == study].itertuples():
        result = Result(study, row.dataset, row.setting, row.metric, row.published)
        results.append(result)
        if pd.notna(row.published_std):
            results.append(result._replace(metric="spearman_std", published=row.published_std))
    return results


def _commonest_score(histograms: pd.DataFrame, dataset: str) -> Interval:
    """Return the centre of the fullest bar of Figure 1."""
    bars = histograms[histograms["dataset"] == dataset]
    low_edge = bars.loc[bars["count"].idxmax(), "low"]
    return Interval(low_edge + 0.5 / len(bars))


def _cscore_interval(result: Result, metrics: pd.DataFrame) -> Interval:
    """Return our mean over the seeds. `metrics` has the paper's methods, on the result's data."""

    def by_seed(metric: str, method: str) -> pd.Series:
        return metrics.loc[(metrics["metric"] == metric) & (metrics["setting"] == method), "value"]

    if result.metric == "spearman_std":
        return Interval(by_seed("spearman", result.setting).std())
    if result.metric == "rmse":
        return mean_interval(np.sqrt(by_seed("mse", result.setting)))
    if result.metric in ("lowest_spearman", "highest_spearman"):
        means = metrics[metrics["metric"] == "spearman"].groupby("setting")["value"].mean()
        return Interval(means.min() if result.metric == "lowest_spearman" else means.max())
    return mean_interval(by_seed(result.metric, result.setting))


def _our_cscore(result: Result, results: StudyResults, metrics: pd.DataFrame) -> Ours:
    head = results.head
    if head.first_dataset != published.CSCORE_SOURCE or result.dataset not in head.datasets:
        return Ours()
    title = head.datasets[result.dataset]
    comparable = bool(head.comparable)  # It lists all the paper's methods, or none.
    if result.metric == "commonest_score":
        histograms = results.table("cscore/histograms")
        return Ours(_commonest_score(histograms, result.dataset), comparable, title)

    is_papers_method = metrics["setting"].isin(published.all_results()["setting"])
    metrics = metrics[is_papers_method & (metrics["dataset"] == result.dataset)]
    network = names.network(head.settings["cscore"]["network"]["name"])
    return Ours(_cscore_interval(result, metrics), comparable, f"{title}; {network}")


def _our_test_of_folds(result: Result, results: StudyResults, summary: pd.DataFrame) -> Ours:
    """Return a cell of our Table 1, from the closest setting that we ran."""
    by_setting = summary[summary["metric"] == result.metric].set_index("setting")
    for setting in published.stand_ins(result.setting):
        if setting in by_setting.index:
            row = by_setting.loc[setting]
            measured_on = f"{results.data}; {names.setting(setting)}"
            return Ours(Interval(row["value"]), bool(row["comparable"]), measured_on)
    return Ours()


def _our_missing_classes(result: Result, results: StudyResults, summary: pd.DataFrame) -> Ours:
    """Count the classes that a batch has in one of the folds 1 and 8, and lacks in the other."""
    batches = results.table("ordering/batches")
    batch = batches[batches["batch"] == int(result.setting.removeprefix("batch-"))]
    counts = batch.pivot(index="label", columns="fold", values="count")
    if set(counts.columns) != {1, 8}:  # We ran fewer than 8 folds, or an epoch has no such batch.
        return Ours()
    if result.metric == "classes_only_in_fold_1":
        is_missing = (counts[1] > 0) & (counts[8] == 0)
    else:
        is_missing = (counts[8] > 0) & (counts[1] == 0)

    batch_size = counts[1].sum()
    comparable = bool(summary["comparable"].any() and batch_size == PAPERS_BATCH)
    measured_on = f"{results.data}; batches of {batch_size}, from {len(counts):,} classes"
    return Ours(Interval(is_missing.sum()), comparable, measured_on)


def _our_ordering(result: Result, results: StudyResults, summary: pd.DataFrame) -> Ours:
    if results.head.first_dataset not in published.ORDERING_DATASETS:
        return Ours()
    if result.metric in published.TABLE1_METRICS:
        return _our_test_of_folds(result, results, summary)
    return _our_missing_classes(result, results, summary)


def _row(result: Result, ours: Ours) -> dict[str, object]:
    if np.isnan(ours.interval.value):
        ours = Ours()
    if result.setting.startswith("batch-"):
        subject = result.setting.replace("-", " ")
    else:
        subject = names.setting(result.setting)
    return {
        "study": result.study,
        "quantity": QUANTITIES[result.metric].format(subject),
        "dataset": result.dataset,
        "published": result.published,
        "ours": ours.interval.value,
        "ci_low": ours.interval.low,
        "ci_high": ours.interval.high,
        "comparable": ours.comparable,
        "measured_on": ours.measured_on,
        "metric": result.metric,
    }


def beside_ours(results: StudyResults) -> pd.DataFrame:
    """Return one paper's rows of published.csv, with each result's `metric` as a last column."""
    theirs = _papers_results(results.name)
    if results.name == "cscore":
        metrics = results.metrics()
        rows = [_row(result, _our_cscore(result, results, metrics)) for result in theirs]
    else:
        summary = results.table("ordering/summary")
        rows = [_row(result, _our_ordering(result, results, summary)) for result in theirs]
    return pd.DataFrame(rows)


def _as_text(metric: str, interval: Interval) -> str:
    if metric in COUNTS:
        return cells.number(interval.value, decimals=0)
    if metric.endswith("_p"):
        return cells.p_value(interval.value)
    if np.isnan(interval.low):
        return cells.number(interval.value, cells.P_DECIMALS)
    return f"{interval:.{cells.P_DECIMALS}f}"


def _for_reading(table: pd.DataFrame) -> pd.DataFrame:
    theirs = []
    ours = []
    for row in table.itertuples():
        theirs.append(_as_text(row.metric, Interval(row.published)))
        ours.append(_as_text(row.metric, Interval(row.ours, row.ci_low, row.ci_high)))
    shown = table.assign(paper=theirs, ours=ours, ours_is_from=table["measured_on"])
    columns = ["quantity", "dataset", "paper", "ours", "ours_is_from"]
    if table["comparable"].any():  # Otherwise the caption says so.
        columns.append("comparable")
    return shown[columns]


def main(measurements: list[Path], table: Path) -> None:
    """Write the table, from the files of one or both papers: their measurements and summaries."""
    papers = list(read_studies(measurements).values())
    rows = pd.concat(map(beside_ours, papers), ignore_index=True)
    heads = [results.head for results in papers]
    caption = (
        "Every result that the papers print, and ours with its 95% interval over seeds. The values "
        "from a paper's text are approximate, but for counts. "
        f"{published.comparability(rows['comparable'])} "
        f"Scale: {heads[0].scale}.{provenance.caveats(*heads)}"
    )
    write_table(table, rows[COLUMNS], caption, _for_reading(rows))
