"""Read names for the classes from a table, such as ImageNet's list of synsets.

The setting `class_names` gives the table, with lines such as `n01440764 tench`. The names are only
shown beside the labels, and change no result.
"""

import csv
from collections.abc import Collection
from itertools import chain, product
from pathlib import Path

from learnorder.errors import UserError
from learnorder.own.ingest.cells import SEPARATORS, read_sheets

LABEL_COLUMNS = 3  # The labels must be in one of this many columns at the left.


def class_names(file: Path, labels: Collection[str]) -> dict[str, str]:
    """Return a name for each of `labels` that the table lists.

    Every separator and label column is tried, and the reading that names the most labels wins.
    """
    try:
        lines = [line.strip() for line in chain.from_iterable(read_sheets(file).values())]
        tables = [list(csv.reader(lines, delimiter=separator)) for separator in SEPARATORS]
    except (UserError, OSError, csv.Error) as error:
        raise UserError(f"class_names={file} cannot be read: {error}") from None
    tables.append([line.split(maxsplit=1) for line in lines])  # A label, a space and a name.

    attempts = product(tables, range(LABEL_COLUMNS))
    names = max((_names(table, column, labels) for table, column in attempts), key=len)
    if not names:
        raise UserError(
            f"class_names={file} names none of the classes. Each row needs a label, such as "
            f"'{min(labels)}', and then its name."
        )
    return names


def _names(table: list[list[str]], label_column: int, labels: Collection[str]) -> dict[str, str]:
    """Return each label's name, from a column with "name" in its header or else the last one."""
    names: dict[str, str] = {}
    name_column = None
    for row in table:
        cells = {column: cell.strip() for column, cell in enumerate(row) if cell.strip()}
        label = cells.pop(label_column, None)
        if cells and label is not None and label in labels:
            if name_column is not None and name_column in cells:
                names[label] = cells[name_column]
            else:
                names[label] = cells[max(cells)]
        elif not names:  # A row above the first label may be the header.
            columns = [column for column, cell in cells.items() if "name" in cell.lower()]
            name_column = columns[0] if columns else None
    return names
