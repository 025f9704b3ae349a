"""Read a table of text: a CSV file as spreadsheets save it, a workbook, or a JSON Lines file.

Every format becomes a `Table` of strings. This module does not know what the columns mean: the
caller of `read_csv` passes a function, `fit`, that recognises the header which it wants.

Neither the separator nor the header's line is known beforehand. So each of the first lines is cut
at each possible separator, and `fit` rates all these *candidates*. In this file, line 2 cut at `;`
wins, and line 1 is passed over as a title:

    My pets, 2024
    path;label
    cat/1.jpg;cat
"""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from learnorder.errors import UserError
from learnorder.own.ingest.entries import IMAGE_SUFFIX, SPLITS, check_count, looks_like_image
from learnorder.reporting.text import brief

MAX_BYTES = 2**30
HEADER_LINES = 50  # The header must be among this many lines at the top.
LONGEST_HEADER = 100_000  # Characters.
MOST_NAMES_SHOWN = 20
SEPARATORS = ",;\t|"
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
PATH_AND_LABEL = re.compile(rf"\s*(?P<path>.+?{IMAGE_SUFFIX}) +(?P<label>\S.*?)\s*", re.IGNORECASE)

# Takes a line's cells in their `plain` form, and rates the line as the header. 0 means no header.
HeaderScore = Callable[[set[str]], int]


class Table(NamedTuple):
    header: list[str]
    rows: dict[int, list[str]]  # By line number. Each row has as many cells as the header.
    other_sheets: tuple[str, ...] = ()  # A workbook's non-empty sheets that were not read.

    def column(self, place: int | None) -> list[str]:
        """Return the cells of the column at `place`, or empty cells if there is no such column."""
        if place is None:
            return [""] * len(self.rows)
        return [cells[place] for cells in self.rows.values()]

    def first_row(self) -> list[str]:
        return next(iter(self.rows.values()), [])

    def shown(self) -> str:
        """Return the header as text for a message."""
        return quoted(self.header)


class SplitLine(NamedTuple):
    """A line near the top of a file, cut at one of the possible separators."""

    number: int  # From 1.
    separator: str
    cells: list[str]

    def filled_cells(self) -> int:
        return sum(map(bool, self.cells))

    def names_image(self) -> bool:
        return any(map(looks_like_image, self.cells))


def quoted(names: Iterable[str]) -> str:
    """List the first names in quotes, for a message."""
    shown = [f"'{brief(name)}'" for name in names if name]
    if len(shown) > MOST_NAMES_SHOWN:
        shown = [*shown[:MOST_NAMES_SHOWN], "…"]
    return ", ".join(shown) or "nothing"


def plain(name: str) -> str:
    """Return a column's name in lower case, without spaces, underscores and hyphens."""
    return re.sub(r"[\s_-]", "", name.lower())


def read_lines(path: Path) -> Iterator[str]:
    """Return the lines of a text file, whatever its encoding, each with its line ending."""
    from bs4 import UnicodeDammit

    _check_size(path)
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    check_count(text.count("\n") - HEADER_LINES, "rows")  # The top lines may be no rows.
    return (line.group() for line in LINE.finditer(text))


def read_sheets(path: Path) -> dict[str, Iterator[str]]:
    """Return each sheet of a workbook as lines of CSV. A text file is one sheet with no name."""
    if path.suffix.lower() == ".xlsx":
        return _read_workbook(path)
    return {"": read_lines(path)}


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"A table may have at most {MAX_BYTES // 2**30} GB.")


def _read_workbook(path: Path) -> dict[str, Iterator[str]]:
    import openpyxl

    _check_size(path)
    sheets: dict[str, Iterator[str]] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UserError(f"A table may have at most {MAX_BYTES // 2**30} GB, unpacked.")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs store a wrong size for the sheet.
                sheets[sheet.title] = _as_csv_lines(sheet.values)
    except (zipfile.BadZipFile, LookupError, SyntaxError, ValueError):
        raise UserError("It is damaged, protected by a password, or no workbook.") from None
    return sheets


def _as_csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(rows)
    text.seek(0)
    return text


def read_csv(path: Path, fit: HeaderScore, exact: bool = False, lists: bool = False) -> Table:
    """Read a CSV file or a workbook, whose header may have lines such as a title above it.

    Args:
        path: The file. Its separator is the one that gives the best header.
        fit: Rates a line as the header. The first of the best lines is taken. If no line fits at
            all, the table has the widest line as its header, and no rows.
        exact: Keep the spaces around each cell.
        lists: Accept a file that has no header, and starts with an image's path. Its columns are
            named `column1`, `column2` and so on.
    """
    sheets = read_sheets(path)
    tables = {name: _read_sheet(lines, fit, exact, lists) for name, lines in sheets.items()}
    filled = [name for name, table in tables.items() if table.rows]
    if len(filled) > 1:
        raise UserError(
            f"The sheets '{filled[0]}' and '{filled[1]}' could both be meant. Keep one."
        )
    if not filled:
        return next(iter(tables.values()), Table([], {}))
    chosen = tables.pop(filled[0])
    others = tuple(name for name, table in tables.items() if any(table.header))
    return chosen._replace(other_sheets=others)


def _read_sheet(lines: Iterator[str], fit: HeaderScore, exact: bool, lists: bool) -> Table:
    head = list(islice(lines, HEADER_LINES))
    candidates = _split_in_every_way(head)
    header = _made_up_header(candidates) if lists else None
    header = header or _best_header(candidates, fit)
    if header is None:
        if lists and any(map(PATH_AND_LABEL.fullmatch, head)):
            return _read_spaced_list(chain(head, lines))
        widest = max(candidates, key=SplitLine.filled_cells, default=None)
        return Table(widest.cells if widest else [], {})
    if lists:
        _refuse_lost_rows([line for line in candidates if line.number <= header.number])
    return _read_body(header, chain(head[header.number :], lines), exact)


def _split_in_every_way(lines: list[str]) -> list[SplitLine]:
    found = []
    for number, line in enumerate(lines, start=1):
        for separator in SEPARATORS:
            reader = csv.reader([line[:LONGEST_HEADER]], delimiter=separator, skipinitialspace=True)
            for cells in reader:
                found.append(SplitLine(number, separator, [cell.strip() for cell in cells]))
    return found


def _best_header(candidates: list[SplitLine], fit: HeaderScore) -> SplitLine | None:
    best = None
    best_score = 0
    for line in candidates:
        score = fit(set(map(plain, line.cells))) if len(line.cells) > 1 else 0
        if score > best_score:
            best = line
            best_score = score
    return best


def _made_up_header(candidates: list[SplitLine]) -> SplitLine | None:
    """Return `column1`, `column2`, ... if the first line with several cells names an image.

    Such a file starts with data, so it has no header of its own. Otherwise return None.
    """
    wide = [line for line in candidates if line.filled_cells() > 1]
    for line in wide:
        if line.number == wide[0].number and line.names_image():
            names = [f"column{place}" for place, cell in enumerate(line.cells, start=1) if cell]
            line_above = line.number - 1  # Where a header would be, so this line is the first row.
            return SplitLine(line_above, line.separator, names)
    return None


def _refuse_lost_rows(above: list[SplitLine]) -> None:
    """Refuse a line above the table that names an image, as it would be dropped as a title."""
    for line in above:
        if line.names_image():
            raise UserError(
                f"Line {line.number} names an image, but lies above the header or the first whole "
                "row. Complete it, or move it down."
            )


def _read_body(header: SplitLine, lines: Iterable[str], exact: bool) -> Table:
    """Read the lines below the header. Blank lines and repeats of the header are passed over."""
    width = max(place for place, name in enumerate(header.cells, start=1) if name)
    names = header.cells[:width]
    plain_names = [plain(name) for name in names]
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=not exact, strict=True)

    rows = {}
    number = header.number + 1  # Of the line on which the next row starts. A cell may span lines.
    try:
        for cells in reader:
            cells += [""] * (width - len(cells))
            stripped = [cell.strip() for cell in cells]
            if any(stripped[width:]):
                raise UserError(
                    f"Line {number} has more cells than the header. If a name holds the separator, "
                    "put it in double quotes."
                )
            if any(stripped) and not _repeats_header(cells, plain_names):
                rows[number] = cells[:width] if exact else stripped[:width]
                check_count(len(rows), "rows")
            number = header.number + 1 + reader.line_num
    except csv.Error as error:
        raise UserError(f"Line {number} has a stray quotation mark ({error}).") from None
    return Table(names, rows)


def _repeats_header(cells: list[str], plain_names: list[str]) -> bool:
    return all(plain(cell) == name for cell, name in zip(cells, plain_names, strict=False))


def _read_spaced_list(lines: Iterator[str]) -> Table:
    """Read Caffe-style lines of a path, a space and a label. Skip any title lines above them."""
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(lines, start=1):
        if found := PATH_AND_LABEL.fullmatch(line):
            rows[number] = [found["path"], found["label"]]
        elif (rows and line.strip()) or looks_like_image(line.strip()):
            raise UserError(f"Line {number} is not an image's path, a space and a label.")

    words = {number: [path, *label.split()] for number, (path, label) in rows.items()}
    if _has_further_columns(list(words.values())):
        rows = words
    width = len(rows[min(rows)])
    return Table([f"column{place}" for place in range(1, width + 1)], rows)


def _has_further_columns(rows: list[list[str]]) -> bool:
    """Whether the words after the label's first word are more columns, not part of the label.

    They are in `1.jpg cat 7` and `1.jpg cat train`, but not in `1.jpg polar bear`.
    """
    if len(set(map(len, rows))) > 1:
        return False
    _paths, _labels, *further = zip(*rows, strict=True)
    return any(all(map(_is_number_or_split, column)) for column in further)


def _is_number_or_split(word: str) -> bool:
    return word.isdigit() or word.lower() in SPLITS


def read_single_column(path: Path) -> Table:
    """Read a list of paths, one to a line. Lines above the first image are a title or a header."""
    rows: dict[int, list[str]] = {}
    for lines in read_sheets(path).values():
        for number, line in enumerate(lines, start=1):
            cell = line.strip().strip(SEPARATORS).strip('"')
            if cell and (rows or looks_like_image(cell)):
                rows[number] = [cell]
        if rows:
            break
    return Table(["path"], rows)


def read_jsonl(path: Path) -> Table:
    """Read a JSON Lines file. Each key that any line has becomes a column."""
    records: dict[int, dict] = {}
    for number, line in enumerate(read_lines(path), start=1):
        if line.strip():
            check_count(len(records) + 1, "rows")
            records[number] = _json_object(line, number)
    header = list(dict.fromkeys(chain.from_iterable(records.values())))
    rows = {}
    for number, record in records.items():
        rows[number] = [as_cell(record.get(key)) for key in header]
    return Table(header, rows)


def _json_object(line: str, number: int) -> dict:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UserError(f"Line {number} is not a JSON object.")
    return record


def as_cell(value: Any) -> str:
    """Return a JSON or Parquet value as a cell's text.

    A list of several labels becomes `{"choices": [...]}`, as Label Studio writes it.
    """
    if isinstance(value, list) and len(value) > 1:
        value = {"choices": value}
    elif isinstance(value, list):
        value = value[0] if value else None
    is_nan = value != value
    if value is None or is_nan:
        return ""
    if isinstance(value, str):
        return value.strip()
    return json.dumps(value, ensure_ascii=False, default=str)
