"""List a folder whose labels, or some of them, are in tables that lie among the images.

layouts.py calls this for metadata files such as Hugging Face's metadata.csv, for lists such as
train.txt, and for Parquet shards. table.py reads each such file into a `Found`, here called a
*part*, and this module joins the parts. An entry with a `fault` is skipped, for that reason.

The folder may have class folders too, which give labels of their own. Throughout, `rows` are the
entries from the tables, and `images` are the entries from the class folders, by their paths.
"""

from itertools import chain, product
from pathlib import Path, PurePosixPath

from learnorder.errors import UserError
from learnorder.own.ingest import parquet, shards
from learnorder.own.ingest.columns import ColumnNames, names_columns
from learnorder.own.ingest.entries import (
    NO_FILE,
    Entry,
    Found,
    PastLimit,
    first_split,
    limited,
    looks_like_image,
)
from learnorder.own.ingest.folder import list_folder
from learnorder.own.ingest.labels import is_renaming, without_blanks
from learnorder.own.ingest.paths import inside
from learnorder.own.ingest.split_lists import find_lists
from learnorder.own.ingest.table import list_table
from learnorder.own.ingest.tree import Tree
from learnorder.own.ingest.unread import TABLES
from learnorder.reporting.text import naming

TABLE_PLACES = ("", "*/", "data/*/")  # Glob patterns, to put before the file names in `TABLES`.


def with_tables(root: Path, tree: Tree, column_names: ColumnNames) -> Found | None:
    """List a folder by the tables or lists in it. Return None if they do not give its labels."""
    if tables := _find_tables(root):
        return _by_tables(root, tree, tables, column_names)
    lists = {name: split for name, split in find_lists(tree).items() if name.endswith(".txt")}
    if lists:
        return _by_lists(root, tree, lists, column_names)
    return None


def _find_tables(root: Path) -> list[str]:
    """Find Hugging Face's and Roboflow's label tables, at the top or in a split's folder."""
    found: set[Path] = set()
    for place, name in product(TABLE_PLACES, TABLES):
        found.update(root.glob(place + name))
    names = [str(path.relative_to(root)) for path in sorted(found)]
    return [name for name in names if not name.startswith(".")]


def _by_tables(root: Path, tree: Tree, tables: list[str], column_names: ColumnNames) -> Found:
    """Take the labels from the tables, unless class folders agree or the tables have none."""
    folders = _class_folders(root, tree)
    images = _labelled_images(folders)
    has_classes = _has_classes(images, column_names)
    try:
        parts = [_list_one_table(root, name, column_names, split="") for name in tables]
    except PastLimit:  # Unlike other `UserError`s, this is no reason to try another layout.
        raise
    except UserError as error:
        if has_classes:  # The table may hold only captions, for example.
            return folders._replace(notes=[f"The labels are the folders' names, since {error}"])
        raise
    rows = _rows_of(parts)
    if has_classes and _agree(root, rows, images):
        return _folders_beside_tables(folders, rows, tables)
    file_name = PurePosixPath(tables[0]).name
    layout = f"{TABLES[file_name]}'s {file_name}, {parts[0].layout}"
    notes = [*parts[0].notes, *_overruled_folders(rows, images, file_name)]
    return Found(layout, root, _with_other_splits(rows, images), notes, used=tables)


def _overruled_folders(rows: list[Entry], images: dict[str, Entry], table: str) -> list[str]:
    """Warn of images whose folder is named after one of the table's classes, but not their own."""
    classes = {row.label for row in rows}
    paths = []
    for row in rows:
        folder = images[row.path].label if row.path in images else None
        if row.label and folder != row.label and folder in classes:
            paths.append(row.path)
    return naming(f"Warning: images whose label in {table} overrules their class folder", paths)


def _by_lists(
    root: Path, tree: Tree, lists: dict[str, str], column_names: ColumnNames
) -> Found | None:
    """Take the labels from lists such as `train.txt`, unless there are class folders.

    Beside class folders, such lists give only the splits, which split_lists.py reads.
    """
    images = _labelled_images(_class_folders(root, tree))
    if _has_classes(images, column_names):
        return None
    try:
        parts = [_list_one_table(root, name, column_names, split) for name, split in lists.items()]
    except PastLimit:
        raise
    except UserError:
        return None
    entries = _with_other_splits(_rows_of(parts), images)
    layout = f"a list for each split, {parts[0].layout}"
    return Found(layout, root, entries, parts[0].notes, used=list(lists))


def _class_folders(root: Path, tree: Tree) -> Found:
    """List the folder as class folders, or return no entries if that layout does not fit."""
    try:
        return list_folder(root, tree)
    except UserError:
        return Found("", root, [])


def _labelled_images(folders: Found) -> dict[str, Entry]:
    """Return the images that lie in a class folder, by their paths."""
    images = [entry for entry in folders.entries if looks_like_image(entry.path)]
    return {entry.path: entry for entry in images if entry.label}


def _has_classes(images: dict[str, Entry], column_names: ColumnNames) -> bool:
    """Whether there are several class folders, and `columns=` does not ask for a table."""
    classes = {entry.label for entry in images.values()}
    return len(classes) > 1 and not names_columns(column_names)


def _rows_of(parts: list[Found]) -> list[Entry]:
    return without_blanks(limited(chain.from_iterable(part.entries for part in parts)))


def _with_other_splits(rows: list[Entry], images: dict[str, Entry]) -> list[Entry]:
    """Add to the tables' rows the `images` in class folders of each split that has no table."""
    covered = {"", *(row.split for row in rows)}  # With "", no image outside a split is added.
    return rows + [entry for entry in images.values() if entry.split not in covered]


def _folders_beside_tables(folders: Found, rows: list[Entry], tables: list[str]) -> Found:
    """Return the class folders' entries, plus a skipped entry for each row with no such file."""
    entries = [entry for entry in folders.entries if entry.path not in tables]
    present = {entry.path for entry in entries}
    for row in rows:
        if row.path not in present:
            entries.append(Entry(row.path, fault=row.fault or NO_FILE))
    return folders._replace(entries=entries, used=tables)


def parquet_shards(root: Path, names: list[str], column_names: ColumnNames) -> Found:
    """List Parquet files. Each one's split comes from its file name or its folder's name."""
    parquet.check_row_count([root / name for name in names])
    splits = shards.splits_of_shards(names)
    _check_same_classes(root, splits)
    has_splits = any(splits.values())
    parts = [_list_one_table(root, name, column_names, splits[name]) for name in names]
    reason = "its file is of no split such as train, val or test"
    entries = []
    for name, part in zip(names, parts, strict=True):
        if has_splits and not splits[name]:
            entries += [entry._replace(fault=entry.fault or reason) for entry in part.entries]
        else:
            entries += part.entries
    return Found(
        layout=f"Parquet files, {parts[0].layout}",
        root=root,
        entries=without_blanks(entries),
        notes=[*parts[0].notes, *shards.gap_warnings(names)],
        used=names,
        can_be_remembered=all(part.can_be_remembered for part in parts),
    )


def _check_same_classes(root: Path, splits: dict[str, str]) -> None:
    """Make sure that the shards of one split declare the same classes."""
    classes = {name: parquet.declared_classes(root / name) for name in splits}
    first_of_split: dict[str, str] = {}
    for name, split in splits.items():
        first = first_of_split.setdefault(split, name)
        if classes[first] != classes[name]:
            raise shards.two_data_sets(first, name)


def _list_one_table(root: Path, table: str, column_names: ColumnNames, split: str) -> Found:
    """List one table's rows, with paths relative to `root`. `split` is for rows that give none."""
    try:
        found = list_table(root / table, column_names, is_part=True)
    except UserError as error:
        raise type(error)(f"'{table}' cannot be used. {error}") from None
    folder = PurePosixPath(table).parent
    entries = []
    for entry in found.entries:
        path = inside(root, str(folder / entry.path))
        row_split = entry.split or split or _folder_split(path, entry.label)
        entries.append(entry._replace(path=path, split=row_split))
    return found._replace(entries=entries)


def _folder_split(path: str, label: str) -> str:
    """Return the split that a path's folders name, or "". A path outside the input has none."""
    *folders, _ = path.split("/")
    is_outside = path.startswith("/")
    starts_with_class_folder = folders[:1] == [label]  # A class may be called "train".
    if is_outside or starts_with_class_folder:
        return ""
    return first_split(folders)


def _agree(root: Path, rows: list[Entry], images: dict[str, Entry]) -> bool:
    """Whether the tables only repeat what the folders say, perhaps with other class names."""
    pairs = set()
    for row in rows:
        if not row.label or not (root / row.path).is_file():
            continue
        image = images.get(row.path)
        if not image or row.group or row.split not in ("", image.split):
            return False
        pairs.add((row.label, image.label))
    return is_renaming(pairs)
