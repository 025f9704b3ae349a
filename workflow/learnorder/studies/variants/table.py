"""What each of the cscore paper's unreported variants gains, paired by seed."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.intervals import mean_interval


def gains(metrics: pd.DataFrame, tests: int = 1) -> pd.DataFrame:
    keys = ["variant", "setting", "dataset", "seed"]
    wide = metrics.pivot(index=keys, columns="metric", values="value")
    rows = []
    for variant, setting, dataset in metrics[keys[:3]].drop_duplicates().itertuples(index=False):
        if variant != "none":
            varied, plain = wide.loc[variant, setting, dataset], wide.loc["none", setting, dataset]
            paired = varied["spearman"] - plain["spearman"]
            gain, low, high = mean_interval(paired, tests)
            rows.append(
                {"variant": variant, "method": setting, "dataset": dataset}
                | {
                    "spearman": varied["spearman"].mean(),
                    "gain": gain,
                    "gain_low": low,
                    "gain_high": high,
                }
                | {"n": paired.count(), "diverged": int(varied["diverged"].sum())}
            )
    columns = [
        "variant",
        "method",
        "dataset",
        "spearman",
        "gain",
        "gain_low",
        "gain_high",
        "n",
        "diverged",
    ]
    return pd.DataFrame(rows, columns=columns)


def main(metrics: Path, provenance: Path, table: Path) -> None:
    about, _ = origin.read(provenance)
    caption = "The gain in Spearman over the same method and seeds, with its 95% interval."
    write_table(table, gains(read_csv(metrics)), f"{caption} {origin.scope(about)}")
