"""Each loss's lead over regression, paired by seed, at each length of training.

A run was scored on two test sets: its own training rows, named "train", and held-out rows. `paired`
averages over the seeds, and gives each loss's `gain` over regression with its interval.
"""

from pathlib import Path

import pandas as pd

from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv, write_table
from learnorder.studies.comparison.table import paired

CASES = ["rows", "epochs"]
KEYS = ["loss", *CASES]
COLUMNS = [*KEYS, "train_spearman", "spearman", "lead", "ci_low", "ci_high", "seeds", "mse"]
CAPTION = (
    "Spearman on the training rows and on held-out ones, and the lead over regression on those, "
    "with its 95% paired interval. Each length is a training of its own."
)


def _by_run(metrics: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each run and a column for each metric, such as `train_spearman`."""
    is_on_training_rows = metrics["dataset"] == "train"
    names = metrics["metric"].mask(is_on_training_rows, "train_" + metrics["metric"])
    values = metrics.assign(name=names).set_index([*KEYS, "seed", "name"])["value"]
    return values.unstack("name", sort=False).reset_index()


def leads(metrics: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each loss, number of training rows and length."""
    runs = _by_run(metrics)
    table = paired(runs, "spearman", CASES, base={"loss": "regression"})
    means = runs.groupby(KEYS)[["train_spearman", "mse"]].mean()
    return table.join(means, KEYS).rename(columns={"gain": "lead"})[COLUMNS]


def main(metrics: Path, provenance: Path, table: Path) -> None:
    write_table(table, leads(read_csv(metrics)), f"{CAPTION} {footnote(provenance)}")
