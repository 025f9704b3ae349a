"""Recognise an input's layout, and list all that it holds.

Each file of a folder becomes an entry, unless the layout's reader has used it, as it does a table
of labels. Files that the reader ignores are added here as skipped entries with a reason, so that
nothing is left out silently.

survey.py calls `recognise`. Each layout's reader returns a `Found`, which holds the entries (see
entries.py). A reader that may not fit returns None, and the next one is tried. *Our own tables* are
difficulty.csv and curated.csv, which a user may give in place of the input that they came from.
"""

from functools import partial
from itertools import islice
from pathlib import Path

from learnorder.core.memo import Memo
from learnorder.errors import UserError
from learnorder.own.ingest import annotated, imagenet, unread
from learnorder.own.ingest.archives import list_archives
from learnorder.own.ingest.arrays import list_arrays
from learnorder.own.ingest.cells import read_csv
from learnorder.own.ingest.columns import ColumnNames, header_score, names_columns
from learnorder.own.ingest.containers import ARCHIVES
from learnorder.own.ingest.entries import HIDDEN, Entry, Found, Kind, looks_like_image
from learnorder.own.ingest.folder import list_folder
from learnorder.own.ingest.groups import with_roboflow_groups, without_blank_groups
from learnorder.own.ingest.labels import without_blanks
from learnorder.own.ingest.masks import without_masks
from learnorder.own.ingest.nesting import with_classes
from learnorder.own.ingest.paths import with_bytes
from learnorder.own.ingest.result_folder import origin
from learnorder.own.ingest.shards import check_none_missing
from learnorder.own.ingest.split_lists import find_lists, with_listed_splits
from learnorder.own.ingest.table import list_rows, list_table, unescaped
from learnorder.own.ingest.tree import Contents, Tree, leaves, list_files, walk
from learnorder.own.ingest.webdataset import unpacked_samples

FEW_LOOSE_IMAGES = 10  # Beside containers, fewer images than this are taken for illustrations.


def recognise(
    source: Path, column_names: ColumnNames, class_folder: str | None, memo: Memo
) -> Found:
    """List a folder or a file, under the settings `columns` and `class_folder`.

    The images themselves are not checked here.
    """
    if source.is_dir():
        found = _list_any_folder(source, column_names, class_folder, memo)
    else:
        found = _with_classes(_list_any_file(source, column_names, memo), class_folder)
    if column_names.get("group") == "none":
        return found._replace(entries=[entry._replace(group="") for entry in found.entries])
    found = without_blank_groups(found)
    # Roboflow's groups depend on the labels, which a relabelling changes. So if a table that we
    # wrote has groups, they are kept as they are.
    has_own_groups = found.kind is Kind.OWN_TABLE and any(entry.group for entry in found.entries)
    if has_own_groups:
        return found
    return with_roboflow_groups(found)


def _list_any_file(source: Path, column_names: ColumnNames, memo: Memo) -> Found:
    if advice := unread.advice(source):
        raise UserError(f"It {advice}")
    if looks_like_image(source.name):
        raise UserError("It is a single image. Give the folder that holds the class folders.")
    if source.suffix.lower() in ARCHIVES:
        return list_archives(source.parent, [source.name], column_names, memo)
    if source.suffix.lower() == ".npz":
        found = list_arrays(source)
    elif first_input := origin(source):  # It is one of our own tables.
        return _list_own_table(source, Path(first_input["root"]), column_names)
    else:
        found = list_table(source, column_names)
    return found._replace(entries=without_blanks(found.entries))


def _list_own_table(path: Path, root: Path, column_names: ColumnNames) -> Found:
    """List a table that we wrote, with paths relative to `root`, the original input's folder."""
    if not root.is_dir():
        raise UserError(f"Its images were in '{root}', which is gone. Start from their new place.")
    table = unescaped(read_csv(path, partial(header_score, column_names={}), exact=True))
    # The setting `columns` may still describe the original input, whose columns had other names.
    present = {role: name for role, name in column_names.items() if name in table.header}
    entries = [
        entry._replace(path=entry.path.removeprefix(f"{root}/"), label=with_bytes(entry.label))
        for entry in list_rows(table, path, root, present).entries
    ]
    layout = f"one of learnorder's tables, of the images in '{root}'"
    return Found(layout, root, entries, kind=Kind.OWN_TABLE)


def _list_any_folder(
    root: Path, column_names: ColumnNames, class_folder: str | None, memo: Memo
) -> Found:
    if found := imagenet.tiny_imagenet(root) or imagenet.kaggle_imagenet(root):
        return found
    contents = walk(root)
    found = _list_tree(root, contents.tree, column_names, class_folder, memo)
    found = _with_classes(found, class_folder)
    lists = find_lists(contents.tree)  # Such as train.txt.
    is_in_archives = bool(found.places)
    if lists and found.kind is Kind.CLASS_FOLDERS and not is_in_archives:
        found = with_listed_splits(found, lists)
    return found._replace(
        entries=found.entries + _passed_over(found, contents),
        can_be_remembered=found.can_be_remembered and not lists,
    )


def _list_tree(
    root: Path, tree: Tree, column_names: ColumnNames, class_folder: str | None, memo: Memo
) -> Found:
    """Try each layout that a folder can have, and fall back on class folders."""
    if found := annotated.with_tables(root, tree, column_names):
        return found
    paths = sorted(list_files(tree))
    if found := unpacked_samples(root, tree, paths, column_names, class_folder):
        return found
    if _has_few_loose_images(paths):
        if shards := [path for path in paths if path.lower().endswith(".parquet")]:
            check_none_missing(shards)
            return annotated.parquet_shards(root, shards, column_names)
        if archives := [path for path in paths if path.lower().endswith(ARCHIVES)]:
            unread.refuse_compressed(paths)
            check_none_missing(archives)
            return list_archives(root, archives, column_names, memo)
    unread.refuse(tree)
    notes = ["columns= is not used, since no table is read."] if names_columns(column_names) else []
    return list_folder(root, tree)._replace(notes=notes, can_be_remembered=True)


def _has_few_loose_images(paths: list[str]) -> bool:
    """Whether the images outside containers are too few to be the data set, and in one folder."""
    images = list(islice(filter(looks_like_image, paths), FEW_LOOSE_IMAGES))
    folders = {path.rpartition("/")[0] for path in images}
    return len(images) < FEW_LOOSE_IMAGES and len(folders) < 2


def _with_classes(found: Found, class_folder: str | None) -> Found:
    """In class folders, leave the masks out and settle which folders are the classes.

    Entries from archives arrive with the paths that they would have if unpacked, which both checks
    need. They leave with their real paths, `ARCHIVE#MEMBER`, from `found.places`.
    """
    if found.kind not in (Kind.CLASS_FOLDERS, Kind.SPLIT_FOLDERS):
        return found

    def real_path(path: str) -> str:
        return found.places.get(path, path)

    entries = without_masks(found.entries, lambda path: found.root / real_path(path))
    entries = with_classes(entries, found.root, class_folder)
    if found.places:
        entries = [entry._replace(path=real_path(entry.path)) for entry in entries]
    return found._replace(entries=entries)


def _passed_over(found: Found, contents: Contents) -> list[Entry]:
    """Make an entry of each file of the folder that the layout's reader has not accounted for."""
    known = {entry.path for entry in found.entries}.union(found.used)
    entries = [Entry(path, fault=HIDDEN) for path in contents.hidden if path not in known]
    for path, fault in leaves(contents.tree):
        if path in known:
            continue
        if looks_like_image(path):
            reason = "it is unlabelled, as no table or container that is read names it"
        else:
            reason = "it is no image, and gives no labels"
        entries.append(Entry(path, fault=fault or reason))
    return entries
