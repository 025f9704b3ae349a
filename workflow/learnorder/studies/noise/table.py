"""How far accuracy moves within a seed, under each source of variation."""

from pathlib import Path

import numpy as np
import pandas as pd

from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.intervals import Interval
from learnorder.stats.variance import components, order_ratio, table_of

CAPTION = (
    "The standard deviation of accuracy@1 within a seed, in points, when only the source is "
    "varied, with its 95% interval. 'rounding' moves each initial weight by one unit in the last "
    "place, and a named kind of order varies the order among those of its kind. "
    "The last column is a ratio of variances. "
    "'Full batches only' leaves out the short last batch."
)
RATIO = ["vs_rounding", "ratio_low", "ratio_high"]  # A source's variance over the rounding's.
COLUMNS = ["setting", "source", "sd", "ci_low", "ci_high", "runs", *RATIO]


def deviations(metrics: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each setting and source.

    A source of variation takes the same values under every seed, so its runs form a table of
    seeds x values. That table is analysed just like the ordering grid's table of seeds x folds.
    """
    tables = {}
    for (setting, source), runs in metrics.groupby(["setting", "source"], sort=False):
        tables[setting, source] = 100 * table_of(runs, "acc1")

    rows = []
    for (setting, source), table in tables.items():
        # In `components` and `order_ratio`, "order" means whatever varies along the columns.
        within_seed = components(table)["order"]
        over_rounding = Interval()
        if source != "rounding" and (setting, "rounding") in tables:
            over_rounding = order_ratio(table, tables[setting, "rounding"]).map(np.square)
        rows.append((setting, source, *within_seed, table.size, *over_rounding))
    return pd.DataFrame(rows, columns=COLUMNS)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    write_table(table, deviations(read_csv(metrics)), f"{CAPTION} {footnote(provenance)}")
