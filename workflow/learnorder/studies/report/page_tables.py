"""A table as the report shows it, with downloads that are made from the very same rows."""

import base64
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from learnorder.reporting import latex_table, latex_text, names
from learnorder.reporting.cells import Column, with_intervals
from learnorder.reporting.tables import RESULT_DIGITS, for_reading
from learnorder.reporting.text import counted, printable

# A phone has room for this many characters of values beside a row's name.
PHONE_CHARACTERS = 28
# How a key reads in a row's name. Any other key reads as its plain name.
KEY_PHRASES = {
    "noise": "{:.0%} wrong labels",
    "removed": "{:.0%} removed",
    "steps": "{:,} steps",
    "rows": "{:,} rows",
    "schedule": "{} rate",
}


class PageTable(NamedTuple):
    """A table of the page. Its first column names the rows."""

    name: str  # The stem of the downloaded files.
    caption: str
    columns: list[Column]
    csv: str  # This and `latex` are data URLs, so that the page needs no other file.
    latex: str
    is_wide: bool  # On a phone, each row then becomes a block with its values below its name.


def page_table(
    name: str, frame: pd.DataFrame, caption: str, decimals: int | None = None
) -> PageTable:
    """Prepare a table for the page.

    Args:
        name: The stem of its downloads.
        frame: Its rows. The first column must identify each row by itself. The columns `x_low`
            and `x_high` are shown as the interval of the column before them.
        caption: What it shows.
        decimals: How many decimals the intervals get. By default that depends on their widths.
    """
    columns = for_reading(with_intervals(frame, decimals))
    plain = names.in_columns(frame)
    filled = plain.loc[:, plain.replace("", None).notna().any()]  # Without the empty columns.
    csv = filled.to_csv(index=False, float_format=f"%.{RESULT_DIGITS}g", lineterminator="\n")
    label = latex_text.label("tab", Path("report", name))
    latex = latex_table.table(columns, caption, label, [])
    is_wide = sum(map(_characters, columns[1:])) > PHONE_CHARACTERS
    return PageTable(
        name, caption, columns, _data_url(csv, "text/csv"), _data_url(latex, "text/x-tex"), is_wide
    )


def _characters(column: Column) -> int:
    """Return the least width of a column. Its heading may wrap, and its values may not."""
    return max(map(len, [*column.heading.split(), *column.cells]))


def _data_url(text: str, media_type: str) -> str:
    content = base64.b64encode(printable(text).encode()).decode()
    return f"data:{media_type};charset=utf-8;base64,{content}"


def row_name(keys: Mapping[str, object]) -> str:
    """Name a row by its keys, such as "easy-first, 20% wrong labels, 280 steps"."""
    phrases = []
    for column, key in keys.items():
        if key == "none":  # The key does not apply to this row.
            continue
        if column == "epochs":
            phrases.append(counted(int(str(key)), "epoch"))
        else:
            phrases.append(KEY_PHRASES.get(column, "{}").format(names.of_key(column, key)))
    return ", ".join(phrases)


def with_row_names(frame: pd.DataFrame, keys: Sequence[str], heading: str = "Case") -> pd.DataFrame:
    """Replace the columns `keys` by a first column that names each row."""
    named = frame.drop(columns=list(keys))
    named.insert(0, heading, [row_name(row) for row in frame[list(keys)].to_dict("records")])
    return named


def stored_caption(table: Path) -> str:
    """Return the caption of a study's table, from the Markdown file beside its CSV file."""
    markdown = table.with_suffix(".md").read_text(encoding="utf-8")
    first_paragraph = markdown.partition("\n\n")[0]
    unescaped = re.sub(r"\\(.)", r"\1", first_paragraph)  # Remove Markdown's backslashes.
    return " ".join(unescaped.splitlines())
