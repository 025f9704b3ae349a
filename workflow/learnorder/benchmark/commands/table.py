"""The benchmark's table of times. It grows as they are measured.

A `Row` is a command or a function to be timed. It gets a `Line` for each size of its input.
"""

import math
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import torch

from learnorder.benchmark.commands.rows import ROWS, Row
from learnorder.benchmark.commands.timing import Timing
from learnorder.reporting.tables import write_csv
from learnorder.training.hardware import device_name

DIGITS = 4


class Line(NamedTuple):
    """A line of the table. Times are processor seconds, but for those named `clock`.

    Each command or function runs twice: `first` does the work, and `repeated` may find it done.
    The columns named `older` are those of the commit that ours is compared with.
    """

    row: str
    input: str
    first: float
    repeated: float
    older_first: float
    older_repeated: float
    first_ratio: float  # Ours over the older commit's.
    repeated_ratio: float
    first_clock: float
    older_first_clock: float
    figures: float  # How many the first run drew.
    older_figures: float  # Like the older times, it is NaN if that commit lacks the row.
    commit: str
    older_commit: str
    processor: str


def input_of(row: Row, factor: int) -> str:
    """Return the size of a row's input in words, such as "600 photographs"."""
    if not row.amount:
        return "fixed"
    return f"{row.amount.number * factor} {row.amount.unit}"


def line_of(
    row: Row, factor: int, ours: Timing, older: Timing, commit: str, older_commit: str
) -> Line:
    return Line(
        row=row.name,
        input=input_of(row, factor),
        first=ours.first.processor,
        repeated=ours.repeated.processor,
        older_first=older.first.processor,
        older_repeated=older.repeated.processor,
        first_ratio=_ratio(ours.first.processor, older.first.processor),
        repeated_ratio=_ratio(ours.repeated.processor, older.repeated.processor),
        first_clock=ours.first.clock,
        older_first_clock=older.first.clock,
        figures=ours.figures,
        older_figures=older.figures,
        commit=commit,
        older_commit=older_commit,
        processor=device_name(torch.device("cpu")),
    )


def _ratio(ours: float, older: float) -> float:
    return ours / older if older else math.nan


def read(path: Path) -> list[Line]:
    """Return the lines of the table, or none if there is no such file yet."""
    if not path.exists():
        return []
    frame = pd.read_csv(path, dtype={"commit": str, "older_commit": str})
    return [Line(**cells) for cells in frame.to_dict("records")]


def add(path: Path, new: Line) -> None:
    """Add a line to the table, in place of any earlier one of that row and input."""
    kept = [line for line in read(path) if (line.row, line.input) != (new.row, new.input)]
    places = {row.name: place for place, row in enumerate(ROWS)}

    def place_of(line: Line) -> tuple[int, int]:
        """Sort by row, then by size: the large input, ten times the small, has a digit more."""
        return places.get(line.row, len(ROWS)), len(line.input)

    write_csv(path, pd.DataFrame(sorted([*kept, new], key=place_of)), DIGITS)
