"""The answer to whether order matters on Tiny ImageNet, beside the paper and our CIFAR runs.

Those runs are a variation of the ordering study, whose reference may hold only some of its seeds.
The answer rests on the *carried share*: the part of the variance across folds that is the same
under every seed. `as_cube` arranges the accuracies of the seeds that have all their runs.
"""

import numpy as np
import pandas as pd

from learnorder.reporting import names
from learnorder.reporting.text import counted
from learnorder.studies.claims import conditions
from learnorder.studies.claims.ordering import SEEDS, as_cube, carried_share, order_matters
from learnorder.studies.report import published
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS, Answer
from learnorder.studies.report.answers.order import ONE_MORE_SEED, REPORT_THE_ORDER, TESTS
from learnorder.studies.report.page_tables import PageTable, page_table
from learnorder.studies.report.papers import rejections
from learnorder.studies.report.study_results import StudyResults

QUESTION = "Does order matter on ImageNet's photographs?"
PAPER = "ImageNet (the paper)"
TITLE = "Tiny ImageNet"
SMALLER = (
    "Tiny ImageNet has 200 of ImageNet's classes. We shrink it to 32 pixels, for narrow networks, "
    "and shift the images twice as far as CIFAR's."
)
CARRIED = ["carried", "carried_low", "carried_high"]


def _whole_seeds(metrics: pd.DataFrame) -> int:
    """Count the seeds that have all their runs. Only these enter `carried_share`."""
    cube = as_cube(metrics)
    return 0 if cube is None else cube.shape[SEEDS]


def _summary_row(title: str, results: StudyResults) -> dict[str, object]:
    metrics = results.metrics()
    p_values = results.table("ordering/table1")["acc1_p"]
    share = carried_share(metrics)
    return {
        "Data": title,
        "Settings in which folds differ": rejections(p_values) if p_values.count() else "not yet",
        **dict(zip(CARRIED, share, strict=True)),
        "Accuracy@1": conditions.accuracy_range(metrics),
        "seeds": _whole_seeds(metrics),
    }


def _summary(ours: dict[str, StudyResults]) -> PageTable:
    theirs = published.published().query("metric == 'acc1_p'")["published"]
    paper = {
        "Data": PAPER,
        "Settings in which folds differ": rejections(theirs),
        **dict.fromkeys(CARRIED, np.nan),
        "Accuracy@1": "",
        "seeds": published.ORDERING_SEEDS,
    }
    rows = [paper, *(_summary_row(title, results) for title, results in ours.items())]
    caption = (
        "How often the paper's ANOVA of accuracy@1 rejects, and the share of the order's variance "
        "that carries across seeds, with its 95% interval. Both are from the runs of Table 1."
    )
    return page_table("tiny-imagenet", pd.DataFrame(rows), caption)


def _table1_rows(results: StudyResults) -> pd.DataFrame:
    """Return the tests and the share carried across seeds, for each setting with enough runs."""
    tests = results.table("ordering/table1").set_index("setting")
    shares = results.table("ordering/variance").set_index("setting")[CARRIED]
    return tests.join(shares).dropna(subset="acc1_p")


def _papers_rows() -> pd.DataFrame:
    """Return the paper's Table 1 by setting, with empty columns for the carried share."""
    printed = published.published().query("study == 'ordering'")
    table = printed.pivot_table("published", "setting", "metric", sort=False)
    return table.reindex(columns=[*table.columns, *CARRIED])


def _table1(ours: dict[str, StudyResults]) -> PageTable:
    """Return a table in which each of the paper's settings is followed by our versions of it."""
    tables = {PAPER: _papers_rows()}
    for title, results in ours.items():
        tables[title] = _table1_rows(results)

    printed = list(tables[PAPER].index)
    not_printed = [setting for setting in published.ordering_grid() if setting not in printed]
    rows = []
    for papers_setting in printed + not_printed:
        for title, table in tables.items():
            for setting in table.index.intersection(published.stand_ins(papers_setting)):
                name = f"{title}: {names.setting(setting)}"
                rows.append({"Data and setting": name, **table.loc[setting]})
    caption = (
        f"Table 1 on each data set. {TESTS} Each of the four settings that the paper prints is "
        "followed by those that scale it down. Our other settings come last. A setting is listed "
        "once it has two seeds."
    )
    return page_table("tiny-imagenet-table1", pd.DataFrame(rows), caption)


def _in_printed_settings(tiny: StudyResults) -> str:
    """Say what the ANOVA finds in our versions of the settings that the paper prints."""
    stand_ins = []
    for setting in _papers_rows().index:
        stand_ins += published.stand_ins(setting)
    p_values = _table1_rows(tiny)["acc1_p"].filter(items=stand_ins)
    return f"Among those that the paper prints, they differ in {rejections(p_values)}."


def answer(tiny: StudyResults, cifar: StudyResults) -> Answer:
    """Apply the rule of the claim "Order changes the result" to the grid on Tiny ImageNet.

    Args:
        tiny: The ordering study on Tiny ImageNet, with however many seeds it has so far.
        cifar: The ordering study of the scale itself.
    """
    metrics = tiny.metrics()
    cube = as_cube(metrics)
    share = carried_share(metrics)
    if cube is None or np.isnan(share.low):
        action = TOO_FEW_RUNS
        seeds = counted(_whole_seeds(metrics), "whole seed")
        reason = f"{TITLE} has {seeds} so far, and a test of the folds needs two."
    else:
        action = {
            "holds": f"Expect it to matter there too. {REPORT_THE_ORDER}",
            "fails": f"Expect no order to be reliably better there. {ONE_MORE_SEED}",
            "inconclusive": f"These runs do not settle it. {ONE_MORE_SEED}",
        }[order_matters(cube).verdict]
        p_values = tiny.table("ordering/table1")["acc1_p"]
        reason = (
            f"On {TITLE}, with {cube.shape[SEEDS]} seeds, {share:.0%} of the variance between "
            "orders is shared by all seeds. The paper's ANOVA finds that folds differ in "
            f"{rejections(p_values)} settings. {_in_printed_settings(tiny)}"
        )
        if tiny.head.partial:
            action = f"Provisional, from {cube.shape[SEEDS]} seeds. {action}"
    ours = {TITLE: tiny, cifar.data: cifar}
    caveats = [
        *conditions.unfinished_networks(metrics),
        SMALLER,
        *conditions.low_accuracy(metrics),
        *conditions.mixed_machines(tiny),
    ]
    return Answer(action, reason, [_summary(ours), _table1(ours)], caveats)
