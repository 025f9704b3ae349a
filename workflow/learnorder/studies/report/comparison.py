"""comparison.csv: a variation beside its scale's own settings.

The variation is the *tagged* side, and the scale's own settings are the *plain* side. Each row is
one metric's difference between them, paired by seed. This is what `snakemake compare` writes.

The studies' tables of metrics have different columns, so `by_seed` first gives them one form. A
*setting* is then whatever else identifies a run, apart from its data set, seed and fold: a method,
a cell of the ordering grid, or an arm and its case.
"""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnorder.reporting import names, provenance
from learnorder.reporting.cells import number, with_intervals
from learnorder.reporting.tables import read_csv, write_table
from learnorder.stats.classification import METRICS
from learnorder.stats.intervals import Interval, mean_interval

DECIMALS = 4  # Accuracies are from 0 to 1 here, and their differences are small.
Keys = Mapping[str, Any]
Row = tuple[Any, ...]  # A row's label in `by_seed`: the data set, the setting's keys, the metric.


class Side(NamedTuple):
    """One study's measurements on one side of the comparison."""

    head: provenance.Head
    means: pd.DataFrame  # As `by_seed` returns them.


class Difference(NamedTuple):
    """A row of the table, without its study."""

    dataset: str
    setting: str
    metric: str
    plain: float
    tagged: float
    difference: float
    ci_low: float
    ci_high: float


def by_seed(metrics: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Return a table with a column for each seed, and a row for each data set, setting and metric.

    A seed's folds are averaged. `dataset` is used if `metrics` has no such column.
    """
    # The predictors' table has no row for each seed, so its differences get no interval.
    if "predictor" in metrics:
        metrics = metrics[["predictor", "dataset", "spearman"]].assign(seed=0)
    if "stage" in metrics:  # Leave out the trials that only choose a learning rate.
        metrics = metrics[~metrics["stage"].str.startswith("lr")]
    if "metric" not in metrics:  # A column for each metric becomes a row for each.
        measured = [name for name in (*METRICS, "spearman") if name in metrics]
        others = metrics.columns.difference(measured, sort=False)
        metrics = metrics.melt(id_vars=others, value_vars=measured, var_name="metric")
    metrics = metrics.assign(dataset=metrics.get("dataset", dataset))
    keys = metrics.columns.difference(["dataset", "seed", "fold", "metric", "value"], sort=False)
    means = metrics.groupby(["dataset", *keys, "metric", "seed"], sort=False)["value"].mean()
    return means.unstack("seed", sort=False)


def _words(keys: Keys) -> list[str]:
    """Return the parts of a setting's name, such as ["balanced", "epochs 3"]."""
    # In the ordering grid, `setting` already names the network, rate and batch size.
    if "model" in keys:
        return [keys["setting"]]
    words = []
    for key, value in keys.items():
        words.append(value if isinstance(value, str) else f"{key} {value:g}")
    return words


def _stored_name(keys: Keys) -> str:
    """Name a setting for the CSV file."""
    return " ".join(_words(keys))


def _readable_name(keys: Keys) -> str:
    """Name a setting for the typeset table."""
    named = {key: names.of_key(key, value) for key, value in keys.items() if key != "stage"}
    return ", ".join(_words(named))


def _setting(row: Row, means: pd.DataFrame) -> Keys:
    """Return the keys that name the setting of a row of `means`, such as {"arm": "balanced"}."""
    _dataset, *key_names, _metric = means.index.names
    _dataset, *values, _metric = row
    return dict(zip(key_names, values, strict=True))


def _counterparts(row: Row, tagged: pd.DataFrame, plain: pd.DataFrame) -> list[Row]:
    """Return the plain rows with which to compare a tagged row.

    That is the same row or, if the variation's setting is new, those that differ from it in the
    fewest keys. So a run at a new rate is compared with the runs of its network and batch size.
    """
    dataset, *_, metric = row
    ours = _setting(row, tagged)
    distances = {}
    for other in plain.index:
        other_dataset, *_, other_metric = other
        if other_dataset == dataset and other_metric == metric:
            theirs = _setting(other, plain)
            # A side may lack a key: `pruning` has `steps` only if it trains for several lengths.
            common_keys = ours.keys() & theirs.keys()
            distances[other] = sum(ours[key] != theirs[key] for key in common_keys)
    least = min(distances.values(), default=0)
    return [other for other, distance in distances.items() if distance == least]


def differences(
    plain: pd.DataFrame, tagged: pd.DataFrame, naming: Callable[[Keys], str] = _stored_name
) -> Iterator[Difference]:
    """Compare two results of `by_seed`. Both means are over the seeds that both sides have."""
    for row in tagged.index:
        dataset, *_, metric = row
        name = naming(_setting(row, tagged))
        others = _counterparts(row, tagged, plain)
        if not others:
            mean = tagged.loc[row].mean()
            yield Difference(dataset, name, metric, np.nan, mean, *Interval())
        for other in others:
            pairs = pd.DataFrame({"plain": plain.loc[other], "tagged": tagged.loc[row]})
            shared_seeds = pairs.dropna()
            if len(shared_seeds):
                pairs = shared_seeds
            other_name = naming(_setting(other, plain))
            setting = name if other == row else f"{name} against {other_name}"
            before, after = pairs.mean()
            change = mean_interval(pairs["tagged"] - pairs["plain"])
            yield Difference(dataset, setting, metric, before, after, *change)


def _read_sides(paths: list[Path]) -> list[Side]:
    """Read each study. The paths come in pairs: a study's metrics, then its provenance."""
    sides = []
    for metrics, provenance_file in zip(paths[::2], paths[1::2], strict=True):
        head = provenance.read(provenance_file).head
        sides.append(Side(head, by_seed(read_csv(metrics), head.first_dataset)))
    return sides


def _study_rows(study: str, plain: Side, tagged: Side) -> pd.DataFrame:
    """Return one study's differences, with each setting's stored name and its readable name."""
    rows = pd.DataFrame(differences(plain.means, tagged.means), columns=Difference._fields)
    rows.insert(0, "study", study)
    readable_names = [row.setting for row in differences(plain.means, tagged.means, _readable_name)]
    rows.insert(rows.columns.get_loc("setting"), "plain_name", readable_names)
    return rows


def _for_reading(frame: pd.DataFrame) -> pd.DataFrame:
    shown = frame.drop(columns="setting").rename(columns={"plain_name": "Setting"})
    for side in ("plain", "tagged"):
        shown[side] = [number(value, DECIMALS) for value in shown[side]]
    if shown["study"].nunique() == 1:
        shown = shown.drop(columns="study")
    return with_intervals(shown, DECIMALS)


def main(studies: list[str], plain: list[Path], tagged: list[Path], table: Path) -> None:
    """Write the table. Each side has two files for each study: its metrics, then its provenance."""
    tagged_sides = _read_sides(tagged)
    parts = map(_study_rows, studies, _read_sides(plain), tagged_sides)
    frame = pd.concat(parts, ignore_index=True).query("metric != 'diverged'")

    heads = [side.head for side in tagged_sides]
    caption = (
        "The variation (tagged) minus the scale's own settings (plain), paired by seed, with 95% "
        f"intervals. Scale: {heads[0].scale}.{provenance.caveats(*heads)}"
    )
    shown = frame
    is_equal = frame["difference"].eq(0) & frame["ci_high"].fillna(0).eq(0)
    if is_equal.any() and not is_equal.all():
        shown = frame[~is_equal]
        caption += f" Rows left out as equal: {is_equal.sum()}."

    titles: dict[str, str] = {}
    for head in heads:
        titles |= head.datasets
    shown = shown.replace({"dataset": titles})
    write_table(table, frame.drop(columns="plain_name"), caption, _for_reading(shown))
