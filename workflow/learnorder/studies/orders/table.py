"""The controls, the choice of a better order on validation rows, and its confirmation."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.intervals import mean_interval
from learnorder.stats.variance import mean_gain, paired_gain
from learnorder.studies.ordering.variance import CAPTION, split

BEST_FOLD = "best random fold"
COMPARISONS = [
    ("chosen", "random"),
    ("chosen", BEST_FOLD),
    ("balanced", "random"),
    ("chosen", "balanced"),
    ("chosen+decay", "random+decay"),
    ("random+decay", "random"),
    ("random+fresh-norm", "random"),
]


def choices(trials: pd.DataFrame) -> pd.DataFrame:
    accuracy = 100 * trials.pivot(index="seed", columns="arm", values="acc1")
    # A run that diverged counts as wholly wrong, as it does when the order is chosen.
    best = accuracy.fillna(0).mean().reindex(trials["arm"].unique()).drop("random", errors="ignore")
    gains = accuracy.sub(accuracy.get("random", float("nan")), axis=0)
    gains["random"] = float("nan")
    chosen = best.idxmax() if len(best) else None
    rows = [
        (
            arm,
            accuracy[arm].mean(),
            *mean_interval(gains[arm]),
            accuracy[arm].count(),
            arm == chosen,
        )
        for arm in trials["arm"].unique()
    ]
    return pd.DataFrame(
        rows, columns=["order", "acc1", "gain", "gain_low", "gain_high", "n", "chosen"]
    )


def confirmation(runs: pd.DataFrame) -> pd.DataFrame:
    arms = dict(iter(runs.assign(acc1=100 * runs["acc1"]).groupby("arm")))
    if "random" in arms and arms["random"]["acc1"].count():
        random = arms["random"]
        arms[BEST_FOLD] = random[random["fold"] == random.groupby("fold")["acc1"].mean().idxmax()]
    rows = [
        (
            arm,
            other,
            arms[arm]["acc1"].mean(),
            arms[other]["acc1"].mean(),
            *(paired_gain if arm.startswith(f"{other}+") else mean_gain)(
                arms[arm], arms[other], "acc1"
            ),
            arms[arm]["acc1"].count(),
        )
        for arm, other in COMPARISONS
        if arm in arms and other in arms
    ]
    columns = ["arm", "against", "acc1", "against_acc1", "gain", "gain_low", "gain_high", "n"]
    return pd.DataFrame(rows, columns=columns)


def main(metrics: Path, provenance: Path, variance: Path, choice: Path, gains: Path) -> None:
    about, records = origin.read(provenance)
    scope, runs = origin.scope(about) + origin.divergence(records), read_csv(metrics)
    tested = runs[runs["stage"] == "test"]
    write_table(variance, split(tested, "arm"), f"{CAPTION} {scope}")
    write_table(
        choice,
        choices(runs[runs["stage"] == "choice"]),
        "Validation accuracy@1 in percent after training on the other nine tenths, and the gain in "
        f"points over a random order, with its 95% interval. {scope}",
    )
    write_table(
        gains,
        confirmation(tested),
        "Test accuracy@1 in percent, and the gain in points with its 95% interval. The best random "
        f"fold is picked on these same test results, which flatters it. {scope}",
    )
