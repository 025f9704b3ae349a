"""List the images that a table names, with a column of labels or a column for each class.

cells.py or parquet.py reads the file into a `Table` of strings. columns.py finds its `Places`: the
index of the column with the path, the label, the split and the group. Here each row becomes an
`Entry`, and `located` finds its file, even if the row has only an id.

`column_names` is the setting `columns`. `classes` are the indexes of a one-hot table's class
columns, and are empty for any other table.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from learnorder.errors import UserError
from learnorder.own.ingest.cells import Table, plain, quoted, read_csv, read_jsonl
from learnorder.own.ingest.columns import (
    ColumnNames,
    Places,
    class_columns,
    columns_of_list,
    find_columns,
    header_score,
)
from learnorder.own.ingest.entries import SPLITS, Entry, Found, is_clutter, labelled
from learnorder.own.ingest.parquet import read_parquet
from learnorder.own.ingest.paths import located
from learnorder.own.ingest.rows import from_text
from learnorder.reporting.text import naming

# How Label Studio writes several labels in one cell. `as_cell` writes them in the same way.
SEVERAL_LABELS = re.compile(r'\{"choices": *\[.*,.*\]\}')


class Row(NamedTuple):
    """What one line of a table says about an image."""

    line: int
    path: str
    labels: list[str]
    split: str
    group: str


def list_table(path: Path, column_names: ColumnNames, is_part: bool = False) -> Found:
    """Read a table of any format, and list its rows. Their paths are relative to its folder.

    `is_part` means that the table is one of several files of the input. An entry that is named by
    its line number then has the file's name too.
    """
    if path.suffix.lower() == ".jsonl":
        table = read_jsonl(path)
    elif path.suffix.lower() == ".parquet":
        table, column_names = read_parquet(path, column_names)
    else:
        table = read_csv(path, partial(header_score, column_names=column_names), lists=True)
        has_no_header = table.header[:1] == ["column1"]  # `read_csv` has made one up.
        if has_no_header and table.rows:
            column_names = columns_of_list(table, column_names)
        if is_ours(table):
            table = unescaped(table)
    return list_rows(table, path, path.parent, column_names, is_part)


def is_ours(table: Table) -> bool:
    """Whether the header is that of difficulty.csv or curated.csv."""
    names = [plain(name) for name in table.header]
    return {"path", "suggestedlabel"} <= set(names) or names == ["path", "label", "split", "group"]


def unescaped(table: Table) -> Table:
    """Remove the apostrophes with which we keep spreadsheets from running a cell as a formula."""
    rows = {line: list(map(from_text, cells)) for line, cells in table.rows.items()}
    return table._replace(rows=rows)


def list_rows(
    table: Table, path: Path, root: Path, column_names: ColumnNames, is_part: bool = False
) -> Found:
    """Make an entry of each row of the table from `path`. A repeated row counts once."""
    places = find_columns(table, column_names)
    classes = class_columns(table, places) if places.label is None else []
    _check_header(table, places, classes, column_names)

    # If some rows have a split, all must. Only our own tables may mix the two.
    needs_split = any(table.column(places.split)) and not is_ours(table)
    line_prefix = f"{path.name}, " if is_part else ""
    as_written = [_entry(row, needs_split, line_prefix) for row in _rows(table, places, classes)]
    entries = located(as_written, root, path.stem)
    return Found(
        layout=_layout(table, places, classes),
        root=root,
        entries=list(dict.fromkeys(entries)),
        notes=_notes_on_unused(table, used={*places, *classes}),
        # If files had to be searched for, the next command must search again.
        can_be_remembered=entries == as_written,
    )


def _check_header(
    table: Table, places: Places, classes: list[int], column_names: ColumnNames
) -> None:
    has_labels = places.label is not None or bool(classes)
    if places.path is None or not has_labels:
        raise UserError(
            "No line is a header with the columns 'path' and 'label'. The likeliest has "
            f"{table.shown()}. Name the columns by adding 'columns={{path: A, label: B}}' to "
            "--config, with 'split: C' and 'group: D' if there are such. A one-hot table may have "
            "no further column beside its classes. If the file has no header, add one."
        )
    name = column_names.get("label")
    # In a table with no header, `columns={path: a1, label: cat}` makes one of the row `a1,cat`.
    if name is not None and table.column(places.label).count(name) > 1:
        raise UserError(
            f"'{name}' is also a label in its column, so the table seems to have no "
            "header. Add a first line that names the columns, such as path,label."
        )


def _rows(table: Table, places: Places, classes: list[int]) -> Iterator[Row]:
    if classes:
        labels = _one_hot_labels(table, classes)
    else:
        labels = map(_labels_in_cell, table.column(places.label))
    paths = table.column(places.path)
    splits = table.column(places.split)
    groups = table.column(places.group)
    return map(Row, table.rows, paths, labels, splits, groups)


def _labels_in_cell(cell: str) -> list[str]:
    if SEVERAL_LABELS.fullmatch(cell):
        return [cell, cell]  # The row is skipped, so only the number of labels matters.
    return [cell] if cell else []


def _one_hot_labels(table: Table, classes: list[int]) -> Iterator[list[str]]:
    # Roboflow marks an image that has no label in a column of its own.
    real_classes = [place for place in classes if table.header[place] != "Unlabeled"]
    for cells in table.rows.values():
        yield [table.header[place] for place in real_classes if cells[place].startswith("1")]


def _entry(row: Row, needs_split: bool, line_prefix: str) -> Entry:
    if not row.path:
        return Entry(f"{line_prefix}line {row.line}", fault="its row has no path")
    if is_clutter(PurePosixPath(row.path.replace("\\", "/")).name):
        return Entry(row.path, fault="its row names a hidden file, or one of the system")
    split = SPLITS.get(row.split.strip().lower(), "")
    entry = labelled(row.path, row.labels, split, row.group)
    if (row.split or needs_split) and not split and not entry.fault:
        raise UserError(f"Line {row.line} has the split '{row.split}'. Use train, val or test.")
    return entry


def _layout(table: Table, places: Places, classes: list[int]) -> str:
    """Describe which columns are read, for the summary."""
    used = []
    for role, place in places._asdict().items():
        if place is not None:
            used.append(f"{role} in '{table.header[place]}'")
    if classes:
        used.append("a column for each class")
    return f"a table with the {', '.join(used)}"


def _notes_on_unused(table: Table, used: set[int | None]) -> list[str]:
    """Name the columns and the sheets that are passed over."""
    notes = naming("Warning: sheets that are not read", table.other_sheets)
    rest = [name for place, name in enumerate(table.header) if place not in used]
    if any(rest) and not is_ours(table):
        notes.append(f"Columns that are not used: {quoted(rest)}.")
    return notes
