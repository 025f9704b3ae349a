"""Reading and writing tables. The same frame always gives the same bytes."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO

import pandas as pd

from learnorder.core.files import write_text
from learnorder.reporting import latex_table, latex_text, markdown, names
from learnorder.reporting.cells import Column, cell, with_intervals
from learnorder.reporting.names import heading

RESULT_DIGITS = 6  # Significant digits in the CSV file of a table that is also typeset.


def read_csv(path: Path | IO[str]) -> pd.DataFrame:
    """Read a table that `write_csv` wrote. A data set's name is text, even if it is `2024`."""
    return pd.read_csv(
        path,
        dtype={"dataset": str},
        keep_default_na=False,  # Only an empty cell is undefined, and not a name such as "None".
        na_values=[""],
        float_precision="round_trip",
    )


def write_csv(path: Path, frame: pd.DataFrame, digits: int = 8) -> None:
    """Write a table, with numbers rounded to so many significant digits.

    An undefined value is an empty cell, and a truth value is `true` or `false`.
    """
    written = frame.copy()
    for name in frame.select_dtypes(bool):
        written[name] = frame[name].map({True: "true", False: "false"})
    text = written.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")
    write_text(path, text)


def write_table(
    path: Path,
    frame: pd.DataFrame,
    caption: str,
    shown: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Write `frame` to `path` as CSV, and beside it as Markdown and LaTeX.

    If `shown` is given, the Markdown and the LaTeX show that table instead.
    """
    write_csv(path, frame, RESULT_DIGITS)
    typeset(path, frame if shown is None else shown, caption, notes)


def typeset(path: Path, frame: pd.DataFrame, caption: str, notes: Sequence[str] = ()) -> None:
    """Write a table as Markdown and as LaTeX, beside `path`. Each note is a paragraph below it."""
    columns = for_reading(frame)
    label = latex_text.label("tab", path)
    write_text(path.with_suffix(".md"), markdown.table(columns, caption, notes))
    write_text(path.with_suffix(".tex"), latex_table.table(columns, caption, label, notes))


def for_reading(frame: pd.DataFrame) -> list[Column]:
    """Return the non-empty columns as text, with plain names and uniform decimals."""
    shown = with_intervals(names.in_columns(frame))
    columns = [Column(heading(name), [cell(value) for value in shown[name]]) for name in shown]
    if shown.empty:
        return columns
    return [column for column in columns if any(column.cells)]
