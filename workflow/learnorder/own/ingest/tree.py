"""The names in a folder or an archive, as nested dictionaries.

The files `cat/1.jpg` and `notes.txt` give {"cat": {"1.jpg": ""}, "notes.txt": ""}. The readers of
layouts work on such a tree, so the same code serves a folder on disk and the inside of an archive.
"""

import os
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeAlias

from learnorder.own.ingest.entries import check_count, is_clutter, may_be_hidden_data

# A subfolder's name maps to its tree. A file's name maps to "". Anything that is skipped, such as
# an unreadable folder, maps to the reason.
Tree: TypeAlias = dict[str, "Tree | str"]


class Contents(NamedTuple):
    tree: Tree
    hidden: list[str]  # Hidden images and folders, which are not in the tree.


def walk(root: Path) -> Contents:
    """List all that is below a folder. Follow symbolic links, but read no folder twice."""
    above_root: Tree = {}  # It holds the root under ".", so the root is read like any folder.
    hidden: list[str] = []
    visited: set[Path] = set()
    file_count = 0
    waiting = [(above_root, ".", root)]  # The tree to put a folder in, its name, and its path.
    while waiting:
        parent, name, folder = waiting.pop()
        try:
            with os.scandir(folder) as found:
                items = sorted(found, key=attrgetter("name"))
        except OSError as error:
            parent[name] = f"the folder cannot be read ({error.strerror})"
            continue
        tree: Tree = {}
        parent[name] = tree
        for item in items:
            if is_clutter(item.name):
                if may_be_hidden_data(item.name, _is_folder(item)):
                    hidden.append(str((folder / item.name).relative_to(root)))
            elif not _is_folder(item):
                tree[item.name] = ""
                file_count += 1
            elif reason := _why_repeated(root.resolve(), folder / item.name, visited):
                tree[item.name] = reason
            else:
                tree[item.name] = {}  # It is replaced later, but keeps the names in order.
                waiting.append((tree, item.name, folder / item.name))
        check_count(file_count, "files")

    top = above_root["."]
    if isinstance(top, str):  # The root itself cannot be read, and is the only entry.
        return Contents(above_root, hidden)
    return Contents(top, hidden)


def _is_folder(item: os.DirEntry[str]) -> bool:
    if item.is_symlink():  # `item.is_dir()` would raise an error for a loop of links.
        return os.path.isdir(item.path)  # noqa: PTH112
    return item.is_dir()


def _why_repeated(root: Path, folder: Path, visited: set[Path]) -> str:
    """Return why entering the folder would repeat files, or else "" and add it to `visited`."""
    target = folder.resolve()
    if root.is_relative_to(target) or folder.parent.resolve().is_relative_to(target):
        return "the link leads back to a folder that holds it"
    if target in visited or (folder.is_symlink() and _is_in_tree(root, target)):
        return "the link leads to a folder that is read already"
    visited.add(target)
    return ""


def _is_in_tree(root: Path, folder: Path) -> bool:
    """Whether the walk reaches the folder without any link."""
    if not folder.is_relative_to(root):
        return False
    return not any(map(is_clutter, folder.relative_to(root).parts))


def of_paths(paths: Iterable[str]) -> Tree:
    """Build the tree that holds these files."""
    top: Tree = {}
    for path in paths:
        *above, name = path.split("/")
        tree = top
        for folder in above:
            inner = tree.get(folder)
            if not isinstance(inner, dict):
                inner = {}
                tree[folder] = inner
            tree = inner
        tree.setdefault(name, "")
    return top


def folders(tree: Tree) -> dict[str, Tree]:
    """Return the folders at the top of a tree."""
    return {name: inner for name, inner in tree.items() if isinstance(inner, dict)}


def leaves(tree: Tree) -> Iterator[tuple[str, str]]:
    """Yield each file's path with "", and each skipped folder's path with the reason."""
    waiting = [("", tree)]
    while waiting:
        prefix, tree = waiting.pop()
        for name, inner in tree.items():
            if isinstance(inner, dict):
                waiting.append((f"{prefix}{name}/", inner))
            else:
                yield prefix + name, inner


def list_files(tree: Tree) -> list[str]:
    return [path for path, _ in leaves(tree)]
