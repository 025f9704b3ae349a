"""The answers to the questions on how much the order of the data matters.

Each public function is named after a study, and reads its tables. It returns the `Answer` that the
report shows: an action that a rule on the numbers picks, its reason, short tables and caveats.
"""

import numpy as np
import pandas as pd

from learnorder.reporting import names
from learnorder.reporting.cells import p_value
from learnorder.reporting.text import counted
from learnorder.stats.classification import expected_missing
from learnorder.stats.intervals import ALPHA, Interval
from learnorder.studies.claims import conditions
from learnorder.studies.claims.ordering import carried_share
from learnorder.studies.report import papers
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS, Answer
from learnorder.studies.report.page_tables import PageTable, page_table, with_row_names
from learnorder.studies.report.published import (
    TABLE1_METRICS,
    published,
    stand_ins,
    with_published,
)
from learnorder.studies.report.published_table import PAPERS_BATCH, PAPERS_CLASSES, beside_ours
from learnorder.studies.report.study_results import StudyResults

REPORT_THE_ORDER = "Compare methods over several orders of the data, and report the orders' seeds."
ONE_MORE_SEED = "Count the order as one more seed, and average over several."
TESTS = (
    "The p-values of a one-way ANOVA that asks whether the folds differ, and how many pairs of "
    "folds differ in accuracy@1."
)


def _with_papers_setting(setting: str) -> str:
    """Name one of our settings, and the paper's setting that it scales down, if there is one."""
    for theirs in published().query("study == 'ordering'")["setting"].unique():
        if setting != theirs and setting in stand_ins(theirs):
            return f"{names.setting(setting)} (paper: {names.setting(theirs)})"
    return names.setting(setting)


def _table1(results: StudyResults) -> list[PageTable]:
    """Return our Table 1 with the paper's values in it, or in a second table if no row matches."""
    rows = with_published(results.table("ordering/summary"))
    table = pd.DataFrame(index=pd.Index(rows["setting"].unique(), name="setting"))
    for metric, by_setting in rows.set_index("setting").groupby("metric", sort=False):
        values = by_setting[["value", "published"]]
        if metric != "significant_pairs":
            values = values.map(p_value)
        heading = names.METRICS[str(metric)]
        table[f"{heading}, ours"] = values["value"]
        table[f"{heading}, paper"] = values["published"]
    table["note"] = rows.groupby("setting")["note"].first()

    if rows["published"].notna().any():
        caption = (
            f"Table 1. {TESTS} The paper prints four of its eight settings, on ImageNet. Each "
            "stands beside our setting that is the same or scales it down."
        )
        table.index = table.index.map(_with_papers_setting)
        return [page_table("ordering-table1", table.reset_index(), caption)]
    theirs = published().query("study == 'ordering'")
    theirs = theirs.pivot_table("published", "setting", "metric", sort=False).reset_index()
    return [
        page_table("ordering-table1", table.reset_index(), f"Table 1. {TESTS}"),
        page_table("ordering-paper", theirs, "The paper's Table 1, on ImageNet."),
    ]


def _batches_in_words(batch_size: int, classes: int) -> str:
    chance = expected_missing(np.full(classes, 1 / classes), batch_size)
    return f"batches of {batch_size} from {classes:,} classes, where chance gives {chance:.0f}"


def _results_in_text(results: StudyResults) -> PageTable:
    """Return the paper's counts of the classes that one fold's batch has and another's lacks."""
    rows = beside_ours(results)
    rows = rows[~rows["metric"].isin(TABLE1_METRICS)]
    theirs = _batches_in_words(PAPERS_BATCH, PAPERS_CLASSES)
    caption = f"The counts in the paper's text are for {theirs}."
    if rows["ours"].notna().any():
        batches = results.table("ordering/batches")
        batch_size = batches.groupby(["fold", "batch"])["count"].sum().max()
        caption += f" Ours are for {_batches_in_words(batch_size, batches['label'].nunique())}."
    shown = pd.DataFrame(
        {"Result": rows["quantity"], "paper": rows["published"], "ours": rows["ours"]}
    )
    return page_table("ordering-text", shown, caption)


def ordering(results: StudyResults) -> Answer:
    """Say whether the paper's test finds an effect of order in most settings."""
    p_values = results.table("ordering/table1")["acc1_p"].dropna()
    if p_values.empty:
        action = TOO_FEW_RUNS
    elif (p_values < ALPHA).mean() > 0.5:
        action = REPORT_THE_ORDER
    else:
        action = ONE_MORE_SEED
    tables = [*_table1(results), _results_in_text(results)]
    caveats = [*conditions.low_accuracy(results.metrics()), *conditions.mixed_machines(results)]
    return Answer(action, papers.ordering_table1(results), tables, caveats)


def more_folds(results: StudyResults) -> Answer:
    """Say whether an order that did well under one seed is worth keeping for another."""
    metrics = results.metrics()
    share = carried_share(metrics)  # The part of the order's variance that all seeds share.
    if pd.isna(share.low):
        return Answer(TOO_FEW_RUNS, "It takes two seeds with at least four folds each.")
    if share.high < 0.5:
        action = "Do not search for a lucky order: most of its gain is gone under another seed."
    elif share.low > 0.5:
        action = "Keep an order that did well: most of its gain stays under another seed."
    else:
        action = "Try an order under several seeds before you call it good."
    reason = (
        f"With {metrics['fold'].nunique()} orders in each setting, {share:.0%} of the variance "
        "between orders is shared by all seeds. The rest helps one seed and harms another."
    )

    columns = ["setting", "carried", "carried_low", "carried_high"]
    caption = "The share of the order's variance that carries across seeds, with its 95% interval."
    table = page_table("carried", results.table("more_folds/variance")[columns], caption)
    caveats = [*conditions.low_accuracy(metrics), *conditions.mixed_machines(results)]
    return Answer(action, reason, [table], caveats)


def noise(results: StudyResults) -> Answer:
    """Say whether another order moves accuracy more than the smallest possible disturbance."""
    table = results.table("ordering/noise")
    setting = table["setting"].iloc[0]  # The grid's first, in which every source was varied.
    rows = table[table["setting"] == setting]
    by_order = rows[rows["source"] == "order"].iloc[0]
    ratio = Interval(by_order["vs_rounding"], by_order["ratio_low"], by_order["ratio_high"])
    if pd.isna(ratio.low):
        return Answer(TOO_FEW_RUNS, "It takes two seeds with at least two runs each.")
    if ratio.low > 1:
        action = "When you repeat a short training, vary the order too, and not only the weights."
    else:
        action = ONE_MORE_SEED
    reason = (
        f"Another order causes {ratio:.1f} times as much variance in accuracy as a rounding error "
        "does, which changes only the last bit of each initial weight."
    )

    short = rows[["source", "sd", "ci_low", "ci_high"]].rename(columns={"source": "What is varied"})
    caption = (
        "The standard deviation of accuracy@1 when only one thing is varied, in points, with its "
        "95% interval."
    )
    metrics = results.metrics()
    caveats = [
        f"This is one setting: {names.setting(setting)}.",
        *conditions.low_accuracy(metrics[metrics["setting"] == setting]),
    ]
    return Answer(action, reason, [page_table("noise", short, caption)], caveats)


def _decay_helps(longest: pd.DataFrame) -> bool:
    """Say whether the interval of the order's effect is lower with a decaying rate than without.

    The two intervals must not overlap.
    """
    is_constant = longest["schedule"] == "constant"
    at_most = longest.loc[~is_constant, "ci_high"].min()
    at_least = longest.loc[is_constant, "ci_low"].min()
    return bool(at_most < at_least)


def persistence(results: StudyResults) -> Answer:
    """Say what is left of the order's effect at the end of the longest training."""
    table = results.table("ordering/persistence")
    epochs = int(table["epochs"].max())
    longest = table[table["epochs"] == epochs].dropna(subset="order_sd")
    if longest.empty:
        return Answer(TOO_FEW_RUNS, "It takes at least two orders under one seed.")
    action = ONE_MORE_SEED
    if _decay_helps(longest):
        action = f"Let the learning rate decay, which shrinks the order's effect. {ONE_MORE_SEED}"

    effects = []
    for row in longest.itertuples():
        rate = "constant" if row.schedule == "constant" else "decaying"
        effects.append(f"{row.order_sd:.2f} points with a {rate} rate")
    beyond_rounding = (table["ratio_low"] > 1).sum()
    reason = (
        f"After {counted(epochs, 'epoch')}, another order moves accuracy by "
        f"{papers.listed(effects)}. The order's effect is significantly above that of "
        f"rounding errors in {beyond_rounding or 'none'} of the {len(table)} trainings."
    )

    columns = ["order_sd", "ci_low", "ci_high", "rounding_sd", "rounding_low", "rounding_high"]
    short = with_row_names(
        table[["epochs", "schedule", *columns]], ["epochs", "schedule"], "Training"
    )
    caption = (
        "The standard deviation (SD) of accuracy, in points, between orders and between roundings "
        "of the initial weights, with 95% intervals. A linear rate decays to 0."
    )
    caveats = [f"Each deviation rests on only {table['runs'].max()} runs."]
    return Answer(action, reason, [page_table("persistence", short, caption)], caveats)
