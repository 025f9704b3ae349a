"""Each way of removing rows, against keeping all and against removing as many at random."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.intervals import Interval, mean_interval

ARM = ["rule", "score", "removed"]
COLUMNS = [*ARM, "accuracy", "gain", "ci_low", "ci_high", "seeds"]
VS_RANDOM = ["vs_random", "vs_random_low", "vs_random_high"]


def gains(metrics: pd.DataFrame) -> pd.DataFrame:
    accuracy, rows = 100 * metrics.pivot(index="seed", columns=ARM, values="acc1"), []
    for (rule, score, removed), own in accuracy.items():
        whole, random = (
            accuracy.get((other, "none", share), float("nan"))
            for other, share in [("none", 0), ("random", removed)]
        )
        gain = Interval() if rule == "none" else mean_interval(own - whole)
        lead = Interval() if rule in ("none", "random") else mean_interval(own - random)
        rows.append((rule, score, removed, own.mean(), *gain, own.count(), *lead))
    return pd.DataFrame(rows, columns=[*COLUMNS, *VS_RANDOM])


def main(metrics: Path, provenance: Path, table: Path) -> None:
    (about, runs), frame = origin.read(provenance), gains(read_csv(metrics))
    frame.insert(0, "dataset", next(iter(about["datasets"])))
    caption = (
        "Test accuracy@1 in percent, after equally many steps. 'rule' says which rows are removed. "
        "'gain' is over keeping all rows, and 'vs_random' over removing as many at random: in "
        f"points, with 95% paired intervals. {origin.scope(about)}{origin.divergence(runs)}"
    )
    shown = frame.rename(columns={"ci_low": "gain_low", "ci_high": "gain_high"})
    write_table(table, frame, caption, shown)
