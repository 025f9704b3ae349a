"""Each loss's lead over regression, paired by seed, at each length of training."""

from pathlib import Path

import pandas as pd

from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv, write_table
from learnorder.studies.comparison.table import paired

KEYS = ["loss", "rows", "epochs"]
COLUMNS = [*KEYS, "train_spearman", "spearman", "lead", "ci_low", "ci_high", "seeds", "mse"]
CAPTION = (
    "Spearman on the training rows and on held-out ones, and the lead over regression on those, "
    "with its 95% paired interval. Each length is a training of its own."
)


def leads(metrics: pd.DataFrame) -> pd.DataFrame:
    names = metrics["metric"].mask(metrics["dataset"] == "train", "train_" + metrics["metric"])
    runs = metrics.assign(name=names).set_index([*KEYS, "seed", "name"])["value"]
    runs = runs.unstack("name", sort=False).reset_index()
    frame = paired(runs, "spearman", KEYS[1:], {"loss": "regression"})
    frame = frame.join(runs.groupby(KEYS)[["train_spearman", "mse"]].mean(), KEYS)
    return frame.rename(columns={"gain": "lead"})[COLUMNS]


def main(metrics: Path, provenance: Path, table: Path) -> None:
    write_table(table, leads(read_csv(metrics)), f"{CAPTION} {footnote(provenance)}")
