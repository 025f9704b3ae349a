"""Find the files that a table means, by their paths or, failing that, by their ids.

A table may name `photos/cat/7.jpg` by that path, by an id such as `7` or `7.jpg`, or by a path from
another machine, such as `/home/me/cat/7.jpg`. An *ending* is the last few parts of a path. The
endings of this file are `7.jpg`, `cat/7.jpg` and `photos/cat/7.jpg`, and the same without `.jpg`.
"""

import os
import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from learnorder.errors import UserError
from learnorder.own.ingest.containers import container
from learnorder.own.ingest.entries import Entry, looks_like_image, split_in
from learnorder.own.ingest.tree import list_files, walk

EXPORT_MANIFEST = ".learnorder-export.json"  # It lies at the top of a folder that `export=` wrote.


def located(entries: list[Entry], root: Path, table: str) -> list[Entry]:
    """Give each of a table's entries the path of its file under `root`.

    If none of the paths exists, the files are searched for by the endings of their paths. If any
    exists there is no search, so a missing file is never replaced by another of the same name.
    `table` is the table's name, which may mention a split. An entry whose file is not found is
    returned all the same, and is skipped when the files are checked.
    """
    entries = [entry._replace(path=_as_on_disk(root, entry.path)) for entry in entries]
    if not entries or any(_exists(root / entry.path) for entry in entries):
        return entries
    by_ending = _images_by_ending(root)
    wanted = [_parts(entry.path) for entry in entries]
    # Paths from another machine start with folders that are not here, so drop one at a time.
    for dropped in range(max(map(len, wanted))):
        matches = [by_ending.get("/".join(parts[dropped:]), []) for parts in wanted]
        if any(matches):
            pairs = zip(entries, matches, strict=True)
            return [_with_match(entry, paths, table) for entry, paths in pairs]
    return entries


def inside(root: Path, path: str) -> str:
    """Make a path relative to `root` if it leads into that folder. Leave any other as it is."""
    if not path.startswith("/") and "../" not in path:
        return path
    whole = Path(os.path.normpath(root.absolute() / path))
    for top in (root.absolute(), root.resolve()):
        if whole.is_relative_to(top):
            return str(whole.relative_to(top))
    return path


def _exists(path: Path) -> bool:
    return os.path.isfile(container(path))  # noqa: PTH113 (No error for an overlong name.)


def with_bytes(name: str) -> str:
    """Restore the non-UTF-8 bytes of a name, which our own tables write as hex escapes."""

    def as_surrogate(escape: re.Match[str]) -> str:
        return chr(0xDC00 + int(escape["byte"], 16))  # As Python decodes such a byte of a name.

    return re.sub(r"\\x(?P<byte>[89a-f][0-9a-f])", as_surrogate, name)


def _as_on_disk(root: Path, name: str) -> str:
    """Return the spelling of a path under which its file exists.

    Windows uses backslashes, macOS stores accents apart from their letters, and our own tables
    write non-UTF-8 bytes as escapes.
    """
    if name.isascii() and "\\" not in name:
        return str(PurePosixPath(name))
    slashed = name.replace("\\", "/")
    composed = unicodedata.normalize("NFC", slashed)
    decomposed = unicodedata.normalize("NFD", slashed)
    for spelling in (name, slashed, with_bytes(name), composed, decomposed):
        if _exists(root / spelling):
            return str(PurePosixPath(spelling))
    return str(PurePosixPath(slashed))


def _parts(name: str) -> list[str]:
    """Split a path or an address, such as Label Studio's, into its folders and its file name."""
    if name.startswith(("/data/upload/", "/data/local-files/", "http:", "https:")):
        name = _without_upload_code(unquote(name.replace("?d=", "")))
    return unicodedata.normalize("NFC", name).split("/")


def _without_upload_code(name: str) -> str:
    """Remove the eight hexadecimal digits that Label Studio puts before an uploaded file's name."""
    return re.sub(r"(^|/)[0-9a-f]{8}-(?=[^/]+$)", r"\1", name)


def _images_by_ending(root: Path) -> dict[str, list[str]]:
    """Index the images by every ending of their paths, with and without the extension."""

    @cache
    def is_export(folder: PurePosixPath) -> bool:
        """Whether `export=` wrote the folder. Its copies, at SPLIT/CLASS/FILE, must not match."""
        return folder.name != "" and (root / folder / EXPORT_MANIFEST).exists()

    index = defaultdict(list)
    for path in filter(looks_like_image, list_files(walk(root).tree)):
        if is_export(PurePosixPath(path).parent.parent.parent):
            continue
        whole = unicodedata.normalize("NFC", path)
        for form in {whole, whole.rpartition(".")[0], _without_upload_code(whole)}:
            parts = form.split("/")
            for start in range(len(parts)):
                index["/".join(parts[start:])].append(path)
    return index


def _with_match(entry: Entry, paths: list[str], table: str) -> Entry:
    """Give the entry its file among the matching `paths`. With no match, it stays as it is."""
    if len(paths) > 1:
        # Competitions number each split from 1, so train.csv means the files of a training folder.
        split = entry.split or split_in(table)
        of_split = [path for path in paths if split_in(path.split("/")[0]) == split]
        if split and of_split:
            paths = of_split
    if len(paths) > 1:
        first, second = sorted(paths)[:2]
        raise UserError(
            f"The id '{entry.path}' fits both '{first}' and '{second}'. Write whole paths in the "
            "table, or move it into a folder that holds only its images."
        )
    return entry._replace(path=paths[0]) if paths else entry
