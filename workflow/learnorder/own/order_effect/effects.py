"""Estimate how much the accuracy moves with the order, with the seed, and with rounding alone.

Each kind of order gives a table of accuracies, with a row for each seed and a column for each order
(*fold*). A two-way analysis of variance splits its spread into the order's part, the seed's, and
their interaction. The data frames have a row for each run: its accuracy `acc1` from 0 to 1, its
`seed`, and either its kind of `order` and its `fold`, or its `nudge`.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.stats.intervals import Interval
from learnorder.stats.variance import components, grand_mean, mean_gain, order_ratio, table_of

NOT_MEASURED = Interval()


class Effects(NamedTuple):
    """The rows of order_effect.csv. Accuracies and standard deviations are in points."""

    accuracy: Interval = NOT_MEASURED  # The mean over random orders.
    order_sd: Interval = NOT_MEASURED  # Between orders, within a seed.
    seed_sd: Interval = NOT_MEASURED  # Between seeds, averaged over orders.
    carried_sd: Interval = NOT_MEASURED  # The part of the order's effect that all seeds share.
    interaction_sd: Interval = NOT_MEASURED  # The part that differs from seed to seed.
    carried_share: Interval = NOT_MEASURED  # The carried part's share of the order's variance.
    better_order_accuracy: Interval = NOT_MEASURED
    better_order_gain: Interval = NOT_MEASURED
    better_order_sd: Interval = NOT_MEASURED
    # Between runs that differ only by a nudge, which moves each initial weight to a neighbouring
    # float.
    rounding_sd: Interval = NOT_MEASURED
    order_over_rounding: Interval = NOT_MEASURED  # A ratio of standard deviations.
    chance_accuracy: Interval = NOT_MEASURED


def order_effects(runs: pd.DataFrame, better: str) -> Effects:
    """Estimate what the runs show: in random orders, and in the kind that `better` names."""
    runs = runs.assign(acc1=100 * runs["acc1"])
    random_runs = runs[runs["order"] == "random"]
    better_runs = runs[runs["order"] == better]
    random_table = table_of(random_runs, "acc1")
    better_table = table_of(better_runs, "acc1")
    parts = components(random_table)
    return Effects(
        accuracy=_clipped(grand_mean(random_table)),
        order_sd=_clipped(parts["order"]),
        seed_sd=_clipped(parts["seed"]),
        carried_sd=_clipped(parts["fold"]),
        interaction_sd=_clipped(parts["interaction"]),
        carried_share=_clipped(parts["carried"]),
        better_order_accuracy=_clipped(grand_mean(better_table)),
        better_order_gain=_clipped(mean_gain(better_runs, random_runs, "acc1"), lowest=-100),
        better_order_sd=_clipped(components(better_table)["order"]),
    )


def _clipped(interval: Interval, lowest: float = 0) -> Interval:
    """Clip an interval to the possible range of points, which one from few runs can exceed."""
    return interval.map(lambda points: np.clip(points, lowest, 100))


def with_rounding(effects: Effects, runs: pd.DataFrame, nudged: pd.DataFrame) -> Effects:
    """Add the spread from rounding alone, and the ratio of the order's spread to it."""
    orders = 100 * table_of(runs[runs["order"] == "random"], "acc1")
    # `components` expects folds, so each nudge takes the place of a fold.
    nudges = 100 * table_of(nudged.rename(columns={"nudge": "fold"}), "acc1")
    spread = components(nudges)["order"]  # The standard deviation within a seed.
    return effects._replace(
        # Rounded, so that equal accuracies give exactly 0.
        rounding_sd=spread.map(lambda points: np.minimum(points, 100).round(9)),
        order_over_rounding=order_ratio(orders, nudges),
    )


def chance_accuracy(train_labels: np.ndarray, test_labels: np.ndarray) -> Interval:
    """Return the held-out accuracy of always naming the largest class of the training images."""
    largest = np.bincount(train_labels).argmax()
    return Interval(100 * np.mean(test_labels == largest))
