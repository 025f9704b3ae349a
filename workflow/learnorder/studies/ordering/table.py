"""The ordering paper's Table 1, and the analysis of variance behind it.

For each setting of the grid, it tests whether the folds differ, with the seeds as replicates.
`main` writes three files: `table` has the paper's columns, `anova` adds our further tests, and
`summary` is `table` in long form, which the report and the joined Table 1 read.
"""

from pathlib import Path

import pandas as pd

from learnorder.core.progress import log
from learnorder.data.datasets import imagenet
from learnorder.reporting import names
from learnorder.reporting import provenance as origin
from learnorder.reporting.cells import p_value
from learnorder.reporting.provenance import Head, RunRecord
from learnorder.reporting.tables import read_csv, write_csv, write_table
from learnorder.stats.anova import fold_p_value, significant_pairs
from learnorder.studies.report.published import is_papers_data, published

TESTED = ["ndcg5", "acc1", "acc5"]
PAPERS_COLUMNS = ["ndcg5_p", "acc1_p", "acc5_p", "significant_pairs"]
CAPTION = (
    "Do folds differ? The p-values of a one-way ANOVA over n runs, and the pairs of folds "
    "whose accuracy@1 differs at 0.05, by uncorrected t-tests and by Tukey's test."
)
BLOCKED = "The 'blocked' p-values are those of the model fold + seed."


def analyse(runs: pd.DataFrame, records: list[RunRecord]) -> dict[str, float | str]:
    """Return one setting's row of the analysis of variance."""
    notes = origin.warnings(records) + origin.mixed_machines(records)
    if runs["seed"].nunique() < 2:
        notes.append("the tests need two seeds")
    pairs, tukey = significant_pairs(runs, "acc1")
    return {
        **{f"{metric}_p": fold_p_value(runs, metric) for metric in TESTED},
        "significant_pairs": pairs,
        "tukey_pairs": tukey,
        **{f"{metric}_p_blocked": fold_p_value(runs, metric, block=True) for metric in TESTED},
        "mean_acc1": runs["acc1"].mean(),
        "n": runs["acc1"].count(),
        "note": "; ".join(notes),
    }


def _beside_paper(ours: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Add the paper's values: as columns if it has some of our settings, or else as rows below.

    Nothing is added if all networks are plug-ins, or if the images are the user's.
    """
    if not is_papers_data(dataset) or all(map(names.is_plugin, ours["setting"])):
        return ours
    long = published().query("study == 'ordering'")
    theirs = long.pivot_table("published", "setting", "metric", sort=False)
    papers_dataset = long["dataset"].iloc[0]

    if dataset != papers_dataset or not ours["setting"].isin(theirs.index).any():
        below = theirs.reset_index().assign(by=f"Paper, {names.dataset(papers_dataset)}")
        both = pd.concat([ours.assign(by="Ours"), below], ignore_index=True)
        return both[["by", *ours.columns]]

    beside = ours.copy()
    for metric in TESTED:
        values = ours["setting"].map(theirs[f"{metric}_p"]).map(p_value)
        place = beside.columns.get_loc(f"{metric}_p") + 1
        beside.insert(place, f"{names.METRICS[metric]}, paper", values)
    place = beside.columns.get_loc("significant_pairs") + 1
    beside.insert(place, "Pairs, paper", ours["setting"].map(theirs["significant_pairs"]))
    return beside


def _summarise(analysis: pd.DataFrame, about: Head) -> pd.DataFrame:
    """Return the ordering paper's rows of the Table 1 that combines both papers."""
    long = analysis.melt(["setting", "n", "note"], PAPERS_COLUMNS, "metric", ignore_index=False)
    # `about.comparable` lists the settings that were planned as in the paper. The data must also
    # turn out to be the whole of ImageNet.
    has_all_images = about.images == imagenet.ROWS
    comparable = long["setting"].isin(about.comparable) & has_all_images
    long = long.assign(
        study="ordering",
        scale=about.scale,
        dataset=about.first_dataset,
        std=None,
        comparable=comparable,
    )
    return long.sort_index(kind="stable")


def main(metrics: Path, provenance: Path, table: Path, anova: Path, summary: Path) -> None:
    about, records = origin.read(provenance)
    rows = []
    for setting, runs in read_csv(metrics).groupby("setting", sort=False):
        its_records = [record for record in records if record.keys["setting"] == setting]
        row = {"setting": setting, **analyse(runs, its_records)}
        if any(record.diverged for record in its_records) or origin.mixed_machines(its_records):
            log.warning("%s: %s", setting, row["note"])
        rows.append(row)
    analysis = pd.DataFrame(rows)

    scope = origin.scope(about)
    papers_columns = ["setting", *PAPERS_COLUMNS]
    brief = analysis[[*papers_columns, "tukey_pairs", "n", "note"]]
    brief = _beside_paper(brief, dataset=about.first_dataset)
    write_table(table, analysis[papers_columns], f"{CAPTION} {scope}", brief)

    in_percent = analysis.assign(mean_acc1=100 * analysis["mean_acc1"])
    in_percent = in_percent.rename(columns={"mean_acc1": "Mean accuracy@1 (%)"})
    write_table(anova, analysis, f"{CAPTION} {BLOCKED} {scope}", in_percent)
    write_csv(summary, _summarise(analysis, about))
