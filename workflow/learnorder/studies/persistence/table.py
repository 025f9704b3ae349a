"""How far accuracy moves with the order, and with rounding, at each length."""

from pathlib import Path

import pandas as pd

from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.variance import deviation, ratio, within_seeds
from learnorder.studies.noise.table import RATIO

COLUMNS = ["epochs", "schedule", "accuracy", "order_sd", "ci_low", "ci_high", "rounding_sd", "runs"]
CAPTION = (
    "Accuracy in percent, and its standard deviation within a seed, in points, when only the order "
    "or only the rounding differs, over that many runs each. The last column is the ratio of "
    "the two variances. Intervals are at 95%, and a linear rate decays to 0."
)


def deviations(metrics: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for keys, runs in metrics.assign(acc1=100 * metrics["acc1"]).groupby(COLUMNS[:2], sort=False):
        ordered, nudged = (runs[runs["source"] == name] for name in ("order", "rounding"))
        squares = within_seeds(ordered), within_seeds(nudged)
        accuracy, (order, (rounding, *ends)) = ordered["acc1"], map(deviation, squares)
        shown = (*keys, accuracy.mean(), *order, rounding, accuracy.count())
        rows.append((*shown, *ends, *ratio(*squares)))
    return pd.DataFrame(rows, columns=[*COLUMNS, "rounding_low", "rounding_high", *RATIO])


def main(metrics: Path, provenance: Path, table: Path) -> None:
    write_table(table, deviations(read_csv(metrics)), f"{CAPTION} {footnote(provenance)}")
