"""The cscore paper's Table 1: Spearman's correlation by test set and method.

`main` writes two files. `table` has the paper's layout, in which `src` is Spearman's rank
correlation. `summary` has the same numbers in long form, for the report and the joined Table 1.
A run's `setting` is its method, such as "bpr".
"""

from pathlib import Path

import pandas as pd

from learnorder.reporting import names
from learnorder.reporting import provenance as origin
from learnorder.reporting.cells import with_spread
from learnorder.reporting.provenance import Head, RunRecord
from learnorder.reporting.tables import read_csv, write_csv, write_table
from learnorder.reporting.text import counted
from learnorder.studies.report.published import with_published

DECIMALS = 3


def _summarise(metrics: pd.DataFrame, about: Head, runs: list[RunRecord]) -> pd.DataFrame:
    """Return the cscore paper's rows of the Table 1 that combines both papers."""
    spearman = metrics[metrics["metric"] == "spearman"]
    rows = []
    for dataset in about.datasets:
        tested = spearman[spearman["dataset"] == dataset]
        for method, values in tested.groupby("setting", sort=False)["value"]:
            method_runs = [run for run in runs if run.keys["setting"] == method]
            rows.append(
                {
                    "study": "cscore",
                    "scale": about.scale,
                    "dataset": dataset,
                    "setting": method,
                    "metric": "spearman",
                    "value": values.mean(),
                    "std": values.std(),
                    "n": values.count(),
                    "comparable": method in about.comparable,
                    "note": "; ".join(origin.warnings(method_runs)),
                }
            )
    return pd.DataFrame(rows)


def _spreads(means: pd.Series, deviations: pd.Series) -> list[str]:
    return [with_spread(*pair, decimals=DECIMALS) for pair in zip(means, deviations, strict=True)]


def _for_reading(rows: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    our_column = "ours" if rows["published"].notna().any() else "spearman"
    return pd.DataFrame(
        {
            "dataset": rows["dataset"].map(titles),
            "method": rows["setting"],
            our_column: _spreads(rows["value"], rows["std"]),
            "paper": _spreads(rows["published"], rows["published_std"]),
            "n": rows["n"],
            "note": rows["note"],
        }
    )


def _caption(rows: pd.DataFrame, about: Head) -> str:
    study = about.settings["cscore"]
    network = names.network(study["network"]["name"])
    epochs = counted(study["recipe"]["epochs"], "epoch")
    sentences = [
        "Spearman's correlation between predicted and true C-scores: the mean ± the standard "
        f"deviation over n seeds, of {network} trained for {epochs}."
    ]
    beside_paper = rows.dropna(subset="published")
    if not beside_paper["comparable"].all():
        sentences.append("Our data, model or schedule are not the paper's.")
    return " ".join([*sentences, origin.scope(about)])


def main(metrics: Path, provenance: Path, table: Path, summary: Path) -> None:
    about, runs = origin.read(provenance)
    ours = _summarise(read_csv(metrics), about, runs)
    write_csv(summary, ours)
    stored = ours.rename(columns={"setting": "method", "value": "src"})
    rows = with_published(ours)
    write_table(
        table,
        stored[["dataset", "method", "src", "std"]],
        _caption(rows, about),
        _for_reading(rows, about.datasets),
    )
