"""Read an image in place from a container: a zip, tar, Parquet or .npz file that holds many.

The path of such an image is `FILE#MEMBER`, as in `pets.zip#cat/1.jpg` or `pets.npz#images/17`.
"""

import io
import os
import re
import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from learnorder.own.ingest.members import DAMAGE, Member, read_members

if TYPE_CHECKING:
    from pyarrow import ChunkedArray
    from pyarrow.parquet import ParquetFile

ARCHIVES = ".zip", ".tar"
MEMBER = re.compile(r"(?P<file>.+?\.(?:npz|parquet|zip|tar))#.+", re.IGNORECASE | re.DOTALL)
# The path of a row. It captures the file, the array's or column's name, and the row's number.
ROW = re.compile(r"(.+\.(?:npz|parquet))#([^/]+)/([0-9]+)", re.IGNORECASE | re.DOTALL)
LARGEST = 2**29  # The most bytes that one member of an archive may have, unpacked.
_loading = threading.Lock()  # Threads share the cached open files and arrays below.


class RowGroups(NamedTuple):
    shard: "ParquetFile"
    starts: np.ndarray  # The first row of each group.


def container(path: Path) -> Path:
    """Return the file on disk that holds an image.

    For `FILE#MEMBER` that is the container FILE, if it exists. Any other path is returned
    unchanged, so `container(path) == path` means that the image is not in a container.
    """
    member = MEMBER.fullmatch(str(path))
    # `Path.is_file` would raise an error for a name that is too long.
    if member and os.path.isfile(member["file"]):  # noqa: PTH113
        return Path(member["file"])
    return path


def is_array(path: Path) -> bool:
    """Whether the path names one row of an array in an .npz file, as `pets.npz#images/17` does."""
    file = container(path)
    return file != path and file.suffix.lower() == ".npz"


def open_bytes(path: Path) -> BinaryIO:
    """Open a plain file, an archive's member or a Parquet cell for reading bytes.

    Raises:
        LookupError: If the container has no such member or row.
        OSError: If the file is missing or cannot be read.
        ValueError: If an archive's member has more than `LARGEST` bytes, or the path of a
            Parquet cell is malformed.
    """
    file = container(path)
    if file == path:
        return path.open("rb")
    name = str(path).removeprefix(f"{file}#")
    with _loading:
        if file.suffix.lower() == ".parquet":
            column, number = name.split("/")
            return io.BytesIO(_cell(file, column, int(number)))
        member = members(file)[name]
        if member.size > LARGEST:
            raise ValueError(f"it has more than {LARGEST // 2**20} MB")
        return io.BytesIO(member.read())


def array_row(path: Path) -> np.ndarray:
    """Return the row of an .npz file that the path names."""
    file = container(path)
    key, number = str(path).rpartition("#")[2].split("/")
    with _loading:
        array = _array(file, _ctime(file), key)
    if array is None:
        raise LookupError(key)
    return array[int(number)]


def members(archive: Path) -> dict[str, Member]:
    """Return the files in a zip or tar archive, by their names."""
    return _members(archive, _ctime(archive))


def _ctime(file: Path) -> int:
    """Return the file's change time. The caches below take it, so a rewritten file is reread."""
    return file.stat().st_ctime_ns


@lru_cache(maxsize=256)
def _members(archive: Path, changed: int) -> dict[str, Member]:
    return read_members(archive)


@lru_cache(maxsize=3)  # One for each split.
def _array(file: Path, changed: int, key: str) -> np.ndarray | None:
    """Load an array of an .npz file, or return None if it is damaged or missing.

    `lru_cache` does not cache exceptions, so raising one would repeat the load for every row.
    """
    try:
        with np.load(file) as stored:
            return stored[key]
    except DAMAGE:
        return None


def _cell(file: Path, column: str, row: int) -> bytes:
    """Return the bytes of the image in one cell of a Parquet file.

    Parquet stores rows in blocks, called row groups, so the cell's whole block is read. Hugging
    Face's cells are records of `bytes` and `path`. Other cells are just the bytes.
    """
    changed = _ctime(file)
    starts = _row_groups(file, changed).starts
    group = int(np.searchsorted(starts, row, "right")) - 1
    cells = _column(file, changed, column, group)
    value = cells[row - starts[group]].as_py()
    content = value["bytes"] if isinstance(value, dict) else value
    return content or b""


@lru_cache(maxsize=8)
def _row_groups(file: Path, changed: int) -> RowGroups:
    from pyarrow.parquet import ParquetFile

    shard = ParquetFile(file)
    sizes = [shard.metadata.row_group(group).num_rows for group in range(shard.num_row_groups)]
    return RowGroups(shard, np.cumsum([0, *sizes]))


@lru_cache(maxsize=2)  # Row groups are large, so callers should read the rows in their order.
def _column(file: Path, changed: int, column: str, group: int) -> "ChunkedArray":
    shard = _row_groups(file, changed).shard
    return shard.read_row_group(group, [column], use_threads=False)[column]
