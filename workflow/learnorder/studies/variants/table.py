"""What each of the cscore paper's unreported variants gains, paired by seed.

`metrics` has a row for each run, test set and metric. A variant's baseline is the variant "none"
with the same `setting`, which names the method.
"""

from pathlib import Path

import pandas as pd

from learnorder.reporting.provenance import footnote, read
from learnorder.reporting.tables import read_csv, write_table
from learnorder.studies.comparison.table import paired

CASES = ["setting", "dataset"]
KEYS = ["variant", *CASES]
# The table's names for the columns that `paired` gives.
NAMES = {"setting": "method", "ci_low": "gain_low", "ci_high": "gain_high", "seeds": "n"}


def diverged(metrics: pd.DataFrame) -> pd.Series:
    """Return whether each run diverged, by its keys, test set and seed."""
    flags = metrics.query("metric == 'diverged'").set_index([*KEYS, "seed"])
    return flags["value"] > 0


def gains(metrics: pd.DataFrame, tests: int = 1) -> pd.DataFrame:
    """Return each variant's gain on each test set, with Bonferroni's correction for `tests`."""
    runs = metrics.query("metric == 'spearman'").rename(columns={"value": "spearman"})
    counts = diverged(metrics).groupby(KEYS).sum().rename("diverged")
    frame = paired(runs, "spearman", CASES, {"variant": "none"}, tests=tests)
    frame = frame.query("variant != 'none'").join(counts, KEYS)
    values = [column for column in frame.columns if column not in KEYS]
    return frame[[*KEYS, *values]].rename(columns=NAMES)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    caption = "The gain in Spearman over the same method and seeds, with its 95% interval."
    frame = gains(read_csv(metrics))
    shown = frame.replace({"dataset": read(provenance).head.datasets})
    write_table(table, frame, f"{caption} {footnote(provenance)}", shown)
