"""The report's opening: what each paper ran and found, beside what we ran and found.

`results` is the study "cscore" or "ordering". Its table `summary` is our Table 1 in long form, and
`published()` is the papers' in the same form.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from learnorder.reporting import names
from learnorder.stats.intervals import ALPHA
from learnorder.studies.claims import conditions
from learnorder.studies.report.published import published
from learnorder.studies.report.study_results import StudyResults


class Paper(NamedTuple):
    title: str
    authors: str
    arxiv: str
    summary: str
    ran: str  # The paper's own data, networks and numbers of runs.


PAPERS = {
    "cscore": Paper(
        title="A Study on the Predictability of Sample Learning Consistency",
        authors="Raymond-Sáez, Hurtado and Soto",
        arxiv="2207.03571",
        summary=(
            "An image's C-score is how often a network that was trained without it gets it right, "
            "so an easy image has a high one. The paper finds that pixels alone predict it poorly, "
            "and worse on another data set. It compares regression, sorting the scores into bins, "
            "and BPR (Bayesian personalised ranking), which learns to rank pairs of images and "
            "does best. The measure is Spearman's correlation: 0 is chance, and 1 is perfect."
        ),
        ran=(
            "CIFAR-100 and CIFAR-10. ResNet-18 (11 million parameters), trained for 200 epochs, "
            "with 10 seeds."
        ),
    ),
    "ordering": Paper(
        title="The Effect of Data Ordering in Image Classification",
        authors="Can and Ezen-Can",
        arxiv="2001.05857",
        summary=(
            "The paper finds that the order of the training images changes a network's accuracy. "
            "A fold is one random order of all the images, and a seed sets the initial weights "
            "and the augmentation."
        ),
        ran=(
            "ImageNet. ResNet-18 and DenseNet-121 (11 and 7 million parameters), trained for "
            "1 epoch, with 10 folds and 5 seeds."
        ),
    ),
}


class Overview(NamedTuple):
    """A paper, and our attempt at it."""

    paper: Paper
    ran: str  # Our data, networks and numbers of runs.
    reproduced: str  # Says whether our runs had the paper's data, network and schedule.
    table1: str  # What our Table 1 says, beside the paper's.


def listed(items: Sequence[str]) -> str:
    """Return "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def _runs_so_far(results: StudyResults) -> str:
    """Say which runs a reference holds, if it does not hold them all."""
    part = results.head.partial
    if not part:
        return ""
    if results.name == "cscore":
        planned = results.head.settings["cscore"]["methods"]
        runs = Counter(run.keys["setting"] for run in results.runs)
        counts = [f"{runs[method]} of {names.method(method)}" for method in planned]
    else:
        planned = [model["name"] for model in results.head.settings["ordering"]["models"]]
        runs = Counter(run.keys["model"] for run in results.runs)
        counts = [f"{runs[model]} of {names.network(model)}" for model in planned]
    return f" So far we have {part.runs:,} of the planned {part.planned:,} runs: {listed(counts)}."


def _reproduced(summary: pd.DataFrame) -> str:
    rows = summary["comparable"]
    if rows.all():
        return "Yes. Our data, networks and schedule are the paper's."
    if rows.any():
        return (
            f"In part. {rows.sum()} of the {len(rows)} rows of our Table 1 have the paper's data, "
            "network and schedule."
        )
    return (
        "No. Our data, network or schedule differ from the paper's. Our numbers show whether its "
        "pattern returns, and are not expected to equal its own."
    )


def _best_methods(rows: pd.DataFrame, column: str, titles: dict[str, str]) -> str:
    """Return the best Spearman on each test set, such as "0.443 on CIFAR-100 (BPR)"."""
    phrases = []
    for dataset, tested in rows.dropna(subset=column).groupby("dataset", sort=False):
        best = tested.loc[tested[column].idxmax()]
        title = titles[str(dataset)]
        phrases.append(f"{best[column]:.3f} on {title} ({names.method(best['setting'])})")
    return " and ".join(phrases) or "not defined"


def cscore_table1(results: StudyResults) -> str:
    """Compare our best Spearman with the paper's."""
    ours = _best_methods(results.table("cscore/summary"), "value", results.head.datasets)
    theirs = _best_methods(published().query("study == 'cscore'"), "published", names.DATASETS)
    return f"Our best Spearman is {ours}. The paper's is {theirs}."


def rejections(p_values: pd.Series) -> str:
    """Say in how many settings the ANOVA finds that folds differ, such as "6 of 8"."""
    return f"{(p_values < ALPHA).sum()} of {p_values.count()}"


def ordering_table1(results: StudyResults) -> str:
    """Compare how often the paper's test finds an effect of order, in our runs and in its own."""
    ours = results.table("ordering/table1")["acc1_p"]
    theirs = published().query("metric == 'acc1_p'")["published"]
    finds = f"At p < {ALPHA}, the paper's ANOVA finds that folds differ in accuracy@1 in"
    if ours.isna().all():
        in_paper = f"{rejections(theirs)} settings of its own runs"
        return f"{finds} {in_paper}. None of ours has enough runs for it."
    in_paper = f"In the paper's own runs, it finds that in {rejections(theirs)}."
    return f"{finds} {rejections(ours)} of our settings. {in_paper}"


def overview(results: StudyResults) -> Overview:
    """Describe one of the two papers, and our runs of it."""
    if results.name == "cscore":
        ran = conditions.cscore_runs(results)
        table1 = cscore_table1(results)
    else:
        ran = conditions.ordering_runs(results)
        table1 = ordering_table1(results)
    reproduced = _reproduced(results.table(f"{results.name}/summary"))
    return Overview(PAPERS[results.name], ran + _runs_so_far(results), reproduced, table1)
