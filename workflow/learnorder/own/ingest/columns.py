"""Find the columns of a table that give the path, the label, the split and the group.

These four are the *roles*, and a *place* is a column's index. Names are compared in their `plain`
form: in lower case, without spaces, underscores and hyphens. So `File_Name` is `filename`.
"""

from typing import NamedTuple

from learnorder.errors import UserError
from learnorder.own.ingest.cells import Table, plain, quoted
from learnorder.own.ingest.entries import SPLITS, looks_like_image

# The usual column names for each role, in sets from the most to the least preferred.
NAMES = {
    "path": [
        {"path"},
        {"paths", "file", "filename", "filepath", "image", "imagepath", "imagename"},
        {"imageid", "img", "imgpath", "imgname", "fname"},
        {"id"},
    ],
    "label": [
        {"label"},
        {"labels", "class", "classname", "category"},
        {"target", "choice", "classid", "labelname"},
    ],
    "split": [{"split"}],
    "group": [{"group"}],
}
ONE_HOT_CELLS = {"0", "1", "0.0", "1.0", ""}

# The setting `columns`: for some roles, the name of their column, as in {"label": "breed"}.
# For the split and the group, "none" means that no column has that role.
ColumnNames = dict[str, str]


class Places(NamedTuple):
    """The index of the column that has each role, or None if the table has no such column."""

    path: int | None
    label: int | None
    split: int | None
    group: int | None


def names_columns(column_names: ColumnNames) -> bool:
    """Whether `columns=` names a table's columns. `group: none` alone suits any layout."""
    return column_names not in ({}, {"group": "none"})


def header_score(names: set[str], column_names: ColumnNames) -> int:
    """Rate a line as the header: 2 if it names a path and a label, 1 for a path alone, else 0."""
    if not names & _possible_names("path", column_names):
        return 0
    return 2 if names & _possible_names("label", column_names) else 1


def _possible_names(role: str, column_names: ColumnNames) -> set[str]:
    if role in column_names:
        return {plain(column_names[role])}
    return set().union(*NAMES[role])


def find_columns(table: Table, column_names: ColumnNames) -> Places:
    """Find the columns that the user has named, and then the others by their usual names."""
    places = {}
    for role in NAMES:
        if role in column_names:
            places[role] = _named_column(table, role, column_names[role])
    for role in NAMES:
        if role not in column_names:
            free = [place for place in range(len(table.header)) if place not in places.values()]
            places[role] = _usual_column(table, role, free)
    return Places(**places)


def _named_column(table: Table, role: str, wanted: str) -> int | None:
    places = [place for place, name in enumerate(table.header) if name == wanted]
    if not places:
        places = [place for place, name in enumerate(table.header) if plain(name) == plain(wanted)]
    is_switched_off = wanted == "none" and role in ("split", "group")
    if not places and not is_switched_off:
        raise UserError(
            f"columns= names '{wanted}' as the {role}, but the header has {table.shown()}."
        )
    return _only_column(table, role, places)


def _usual_column(table: Table, role: str, free: list[int]) -> int | None:
    for names in NAMES[role]:
        places = [place for place in free if plain(table.header[place]) in names]
        if places:
            return _only_column(table, role, places)
    if role == "split":  # Under another name, it is recognised by cells such as train and val.
        places = [place for place in free if _holds_splits(table.column(place))]
        if len(places) == 1:
            return places[0]
    return None


def _holds_splits(cells: list[str]) -> bool:
    values = {cell.strip().lower() for cell in set(cells)}
    return len(values) > 1 and values <= SPLITS.keys()


def _only_column(table: Table, role: str, places: list[int]) -> int | None:
    """Return the single item of `places`, or None if it is empty. Refuse several."""
    if len(places) > 1:
        first = table.header[places[0]]
        second = table.header[places[1]]
        advice = "Rename one." if first == second else f"Choose with 'columns={{{role}: {first}}}'."
        raise UserError(f"The columns '{first}' and '{second}' could both be the {role}. {advice}")
    return places[0] if places else None


def columns_of_list(table: Table, column_names: ColumnNames) -> ColumnNames:
    """Return `column_names`, completed for a table that has no header.

    cells.py has named its columns `column1`, `column2` and so on. The cells show which column has
    the paths, and perhaps which has the splits. Unless the user names the label column, exactly one
    column must remain for it.
    """
    first_row = dict(zip(table.header, table.first_row(), strict=False))
    path_column = next((name for name, cell in first_row.items() if looks_like_image(cell)), "")
    column_names = {"path": path_column} | column_names
    places = find_columns(table, column_names)
    if "label" in column_names:
        return column_names
    rest = [name for place, name in enumerate(table.header) if place not in places]
    if len(rest) != 1:
        raise UserError(
            f"It has no header, and its first row is {quoted(first_row.values())}. "
            "Say which column is the label, as with 'columns={label: column2}'."
        )
    return column_names | {"label": rest[0]}


def class_columns(table: Table, places: Places) -> list[int]:
    """Return the class columns of a one-hot table, or [] for any other table.

    They are the columns that have no role and are not `id`. There must be two or more, with only
    zeros, ones and empty cells.
    """
    rest = []
    for place, name in enumerate(table.header):
        if name and place not in places and plain(name) != "id":
            rest.append(place)
    if len(rest) < 2 or not table.rows:
        return []
    is_one_hot = all(set(table.column(place)) <= ONE_HOT_CELLS for place in rest)
    return rest if is_one_hot else []
