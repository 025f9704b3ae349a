"""Each loss after the last epoch, and its lead over regression, paired by seed."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.intervals import Interval, mean_interval

COLUMNS = ["dataset", "loss", "spearman", "std", "lead", "lead_low", "lead_high", "n", "diverged"]


def leads(metrics: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for dataset, runs in metrics.groupby("dataset", sort=False):
        wide = runs.pivot(index="seed", columns=["metric", "setting"], values="value")
        rival = wide["spearman"].get("regression", float("nan"))
        for loss in runs["setting"].unique():
            own, diverged = wide["spearman", loss], int(wide["diverged", loss].sum())
            lead = Interval() if loss == "regression" else mean_interval(own - rival)
            rows.append((dataset, loss, own.mean(), own.std(), *lead, own.count(), diverged))
    return pd.DataFrame(rows, columns=COLUMNS)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    about, _ = origin.read(provenance)
    epochs = about["settings"]["paper_recipe"]["recipe"]["epochs"]
    caption = (
        f"Spearman after {epochs} epochs, over the n seeds that did not diverge, and the lead over "
        f"regression with its 95% paired interval. {origin.scope(about)}"
    )
    write_table(table, leads(read_csv(metrics)), caption)
