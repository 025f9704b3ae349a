"""Choose a table's font size and column widths, so that it fits the page at 8 points or more.

`latex_table` writes what is chosen here. LaTeX is never run, so all sizes are estimates, from
`latex_text.width`: a text's width in font sizes, which times the font's size gives points.

Each `Form` is tried in turn, the roomiest first. Within a form, columns of text are wrapped ever
narrower, and numbers never are. If no form fits, the columns are split over several tables.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from learnorder.reporting.cells import INTERVAL, Column
from learnorder.reporting.latex_text import PAGE, width

HEADING_WORD = 7.0  # In font sizes. A longer word of a heading does not widen its column.
HEADING_LINES = 5  # The height allowed for the heading and the rules, in lines.
ROW_GAP = 3  # Points.


class Form(NamedTuple):
    """A way to typeset a table. Lengths are in points."""

    font: int
    padding: int  # On each side of a column.
    least_text: float  # The narrowest width to which a column of text is wrapped.
    is_stacked: bool = False  # Each interval stands below its estimate.

    @property
    def line_height(self) -> int:
        return self.font + 2


# The first of these that fits is taken.
FORMS = [
    Form(font=9, padding=5, least_text=170),
    Form(font=8, padding=3, least_text=130),
    Form(font=8, padding=3, least_text=90),
    Form(font=8, padding=3, least_text=60, is_stacked=True),
]


@dataclass(frozen=True)
class Layout:
    """Some columns, the form in which they are set, and the width of each in points."""

    columns: Sequence[Column]
    form: Form
    widths: list[float]

    @property
    def width(self) -> float:
        """The table's width in points. It has no padding at its two outer edges."""
        return sum(self.widths) + 2 * self.form.padding * (len(self.widths) - 1)

    @property
    def row_gap(self) -> int:
        """The extra points between rows. There are none unless some row has several lines."""
        return ROW_GAP if max(self._lines_by_row(), default=1) > 1 else 0

    @property
    def height(self) -> float:
        """The table's estimated height in points, with the heading and the rules."""
        lines = self._lines_by_row()
        return self.form.line_height * (HEADING_LINES + sum(lines)) + self.row_gap * len(lines)

    def _lines_by_row(self) -> list[int]:
        """Return the number of lines in each row's tallest cell."""
        by_column = []
        for column, room in zip(self.columns, self.widths, strict=True):
            by_column.append([self._lines(text, column, room) for text in column.cells])
        return [max(row) for row in zip(*by_column, strict=True)]

    def _lines(self, text: str, column: Column, room: float) -> int:
        if column.is_numeric:
            return len(lines_of_number(text, self.form))
        needed = self.form.font * width(text)
        if needed <= room:
            return 1
        return math.ceil(1.2 * needed / room)  # Ragged lines are not full.


def lines_of_number(text: str, form: Form) -> list[str]:
    """Return the lines of a numeric cell: two if the form stacks its interval, and else one."""
    match = INTERVAL.fullmatch(text)
    if match and form.is_stacked:
        return [match["estimate"], match["bounds"]]
    return [text]


def lay_out(columns: Sequence[Column]) -> list[Layout]:
    """Return one layout, or several if the table is too wide in every form.

    The columns are then split over several tables, which each repeat those that name the rows.
    """
    for form in FORMS:
        layout = _narrowed(columns, form)
        if layout.width <= PAGE:
            return [layout]
    count = _count_keys(columns)
    keys = columns[:count]
    values = columns[count:]
    if len(values) < 2:  # Nothing is left to split, so the tightest form must do.
        return [layout]
    half = math.ceil(len(values) / 2)
    return lay_out([*keys, *values[:half]]) + lay_out([*keys, *values[half:]])


def _count_keys(columns: Sequence[Column]) -> int:
    """Return how many of the first columns it takes to tell the rows apart.

    If half of the columns are not enough, only the first is repeated.
    """
    for count in range(1, len(columns) // 2 + 1):
        rows = list(zip(*(column.cells for column in columns[:count]), strict=True))
        if len(set(rows)) == len(rows):
            return count
    return 1


def _narrowed(columns: Sequence[Column], form: Form) -> Layout:
    """Wrap the widest columns of text until the table fits, as far as the form allows."""
    natural = [_natural_width(column, form) for column in columns]
    limit = PAGE
    while True:
        widths = [
            full if column.is_numeric else min(full, limit)
            for column, full in zip(columns, natural, strict=True)
        ]
        layout = Layout(columns, form, widths)
        if layout.width <= PAGE or limit <= form.least_text:
            return layout
        limit -= 1


def _natural_width(column: Column, form: Form) -> float:
    """Return the width in points at which no cell is wrapped, though the heading may be."""
    if column.is_numeric:
        lines = []
        for text in column.cells:
            lines += lines_of_number(text, form)
    else:
        lines = column.cells
    words = [min(width(word), HEADING_WORD) for word in column.heading.split()]
    widest = max([*map(width, lines), *words], default=0)
    return math.ceil(form.font * widest)
