"""List every image of an input, for a command that needs neither labels nor splits.

That command is `predict`, through `survey_unlabelled`. With no labels to find, no layout has to be
recognised: a folder gives all images below it, at any depth. An entry with a `fault` is skipped,
for that reason. An image in a container has a path such as `pets.zip#cat/1.jpg`.
"""

from functools import partial
from pathlib import Path

from learnorder.core.memo import Memo
from learnorder.errors import UserError
from learnorder.own.ingest import unread
from learnorder.own.ingest.archives import index_of
from learnorder.own.ingest.arrays import list_image_rows
from learnorder.own.ingest.cells import Table, read_csv, read_jsonl, read_single_column
from learnorder.own.ingest.columns import ColumnNames, find_columns, header_score
from learnorder.own.ingest.containers import ARCHIVES
from learnorder.own.ingest.entries import HIDDEN, Entry, Found, check_count, looks_like_image
from learnorder.own.ingest.parquet import read_parquet
from learnorder.own.ingest.paths import located
from learnorder.own.ingest.rows import from_text
from learnorder.own.ingest.tree import leaves, walk

LAYOUT = "every image, with no labels"
NO_IMAGE = "it is no image"


def find_images(source: Path, column_names: ColumnNames, memo: Memo) -> Found:
    """List a folder's images with those in its containers, or the images that a file gives."""
    if source.is_dir():
        root = source
        entries = _in_folder(source, column_names, memo)
    elif advice := unread.advice(source):
        raise UserError(f"It {advice}")
    elif looks_like_image(source.name) or source.suffix.lower() in (*ARCHIVES, ".npz"):
        root = source.parent
        entries = _in_file(root, source.name, column_names, memo)
    else:
        root = source.parent
        entries = _in_table(source, column_names)
    return Found(LAYOUT, root, list(dict.fromkeys(entries)))  # An image named twice counts once.


def _in_folder(root: Path, column_names: ColumnNames, memo: Memo) -> list[Entry]:
    contents = walk(root)
    entries = [Entry(path, fault=HIDDEN) for path in contents.hidden]
    for path, fault in leaves(contents.tree):
        if fault:
            entries.append(Entry(path, fault=fault))
        else:
            entries += _in_file(root, path, column_names, memo)
        check_count(len(entries), "images")
    return entries


def _in_file(root: Path, path: str, column_names: ColumnNames, memo: Memo) -> list[Entry]:
    """List an image, or the images in a container. Any other file is listed as skipped."""
    if looks_like_image(path):
        return [Entry(path)]
    file = root / path
    folder = path.removesuffix(file.name)  # It is empty, or ends with a slash.
    suffix = file.suffix.lower()
    if suffix in ARCHIVES:
        index = index_of(file, memo)  # The keys of its `labels` are all readable members.
        faults = {name: "" if looks_like_image(name) else NO_IMAGE for name in index.labels}
        faults |= index.faults
        return [Entry(f"{path}#{name}", fault=fault) for name, fault in faults.items()]
    if suffix == ".npz":
        rows = [Entry(folder + name) for name in list_image_rows(file)]
        return rows or [Entry(path, fault="none of its arrays has the shape of images")]
    if suffix == ".parquet":
        entries = _in_table(file, column_names)
        return [entry._replace(path=str(Path(folder, entry.path))) for entry in entries]
    advice = unread.advice(file)
    return [Entry(path, fault=f"it {advice}" if advice else NO_IMAGE)]


def _in_table(file: Path, column_names: ColumnNames) -> list[Entry]:
    """List the images that a table's column of paths names."""
    column_names = {role: name for role, name in column_names.items() if role == "path"}
    if file.suffix.lower() == ".parquet":
        table, column_names = read_parquet(file, column_names)
    elif file.suffix.lower() == ".jsonl":
        table = read_jsonl(file)
    else:
        table = read_csv(file, partial(header_score, column_names=column_names), lists=True)
        if not table.rows:
            table = read_single_column(file)

    entries = []
    paths = table.column(_path_column(table, column_names))
    for line, path in zip(table.rows, paths, strict=True):
        if path:
            entries.append(Entry(from_text(path)))  # Our own tables escape a path such as `=1.png`.
        else:
            entries.append(Entry(f"line {line}", fault="its row has no path"))
    return located(entries, file.parent, file.stem)


def _path_column(table: Table, column_names: ColumnNames) -> int:
    place = find_columns(table, column_names).path
    if place is not None:
        return place
    for place, cell in enumerate(table.first_row()):  # With no header, look for an image's name.
        if looks_like_image(cell):
            return place
    raise UserError(
        f"None of its columns is 'path': {table.shown()}. Add 'columns={{path: NAME}}' to --config."
    )
