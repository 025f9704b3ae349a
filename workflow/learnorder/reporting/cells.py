"""Numbers as the text of a table's cells. All numbers in a column get the same decimals."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from learnorder.reporting.text import printable

P_DECIMALS = 4  # For p-values, as in the ordering paper.
P_VALUE_ENDINGS = ("_p", "_p_blocked")  # A column of p-values is known by the end of its name.
# These columns hold settings rather than measurements, so they are never rounded.
EXACT_COLUMNS = {"lr", "noise", "removed", "planted"}
MOST_DECIMALS = 8
# If a table's median interval is wider than this, its intervals get two decimals, and else three.
WIDE_INTERVAL = 0.2

# The forms of a numeric cell: "1,200", "<0.0001", "0.44 ± 0.01" and "0.44 [0.40, 0.48]".
_NUMBER = r"[-+<]?\d[\d,]*(?:\.\d+)?"
INTERVAL = re.compile(rf"(?P<estimate>{_NUMBER}) (?P<bounds>\[{_NUMBER}, {_NUMBER}\])")
NUMERIC = re.compile(rf"{_NUMBER}(?: ± {_NUMBER})?|{INTERVAL.pattern}")


@dataclass(frozen=True)
class Column:
    """A column of a table as it is shown."""

    heading: str
    cells: list[str]

    @cached_property
    def is_numeric(self) -> bool:
        filled = [text for text in self.cells if text]
        return bool(filled) and all(NUMERIC.fullmatch(text) for text in filled)


class _IntervalColumns(NamedTuple):
    estimate: str
    low: str
    high: str


def cell(value: object) -> str:
    """Return a value as one line of text. An undefined value is empty."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return " ".join(printable(str(value)).splitlines())


def number(value: float, decimals: int) -> str:
    """Return a rounded number, never as "-0.0". An undefined value is empty."""
    return "" if pd.isna(value) else f"{value:z.{decimals}f}"


def with_spread(mean: float, deviation: float, decimals: int) -> str:
    """Return "0.443 ± 0.007", or the mean alone if the deviation is undefined."""
    if pd.isna(mean) or pd.isna(deviation):
        return number(mean, decimals)
    return f"{number(mean, decimals)} ± {number(deviation, decimals)}"


def p_value(value: float) -> str:
    """Return a p-value as "0.0013" or "<0.0001"."""
    least = 10**-P_DECIMALS
    if value < least:
        return f"<{number(least, P_DECIMALS)}"
    return number(value, P_DECIMALS)


def with_intervals(frame: pd.DataFrame, digits: int | None = None) -> pd.DataFrame:
    """Return the table with its numbers as text, and each interval in its estimate's cell.

    The columns `x_low` and `x_high` are the interval of `x_sd`, or else of the column before them.
    So `gain`, `ci_low` and `ci_high` become one column `gain`, with cells like "1.20 [0.80, 1.60]".
    `digits` sets the decimals of the intervals, which otherwise follow from their widths.
    """
    intervals = _find_intervals(frame)
    decimals = digits or _interval_decimals(frame, intervals)
    shown = frame.copy()
    for columns in intervals:
        rows = frame[list(columns)].itertuples(index=False)
        shown[columns.estimate] = [
            _interval(value, low, high, decimals) for value, low, high in rows
        ]
        shown = shown.drop(columns=[columns.low, columns.high])
    for name in shown.select_dtypes("number"):
        shown[name] = _format_column(name, shown[name])
    return shown


def _find_intervals(frame: pd.DataFrame) -> list[_IntervalColumns]:
    found = []
    for place, low in enumerate(frame.columns):
        stem = low.removesuffix("_low")
        if stem == low or f"{stem}_high" not in frame:
            continue
        estimate = f"{stem}_sd"
        if estimate not in frame:
            estimate = frame.columns[place - 1]
        found.append(_IntervalColumns(estimate, low, f"{stem}_high"))
    return found


def _interval_decimals(frame: pd.DataFrame, intervals: list[_IntervalColumns]) -> int:
    widths: list[float] = []
    for columns in intervals:
        widths.extend(frame[columns.high] - frame[columns.low])
    # The median, so that one very wide interval does not cost all the others a decimal.
    typical = pd.Series(widths, dtype=float).dropna().median()
    return 2 if typical > WIDE_INTERVAL else 3


def _interval(estimate: float, low: float, high: float, decimals: int) -> str:
    if pd.isna(low):
        return number(estimate, decimals)
    return f"{number(estimate, decimals)} [{number(low, decimals)}, {number(high, decimals)}]"


def _format_column(name: str, values: pd.Series) -> list[str]:
    """Return a column's numbers as text, all with the same decimals."""
    if name.endswith(P_VALUE_ENDINGS):
        return [p_value(value) for value in values]
    known = values.dropna().astype(float)
    exact = _exact_decimals(known)
    if exact == 0:  # Whole numbers.
        return ["" if pd.isna(value) else f"{value:z,.0f}" for value in values]
    decimals = exact if name in EXACT_COLUMNS else _significant_decimals(known)
    return [number(value, decimals) for value in values]


def _exact_decimals(values: pd.Series) -> int:
    """Return the fewest decimals that show all values without rounding."""
    for decimals in range(MOST_DECIMALS):
        if values.round(decimals).equals(values):
            return decimals
    return MOST_DECIMALS


def _significant_decimals(values: pd.Series) -> int:
    """Return the decimals that give a typical value about three significant digits."""
    typical = values.abs().median()
    if typical >= 10:
        return 1
    if typical >= 1:
        return 2
    return 3
