"""List a folder of class folders, or the same under `train/` and `val/`.

This works on names alone, so it serves archives too. In a `Tree`, a folder's name maps to another
tree, and a file's name to a string (see tree.py). An entry with a `fault` is skipped.

The hard part is whether the top folders are classes or splits. A wrong guess would train on the
classes "train" and "test" without any error, so each doubtful case stops the command.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from learnorder.errors import UserError
from learnorder.own.ingest.entries import LOOSE, SPLITS, UNLABELLED, Entry, Found, Kind, split_in
from learnorder.own.ingest.tree import Tree, folders, leaves

# If a split holds a single folder, with one of these names or the split's, that is not a class.
WRAPPERS = {"images", "image", "imgs", "img", "data", "unknown", "unlabeled", "unlabelled"}
# All that may differ between the names of two splits: the split's word, digits and punctuation.
# The reverse order tries `training` before `train`.
SPLIT_MARKS = re.compile("|".join([*sorted(SPLITS, reverse=True), r"[\W\d_]"]))


def list_folder(root: Path, tree: Tree) -> Found:
    """List the `tree` of the folder `root`. Stop if a folder could be a class or a split."""
    if not _has_splits(root, tree):
        entries = _entries(tree, has_splits=False)
        return Found("a folder for each class", root, entries, kind=Kind.CLASS_FOLDERS)
    entries = _without_wrappers(_entries(tree, has_splits=True))
    return Found("class folders in each split", root, entries, kind=Kind.SPLIT_FOLDERS)


def _entries(tree: Tree, has_splits: bool) -> list[Entry]:
    """Make an entry of each file, and of each class folder that holds none."""
    depth = 2 if has_splits else 1  # How deep the class folders lie.
    entries = []
    filled = set()
    for path, fault in leaves(tree):
        parts = path.split("/")
        if fault or len(parts) <= depth:
            entries.append(Entry(path, fault=fault or LOOSE))
            continue
        label = parts[depth - 1]
        split = SPLITS.get(parts[0].lower(), "") if has_splits else ""
        entries.append(Entry(path, label, split))
        filled.add("/".join(parts[:depth]))
    empty = _class_folders(tree, has_splits) - filled
    return entries + [Entry(name, fault="the class folder is empty") for name in empty]


def _class_folders(tree: Tree, has_splits: bool) -> set[str]:
    if not has_splits:
        return set(folders(tree))
    paths = set()
    for split, inner in folders(tree).items():
        paths |= {f"{split}/{name}" for name in folders(inner)}
    return paths


def _without_wrappers(entries: list[Entry]) -> list[Entry]:
    """Correct the entries of each split whose single folder is a wrapper, and not a class.

    In `test/images/`, the images are unlabelled. In `train/train/`, the classes are one level down.
    """
    wrappers = _find_wrappers(entries)
    unwrapped = []
    for entry in entries:
        if wrappers.get(entry.split) != entry.label:
            unwrapped.append(entry)
            continue
        _split, _wrapper, name, *below = entry.path.split("/")
        if below:
            unwrapped.append(entry._replace(label=name))
        else:
            unwrapped.append(Entry(entry.path, fault=UNLABELLED))
    return unwrapped


def _find_wrappers(entries: list[Entry]) -> dict[str, str]:
    """Return the name of the wrapper, for each split that has one."""
    labels_of_split = defaultdict(set)
    for entry in entries:
        if entry.label:
            labels_of_split[entry.split].add(entry.label)
    # A name is surely a class if some split has it among several.
    classes = set().union(*(labels for labels in labels_of_split.values() if len(labels) > 1))

    wrappers = {}
    for split, labels in labels_of_split.items():
        if len(labels) == 1:
            (name,) = labels
            has_wrappers_name = name.lower() in WRAPPERS or split_in(name) == split
            if has_wrappers_name and name not in classes:
                wrappers[split] = name
    return wrappers


def _has_splits(root: Path, tree: Tree) -> bool:
    """Whether the top folders are splits. Raise a `UserError` if that is ambiguous.

    A lone `train` beside folders such as `bus` and `car` is a class.
    """
    top = folders(tree)
    splits = [name for name in top if name.lower() in SPLITS]
    others = [name for name in top if name not in splits and top[name]]  # Unless they are empty.
    splits_hold_folders = any(folders(top[name]) for name in splits)

    if not others:
        if splits and not splits_hold_folders:
            raise UserError(
                f"'{splits[0]}' has no class folders. Put each image in a folder named after its "
                "class, or give a CSV file of paths and labels."
            )
        return bool(splits)

    if len(top) == 1 and len(folders(top[others[0]])) > 1:
        raise UserError(
            "It holds a single folder, which would be its only class. "
            f"Did you mean '{root / others[0]}'?"
        )
    if len(splits) > 1 and splits_hold_folders:
        raise UserError(
            f"'{others[0]}' lies beside '{splits[0]}' and '{splits[1]}', so it "
            "could be a class or a split. Move it away, or give a CSV file of paths and labels."
        )
    # If the other folders hold only folders too, as of videos, `train` is a class like them.
    others_are_alike = all(_holds_only_folders(top[name]) for name in others)
    if len(splits) == 1 and _holds_only_folders(top[splits[0]]) and not others_are_alike:
        raise UserError(
            f"'{splits[0]}' holds only folders, so it could be a class or a split. If it is a "
            f"split, give '{root / splits[0]}'. Otherwise give a CSV file of paths and labels."
        )
    _refuse_shared_folders(top, splits, others)
    _refuse_split_names(top)
    return False


def _holds_only_folders(tree: Tree) -> bool:
    """Whether it holds several folders and no file, as a split does."""
    return len(tree) > 1 and all(isinstance(inner, dict) for inner in tree.values())


def _refuse_shared_folders(top: dict[str, Tree], splits: list[str], others: list[str]) -> None:
    """Refuse a likely split, such as `seg_train`, that shares subfolder names with a sibling."""
    suspects = splits + [name for name in others if "train" in name.lower()]
    for suspect in sorted(suspects):
        if not _holds_only_folders(top[suspect]):
            continue
        for other in others:
            if other != suspect and top[suspect].keys() & folders(top[other]).keys():
                raise UserError(
                    f"'{suspect}' and '{other}' could be classes or splits. Name "
                    "splits train, val and test, or give a CSV file of paths and labels."
                )


def _refuse_split_names(names: Iterable[str]) -> None:
    """Refuse names that differ only in a split's word, as `train_images` and `test_images` do."""
    first_with_stem: dict[str, str] = {}
    for name in filter(split_in, names):
        stem = SPLIT_MARKS.sub("", name.lower())
        first = first_with_stem.setdefault(stem, name)
        if split_in(first) != split_in(name):
            raise UserError(
                f"'{first}' and '{name}' seem to be splits, not classes. Give a CSV file of "
                "paths and labels, or lay the images out as train/CLASS/ and val/CLASS/."
            )
