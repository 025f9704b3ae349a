"""Each order's gain at equal steps, and the share of shuffling's steps that it saves."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from learnorder.reporting import provenance as origin
from learnorder.reporting.provenance import Design
from learnorder.reporting.tables import read_csv, write_table
from learnorder.studies.comparison.table import answer, described, gains, groups

OTHER_LENGTH = "shuffled_x"  # Starts the name of a column, such as shuffled_x1.5.
SAVED = (
    "Steps saved compares an arm with a shuffled training that reaches the same accuracy: 0.2 "
    "means that the arm takes a fifth fewer steps."
)


class Saving(NamedTuple):
    share: float
    # The share is only a bound if the accuracy lies outside the range that shuffling covers.
    kind: Literal["about", "at least", "at most", "unknown"]


def steps_saved(accuracy: float, shuffled: pd.Series) -> Saving:
    """Return the share of steps that an order saves, if it reaches `accuracy` at length 1.

    A length is a multiple of the order's number of steps, and `shuffled` has shuffling's accuracy
    by length. Between two lengths, the accuracy is taken to be linear in the length's logarithm.
    The shortest length that reaches the accuracy counts, since a longer training may do worse.
    If none does, the longest is a bound only if it did best. Otherwise a shorter one might do it.
    """
    shuffled = shuffled.sort_index()
    reaching = np.flatnonzero(shuffled >= accuracy)
    if not len(reaching):
        if shuffled.idxmax() != shuffled.index[-1]:
            return Saving(np.nan, "unknown")
        return Saving(1 - 1 / shuffled.index[-1], "at least")
    first = reaching[0]
    if first == 0:
        return Saving(1 - 1 / shuffled.index[0], "at most")
    enclosing = shuffled.iloc[first - 1 : first + 1]
    needed = np.exp(np.interp(accuracy, enclosing, np.log(enclosing.index)))
    return Saving(1 - 1 / needed, "about")


def with_savings(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Keep the arms of equal length, and turn shuffling's other lengths into columns."""
    rows = []
    for _, arms in groups(table, design.cases):
        shuffled = arms.query("arm == 'shuffled'").set_index("length")["accuracy"].dropna()
        for row in arms.query("length == 1").to_dict("records"):
            if row["arm"] == "shuffled":
                for length, accuracy in shuffled.drop(1, errors="ignore").items():
                    row[f"{OTHER_LENGTH}{length:g}"] = accuracy
            elif len(shuffled) > 1 and pd.notna(row["accuracy"]):
                row["steps_saved"], row["saved_is"] = steps_saved(row["accuracy"], shuffled)
            rows.append(row)

    first = [*design.cases, "arm", "accuracy", "gain", "ci_low", "ci_high", "seeds", "steps_saved"]
    first += ["vs_infobatch", "vs_infobatch_low", "vs_infobatch_high", "saved_is"]
    frame = pd.DataFrame(rows).drop(columns="length", errors="ignore")
    return frame.reindex(columns=list(dict.fromkeys([*first, *frame.columns])))


def shuffled_by_length(row: pd.Series) -> pd.Series:
    """Return shuffling's accuracy by length, from its row of the finished table."""
    accuracies = {1.0: row["accuracy"]}
    for column, accuracy in row.dropna().items():
        if str(column).startswith(OTHER_LENGTH):
            accuracies[float(str(column).removeprefix(OTHER_LENGTH))] = accuracy
    return pd.Series(accuracies).sort_index()


def main(metrics: Path, provenance: Path, table: Path) -> None:
    head, records = origin.read(provenance)
    design = head.comparison
    assert design
    frame = with_savings(gains(read_csv(metrics), records, design), design)
    result = answer(frame, design.cases, {"arm": "shuffled"})
    saved = [SAVED] if frame["steps_saved"].count() else []
    caption = " ".join([described(design), *saved, result, origin.scope(head)])
    shown = frame.drop(columns=[name for name in frame if name.startswith(OTHER_LENGTH)])
    write_table(table, frame, caption + origin.divergence(records), shown)
