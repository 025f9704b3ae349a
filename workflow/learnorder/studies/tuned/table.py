"""Each arm at its chosen rate: against shuffling, and how far our own arm leads it."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.intervals import Interval, mean_interval
from learnorder.studies.tuned.choose import DIGITS

COLUMNS = ["arm", "lr", "acc1", "gain", "gain_low", "gain_high", "lead", "lead_low", "lead_high"]


def settings_of(frame: pd.DataFrame) -> list[str]:
    """The columns that tell one comparison from another."""
    return list(frame.columns[: list(frame).index("arm")])


def _rate(trials: pd.DataFrame) -> float:
    """A run that diverged counts as wholly wrong, as it does when the rate is chosen."""
    means = trials["acc1"].fillna(0).groupby(trials["stage"], sort=False).mean().round(DIGITS)
    return float(str(means.idxmax()).removeprefix("lr")) if len(means) else float("nan")


def gains(metrics: pd.DataFrame) -> pd.DataFrame:
    """In each setting, the first arm is plain shuffling and the second is our own."""
    keys, rows = settings_of(metrics), []
    for setting, runs in metrics.groupby(keys, sort=False):
        arms, tested = list(runs["arm"].unique()), runs["stage"] == "test"
        wide = runs[tested].pivot(index="seed", columns="arm", values="acc1")
        accuracy = 100 * wide.reindex(columns=arms)
        for place, arm in enumerate(arms):
            own, rate = accuracy[arm], _rate(runs[~tested & (runs["arm"] == arm)])
            gain = mean_interval(own - accuracy[arms[0]]) if place else Interval()
            lead = mean_interval(accuracy[arms[1]] - own) if place > 1 else Interval()
            rows.append((*setting, arm, rate, own.mean(), *gain, *lead, own.count()))
    return pd.DataFrame(rows, columns=[*keys, *COLUMNS, "n"])


def main(metrics: Path, provenance: Path, table: Path, scoring: Path | None = None) -> None:
    """`scoring` holds the seconds that the scores took. Every arm but the first needs them."""
    (about, runs), frame = origin.read(provenance), gains(read_csv(metrics))
    keys = [*settings_of(frame), "arm"]
    timed = pd.DataFrame([run["keys"] | {"seconds": run["seconds"]} for run in runs])
    seconds = timed.query("stage == 'test'").groupby(keys)["seconds"].mean().round(1)
    frame = frame.join(seconds, keys)
    if scoring:
        spent = read_csv(scoring).set_index("noise")["seconds"]
        frame["scoring_seconds"] = frame["noise"].map(spent).where(frame["arm"] != "shuffled", 0)
    tried = ", ".join(f"{lr:g}" for lr in next(iter(about["settings"].values()))["lrs"])
    caption = (
        f"Test accuracy@1 in percent, at each arm's best rate of {tried} on validation rows. "
        f"'gain' is over shuffling, and 'lead' is that of {frame['arm'].iloc[1]} over the arm: in "
        f"points, with 95% paired intervals. {origin.scope(about)}"
    )
    write_table(table, frame, caption + origin.divergence(runs))
