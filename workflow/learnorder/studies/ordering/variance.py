"""How far accuracy moves with the fold, with the seed, and with their interaction."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.variance import components, table_of

CAPTION = (
    "Standard deviations of accuracy@1, in points, with 95% intervals. 'order' is the whole effect "
    "of order within a seed: the fold's, which carries across seeds, and the interaction's, which "
    "does not. The share carried across seeds is the fold's, of that variance."
)


def by_setting(metrics: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each setting, with each component of its variance and its interval."""
    rows = []
    for name, runs in metrics.groupby("setting", sort=False):
        table = 100 * table_of(runs, "acc1")
        row = {"setting": name, "acc1": 100 * runs["acc1"].mean(), "n": table.size}
        for component, interval in components(table).items():
            row[component] = interval.value
            row[f"{component}_low"] = interval.low
            row[f"{component}_high"] = interval.high
        rows.append(row)
    return pd.DataFrame(rows)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    about, runs = origin.read(provenance)
    measured = read_csv(metrics)
    size = f"Folds: {measured['fold'].nunique()}; seeds: {measured['seed'].nunique()}."
    caption = f"{CAPTION} {size} {origin.scope(about)}{origin.divergence(runs)}"
    caption += "".join(f" {note.capitalize()}." for note in origin.mixed_machines(runs))
    write_table(table, by_setting(measured), caption)
