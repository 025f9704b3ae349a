"""How far accuracy moves with the order, and with rounding, at each length."""

from pathlib import Path

import pandas as pd

from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.variance import deviation, ratio, within_seeds
from learnorder.studies.noise.table import RATIO

COLUMNS = [
    "epochs",
    "schedule",
    "accuracy",
    "order_sd",
    "ci_low",
    "ci_high",
    "rounding_sd",
    "runs",
    "rounding_low",
    "rounding_high",
    *RATIO,  # The order's variance over the rounding's, and the two ends of its interval.
]
CAPTION = (
    "Accuracy in percent, and its standard deviation within a seed, in points, when only the order "
    "or only the rounding differs, over that many runs each. The last column is the ratio of "
    "the two variances. Intervals are at 95%, and a linear rate decays to 0."
)


def deviations(metrics: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each length and schedule.

    No two seeds share a shuffling, so each source's variance is simply pooled over the seeds.
    """
    in_percent = metrics.assign(acc1=100 * metrics["acc1"])
    rows = []
    for (epochs, schedule), runs in in_percent.groupby(["epochs", "schedule"], sort=False):
        reordered = runs[runs["source"] == "order"]
        nudged = runs[runs["source"] == "rounding"]
        order_variance = within_seeds(reordered)
        rounding_variance = within_seeds(nudged)
        order = deviation(order_variance)
        rounding = deviation(rounding_variance)
        row = {
            "epochs": epochs,
            "schedule": schedule,
            "accuracy": reordered["acc1"].mean(),
            "order_sd": order.value,
            "ci_low": order.low,
            "ci_high": order.high,
            "rounding_sd": rounding.value,
            "runs": reordered["acc1"].count(),
            "rounding_low": rounding.low,
            "rounding_high": rounding.high,
        }
        row.update(zip(RATIO, ratio(order_variance, rounding_variance), strict=True))
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    write_table(table, deviations(read_csv(metrics)), f"{CAPTION} {footnote(provenance)}")
