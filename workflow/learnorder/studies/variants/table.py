"""What each of the cscore paper's unreported variants gains, paired by seed."""

from pathlib import Path

import pandas as pd

from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv, write_table
from learnorder.studies.comparison.table import paired

KEYS = ["variant", "setting", "dataset"]
NAMES = {"setting": "method", "ci_low": "gain_low", "ci_high": "gain_high", "seeds": "n"}


def diverged(metrics: pd.DataFrame) -> pd.Series:
    """By run and test set. Outputs that explode can stay finite, and leave all images one score."""
    runs = metrics.set_index([*KEYS, "seed", "metric"])["value"].unstack()
    return (runs["diverged"] > 0) | runs["spearman"].isna()


def gains(metrics: pd.DataFrame, tests: int = 1) -> pd.DataFrame:
    runs = metrics.query("metric == 'spearman'").rename(columns={"value": "spearman"})
    counts = diverged(metrics).groupby(KEYS).sum().rename("diverged")
    frame = paired(runs, "spearman", KEYS[1:], {"variant": "none"}, tests=tests)
    frame = frame.query("variant != 'none'").join(counts, KEYS)
    return frame[[*KEYS, *frame.columns[len(KEYS) :]]].rename(columns=NAMES)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    caption = (
        "The gain in Spearman over the same method and seeds, with its 95% interval. A run that "
        "ends with one score for every image counts as diverged."
    )
    write_table(table, gains(read_csv(metrics)), f"{caption} {footnote(provenance)}")
