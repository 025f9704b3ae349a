"""Each study's own tables, in full, as the report shows them below its answer."""

from dataclasses import replace

import pandas as pd

from learnorder.studies.predictors.table import ranked
from learnorder.studies.report.page_tables import (
    PageTable,
    page_table,
    stored_caption,
    with_row_names,
)
from learnorder.studies.report.study_results import StudyResults

# In a table that is no comparison of arms, these columns tell the rows apart.
KEYS = [
    *("predictor", "variant", "method", "loss", "setting"),
    *("source", "rows", "epochs", "schedule", "dataset"),
]
# A study's answer already shows these tables, with the paper's values.
IN_THE_ANSWER = ["cscore/table1", "ordering/table1"]
ACCURACY = "Mean accuracy@1 (%)"


def _predictors(results: StudyResults) -> pd.DataFrame:
    """Return a row for each predictor, with a column for each test set."""
    headings = {name: f"Spearman on {title}" for name, title in results.head.datasets.items()}
    table = ranked(results.table("cscore/predictors"), replace(results.head, datasets=headings))
    return table.drop(columns="mean")


def _full_table(results: StudyResults, stem: str) -> PageTable:
    """Return the table whose path, without a suffix, is `stem`, with its keys in one column."""
    frame = _predictors(results) if stem == "cscore/predictors" else results.table(stem)
    if "mean_acc1" in frame:  # Every other table has accuracy in percent.
        frame["mean_acc1"] *= 100
    frame = frame.rename(columns={"mean_acc1": ACCURACY, "acc1": ACCURACY})
    if "dataset" in frame:
        frame = frame.replace({"dataset": results.head.datasets})

    design = results.head.comparison  # For a comparison: the columns that name an arm and a case.
    if design:
        keys = [key for key in [*design.base, *design.cases] if key in frame]
        if "dataset" not in keys:  # The caption names it.
            frame = frame.drop(columns="dataset")
    else:
        keys = [key for key in KEYS if key in frame]
    caption = stored_caption(results.root / f"{stem}.csv")
    return page_table(stem.replace("/", "-"), with_row_names(frame, keys), caption)


def full_tables(results: StudyResults, stems: list[str]) -> list[PageTable]:
    """Return the named tables of the study, except those that its answer already shows."""
    return [_full_table(results, stem) for stem in stems if stem not in IN_THE_ANSWER]
