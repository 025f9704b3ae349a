"""A comparison's table: each arm's gain over the base, paired by seed, and the answer in words.

An arm is one way of training, and the *base* is the first. Arms are compared within a *case*, such
as one number of epochs. `metrics` has a row for each run. Its `stage` is "test" for a final run, or
a rate such as "lr0.1" for a *trial*, which only served to choose the arm's learning rate. The
provenance's `Design` says which columns identify a case and an arm.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from learnorder.reporting import names
from learnorder.reporting import provenance as origin
from learnorder.reporting.provenance import Design, Keys, RunRecord
from learnorder.reporting.tables import read_csv, write_table
from learnorder.reporting.text import counted
from learnorder.stats.intervals import Interval, mean_interval
from learnorder.studies.comparison.choose import DIGITS

GAIN = ["gain", "ci_low", "ci_high"]
UNTESTED = "No two arms have been tested yet."
# How a key's value reads in a title. Any other key shows its value alone.
WORDS = {
    "noise": "{:.0%} of labels changed",
    "removed": "{:.0%} removed",
    "rows": "{:,} rows",
    "steps": "{:,} steps",
    "epochs": "epochs: {}",
}
NEGLIGIBLE = 1e-6  # A smaller gain, or width of an interval, is only floating-point error.


def title(keys: Mapping[str, object]) -> str:
    """Name an arm or a case in words, without the keys that do not apply to it."""
    parts = []
    for key, value in keys.items():
        if value != "none":
            parts.append(WORDS.get(key, "{}").format(names.of_key(key, value)))
    return ", ".join(parts)


def groups(frame: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[Keys, pd.DataFrame]]:
    """Yield each group's key values and rows, in order. Without `columns` there is one group."""
    if not columns:
        yield {}, frame
        return
    for key_values, rows in frame.groupby(list(columns), sort=False):
        yield dict(zip(columns, key_values, strict=True)), rows


def paired(
    runs: pd.DataFrame,
    value: str,
    cases: Sequence[str],
    base: Keys,
    control: Keys | None = None,
    tests: int = 1,
) -> pd.DataFrame:
    """Compare each arm with the base of its case, seed by seed.

    Args:
        runs: A row for each run, with its `seed`.
        value: The column to compare.
        cases: The columns that tell the cases apart.
        base: The baseline arm, as its value in each column that identifies an arm.
        control: Also compare each arm with a control arm: the one that has these values, and
            agrees with it in the other columns.
        tests: Apply Bonferroni's correction for this many comparisons.

    Returns:
        A row for each arm of each case, with the mean `value`, the `gain` and its interval, and the
        number of `seeds`. A control adds the gain `vs_<its name>`, with an interval.
    """
    table = []
    for case, runs_of_case in groups(runs, cases):
        by_arm = {}
        for arm, arm_runs in groups(runs_of_case, list(base)):
            by_arm[tuple(arm.values())] = arm_runs.set_index("seed")[value]

        for key_values, values in by_arm.items():
            arm = dict(zip(base, key_values, strict=True))
            row = case | arm | {value: values.mean()}
            row.update(zip(GAIN, _gain(by_arm, arm, base, tests), strict=True))
            row["seeds"] = values.count()
            if control:
                over_control = _gain(by_arm, arm, arm | control, tests)
                row.update(zip(_control_columns(control), over_control, strict=True))
            table.append(row)
    if not table:
        return runs.iloc[:0].reindex(columns=[*cases, *base, value, *GAIN, "seeds"])
    return pd.DataFrame(table)


def _gain(
    by_arm: dict[tuple[object, ...], pd.Series], arm: Keys, rival: Keys, tests: int
) -> Interval:
    """Return an arm's gain over a rival, undefined if that is the same arm or has no runs.

    Each series of `by_arm` is indexed by seed, so a subtraction pairs the seeds.
    """
    arm_values = by_arm[tuple(arm.values())]
    rival_values = by_arm.get(tuple(rival.values()))
    if rival_values is None or rival == arm:
        return Interval()
    gain = mean_interval(arm_values - rival_values, tests)
    # With few seeds, all may gain exactly the same by chance. An interval of zero width would then
    # claim certainty, so give none.
    if gain.high - gain.low < NEGLIGIBLE and abs(gain.value) > NEGLIGIBLE:
        return Interval(gain.value)
    return gain


def _control_columns(control: Keys) -> list[str]:
    """Name the columns of the gain over a control by its first value, such as `vs_easy_first`."""
    name = next(iter(control.values()))
    column = f"vs_{name}".replace("-", "_")
    return [column, f"{column}_low", f"{column}_high"]


def _best_rate(trials: pd.DataFrame) -> float:
    """Return the rate that `choose` takes for one arm. A diverged run counts as accuracy 0."""
    accuracies = trials["acc1"].fillna(0)
    means = accuracies.groupby(trials["stage"], sort=False).mean().round(DIGITS)
    return float(str(means.idxmax()).removeprefix("lr"))


def _mean_costs(records: Sequence[RunRecord], columns: list[str]) -> pd.DataFrame:
    """Return each arm's mean seconds of training and, if any arm needs scores, of scoring."""
    rows = []
    for record in records:
        row = record.keys | {"seconds": record.seconds}
        if record.scoring_seconds:
            row["scoring_seconds"] = record.scoring_seconds
        rows.append(row)
    tested = pd.DataFrame(rows).query("stage == 'test'")
    costs = tested.columns.intersection(["seconds", "scoring_seconds"])
    return tested.groupby(columns)[costs].mean()


def gains(metrics: pd.DataFrame, records: Sequence[RunRecord], design: Design) -> pd.DataFrame:
    """Return each arm's accuracy and gains in points, with its chosen rate and its cost."""
    is_test = metrics["stage"] == "test"
    tested = metrics[is_test].assign(accuracy=100 * metrics["acc1"])
    table = paired(tested, "accuracy", design.cases, design.base, design.control)

    columns = [*design.cases, *design.base]
    trials = metrics[~is_test]
    if len(trials):
        rates = trials.groupby(columns)[["stage", "acc1"]].apply(_best_rate)
        table = table.join(rates.rename("lr"), columns)
    return table.join(_mean_costs(records, columns), columns)


def answer(table: pd.DataFrame, cases: Sequence[str], base: Keys) -> str:
    """Return the sentences that say how many arms gain or lose, and which gains most."""
    compared = table.dropna(subset="gain")
    if compared.empty:
        return UNTESTED
    wins = (compared["ci_low"] > 0).sum()
    losses = (compared["ci_high"] < 0).sum()
    best = compared.loc[compared["gain"].idxmax()]
    best_gain = Interval(*best[GAIN])
    best_name = title(best[[*base, *cases]].to_dict())
    return (
        f"Of {counted(len(compared), 'comparison')} with the first arm, each taken alone, the "
        f"intervals show a gain for {wins} and a loss for {losses}. The highest estimate is "
        f"{best_gain:+.2f} points ({best_name})."
    )


def opening(design: Design) -> str:
    """Return the question and the meaning of the arms, then the networks by their plain names.

    The provenance stores all this as one text, which ends with the networks as they were typed.
    """
    question, trained, networks = design.opening.rpartition(" Trained: ")
    if not trained:
        return design.opening
    plain_names = [names.network(name) for name in networks.removesuffix(".").split(", ")]
    return f"{question}{trained}{', '.join(plain_names)}."


def described(design: Design) -> str:
    """Return the part of the caption that says what the table holds."""
    rates = ", ".join(f"{lr:g}" for lr in design.lrs)
    tuned = f", at each arm's best rate of {rates}" if rates else ""
    return (
        f"{opening(design)} Test accuracy in percent{tuned}, and the gain in points "
        "over the first arm, with its 95% paired interval."
    )


def main(metrics: Path, provenance: Path, table: Path) -> None:
    head, records = origin.read(provenance)
    design = head.comparison
    assert design
    shown = gains(read_csv(metrics), records, design)
    sentences = [described(design), answer(shown, design.cases, design.base), origin.scope(head)]
    caption = " ".join(sentences) + origin.divergence(records)

    stored = shown.copy()
    stored.insert(0, "dataset", head.first_dataset)
    write_table(table, stored, caption, shown)
