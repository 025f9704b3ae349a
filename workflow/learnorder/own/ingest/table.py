"""List the images of a CSV file of paths and labels, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from learnorder.errors import UserError
from learnorder.own.ingest.entries import SPLITS, Entry, is_clutter

MAX_BYTES = 200 * 2**20
HEADER_LINES = 50
# A column's own name comes first, and wins over the others.
NAMES = {
    "path": ["path", "paths", "file", "filename", "filepath", "image", "imagepath", "imagename"],
    "label": ["label", "labels", "class", "classname", "category"],
    "split": ["split"],
}


def list_table(path: Path) -> Iterator[Entry]:
    """Yield each row once, however often it is repeated."""
    lines = _lines(path)
    start, separator, header = _header(lines)
    columns = {key: _column(header, key) for key in NAMES}
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    seen: set[Entry] = set()
    line = start + 2
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells) and _names(cells) != header:
                entry = _entry(path.parent, cells, header, columns, line)
                if entry not in seen and not is_clutter(PurePosixPath(entry.path).name):
                    seen.add(entry)
                    yield entry
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise UserError(f"Line {line} has a stray quotation mark ({error}).") from None


def _lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"A CSV file may have at most {MAX_BYTES // 2**20} MB.")
    try:
        return list(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""))
    except UnicodeDecodeError:
        raise UserError(
            "It is neither a folder nor a CSV file in UTF-8. Give the folder that holds the class "
            "folders, or save the list as 'CSV UTF-8'."
        ) from None


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]", "", cell.lower()) for cell in cells]


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line that names both columns: its number, its separator and its names."""
    for number, line in enumerate(lines[:HEADER_LINES]):
        for separator in ",;\t|":
            cells = csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
            names = _names(next(cells, []))
            if all(set(names) & set(NAMES[key]) for key in ("path", "label")):
                return number, separator, names
    raise UserError(
        f"None of its first {HEADER_LINES} lines is a header with the columns 'path' and 'label'."
    )


def _column(header: list[str], key: str) -> int | None:
    wanted = [key] if key in header else NAMES[key]
    found = [place for place, name in enumerate(header) if name in wanted]
    if len(found) > 1:
        first, second = (header[place] for place in found[:2])
        raise UserError(
            f"The columns '{first}' and '{second}' could both be the {key}. "
            f"Let exactly one column be named '{key}'."
        )
    return found[0] if found else None


def _entry(
    folder: Path, cells: list[str], header: list[str], columns: dict[str, int | None], line: int
) -> Entry:
    named = max(place for place, name in enumerate(header) if name) + 1
    if any(cell.strip() for cell in cells[named:]):
        raise UserError(
            f"Line {line} has more cells than the header. If a name holds the separator, put it in "
            "double quotes."
        )
    path, label, split = (
        cells[place].strip() if place is not None and place < len(cells) else ""
        for place in columns.values()
    )
    if "\\" in path and not (folder / path).exists():
        path = path.replace("\\", "/")
    if not path:
        return Entry(f"line {line}", fault="its row has no path")
    path = str(PurePosixPath(path))
    if not label:
        return Entry(path, fault="its row has no label")
    if columns["split"] is not None and split.lower() not in SPLITS:
        raise UserError(f"Line {line} has the split '{split}'. Use train, val or test.")
    return Entry(path, label, SPLITS.get(split.lower(), ""))
