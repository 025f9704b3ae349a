"""Each curriculum against plain shuffling and against the random pool, paired by seed."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.intervals import Interval, mean_interval

CONTROLS = {"shuffled": "vs_shuffled", "random-pool": "vs_pool"}


def gains(metrics: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for noise, runs in metrics.groupby("noise"):
        accuracy = 100 * runs.pivot(index="seed", columns="arm", values="acc1")
        for arm in runs["arm"].unique():
            own = accuracy[arm]
            row = {
                "noise": noise,
                "arm": arm,
                "acc1": own.mean(),
                "std": own.std(),
                "n": own.count(),
            }
            for control, name in CONTROLS.items():
                paired = control in accuracy and control != arm
                gain = mean_interval(own - accuracy[control]) if paired else Interval()
                row |= dict(zip([name, f"{name}_low", f"{name}_high"], gain, strict=True))
            rows.append(row)
    return pd.DataFrame(rows)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    about, runs = origin.read(provenance)
    caption = (
        "Test accuracy@1 in percent, and the gain in points over plain shuffling and over the same "
        f"growing pool in random order, with 95% paired intervals. {origin.scope(about)}"
    )
    write_table(table, gains(read_csv(metrics)), caption + origin.divergence(runs))
