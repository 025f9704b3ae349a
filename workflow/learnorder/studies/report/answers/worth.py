"""Whether an arm of a comparison is worth using: it must gain, and repay the time that it costs.

`table` is a comparison's table, with a row for each arm of each *case*, such as a number of steps.
A row has the arm's `accuracy`, its `gain` over the base arm with a 95% interval, and the `seconds`
of a run. The base arm's runs are called *plain*. An arm may gain at equal steps, and still be of no
use: if its scores take 60 seconds, a plain run that is 60 seconds longer may do as well.
"""

from enum import Enum

import pandas as pd

from learnorder.reporting.provenance import Design
from learnorder.stats.intervals import Interval, around

# Cases that differ only in these columns are the same training at different lengths.
LENGTHS = ["steps", "epochs"]


class Worth(Enum):
    """What an arm achieves in one case, from best to worst. The value is for tables."""

    REPAYS = "gains"
    COST_UNTESTED = "gains; not compared with training longer"
    BEATEN = "gains; a longer plain run gains more"
    NO_GAIN = "not significant"
    LOSES = "loses"
    TOO_FEW_RUNS = "too few runs"


def _corrected(arm: pd.Series, comparisons: int) -> Interval:
    """Return an arm's gain with a Bonferroni-corrected interval, from its ordinary one."""
    degrees_of_freedom = arm["seeds"] - 1
    t_quantile = around(0, 1, degrees_of_freedom).high  # The 95% margin of a standard error of 1.
    standard_error = (arm["ci_high"] - arm["gain"]) / t_quantile
    return around(arm["gain"], standard_error, degrees_of_freedom, comparisons)


def _worth_of_gain(arm: pd.Series, plain: pd.DataFrame, design: Design) -> Worth:
    """Return whether an arm's gain repays its time, including the time to compute its scores.

    `plain` has the base arm's rows. The arm is beaten if one of them is as accurate in no more
    time.
    """
    # Keep the plain runs under the arm's own conditions, but of any length.
    for key in design.cases:
        if key not in LENGTHS:
            plain = plain[plain[key] == arm[key]]
    scoring = arm.get("scoring_seconds", 0)
    if pd.isna(scoring):
        scoring = 0
    cost = arm["seconds"] + scoring

    as_cheap = plain[plain["seconds"] <= cost]
    if (as_cheap["accuracy"] >= arm["accuracy"]).any():
        return Worth.BEATEN
    if scoring > 0 and plain["seconds"].max() < cost:
        return Worth.COST_UNTESTED
    return Worth.REPAYS


def judge(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Return a comparison's rows, except the base arm's, with a column `worth`.

    Advice picks the best of many arms, and some would gain by chance. So a gain counts only if its
    interval lies above 0 after Bonferroni's correction for all the table's comparisons.
    """
    is_plain = (table[list(design.base)] == pd.Series(design.base)).all(axis=1)
    arms = table[~is_plain]
    comparisons = max(arms["gain"].count(), 1)
    worths = []
    for _, arm in arms.iterrows():
        gain = _corrected(arm, comparisons)
        if pd.isna(gain.low):
            worths.append(Worth.TOO_FEW_RUNS)
        elif gain.low > 0:
            worths.append(_worth_of_gain(arm, table[is_plain], design))
        elif gain.high < 0:
            worths.append(Worth.LOSES)
        else:
            worths.append(Worth.NO_GAIN)
    return arms.assign(worth=worths)


def best(judged: pd.DataFrame) -> pd.Series | None:
    """Return the row with the best worth and, among those, the largest gain.

    Return None if no row has enough runs to be judged.
    """
    for worth in Worth:
        rows = judged[judged["worth"] == worth]
        if len(rows) and worth is not Worth.TOO_FEW_RUNS:
            return rows.loc[rows["gain"].idxmax()]
    return None
