"""The cells of a CSV file as spreadsheets save it, or of a JSON Lines file."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from learnorder.errors import UserError
from learnorder.own.ingest.entries import check_count
from learnorder.reporting.text import brief

MAX_BYTES = 200 * 2**20
HEADER_LINES = 50
SEPARATORS = ",;\t|"


class Table(NamedTuple):
    header: list[str]
    rows: dict[int, list[str]]  # By line. Each is as long as the header.

    def column(self, place: int | None) -> list[str]:
        return ["" if place is None else cells[place] for cells in self.rows.values()]

    def shown(self) -> str:
        names = [f"'{brief(name)}'" for name in self.header if name]
        return ", ".join(names[:20] + ["…"] * (len(names) > 20)) or "nothing"


def plain(name: str) -> str:
    """A column's name, whatever its case and spacing."""
    return re.sub(r"[\s_-]", "", name.lower())


def read_lines(path: Path) -> Iterator[str]:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"A table may have at most {MAX_BYTES // 2**20} MB.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from file
    except UnicodeDecodeError:
        raise UserError("It is not a CSV file in UTF-8. Save it as 'CSV UTF-8'.") from None


def read_csv(path: Path, fit: Callable[[set[str]], int], exact: bool = False) -> Table:
    """The header is the first line whose plain names `fit` best. `exact` keeps cells' spaces.

    If no line fits at all, the table has the widest line as its header, and no rows.
    """
    lines = read_lines(path)
    head = list(islice(lines, HEADER_LINES))
    tried = [
        (number, separator, [cell.strip() for cell in cells])
        for number, line in enumerate(head)
        for separator in SEPARATORS
        for cells in csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
    ]
    fits = [fit(set(map(plain, cells))) if len(cells) > 1 else 0 for *_, cells in tried]
    if not any(fits):
        return Table(max((c for *_, c in tried), key=lambda c: sum(map(bool, c)), default=[]), {})
    start, separator, header = tried[fits.index(max(fits))]
    width = max(place for place, name in enumerate(header) if name) + 1
    body = chain(head[start + 1 :], lines)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=not exact, strict=True)
    rows, line, names = {}, start + 2, list(map(plain, header[:width]))
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                raise UserError(
                    f"Line {line} has more cells than the header. If a name holds the separator, "
                    "put it in double quotes."
                )
            cells = (cells + [""] * width)[:width]
            is_header = all(plain(cell) == name for cell, name in zip(cells, names, strict=True))
            if any(cell.strip() for cell in cells) and not is_header:
                rows[line] = cells if exact else [cell.strip() for cell in cells]
                check_count(len(rows), "rows")
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise UserError(f"Line {line} has a stray quotation mark ({error}).") from None
    return Table(header[:width], rows)


def read_jsonl(path: Path) -> Table:
    records: dict[int, dict[str, Any]] = {}
    for number, line in enumerate(read_lines(path), start=1):
        if line.strip():
            check_count(len(records) + 1, "rows")
            try:
                records[number] = {**json.loads(line)}
            except (TypeError, ValueError, RecursionError):
                raise UserError(f"Line {number} is not a JSON object.") from None
    header = list(dict.fromkeys(key for record in records.values() for key in record))
    return Table(header, {n: [_cell(r.get(key)) for key in header] for n, r in records.items()})


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = {"choices": value} if len(value) > 1 else next(iter(value), None)
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
