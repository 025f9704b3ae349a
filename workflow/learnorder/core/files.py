"""Atomic writes, and the versioned array files in which everything is stored.

The workflow takes a stored file to be finished if it exists, so none may ever be half written.
Prepared data and runs are `.npz` files, which are zip archives with one member for each array. The
further member `record` holds JSON: the format's version, and whatever else the writer adds.
"""

import hashlib
import json
import math
import os
import struct
import tempfile
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from learnorder.errors import UserError

FORMAT = 1  # The version of every stored file's format.
RESULTS = Path("results")
MAPPED_FROM = 2**28  # Bytes. An array of pixels this large is mapped from disk, and not loaded.
# The fixed-size part of a zip member's header. It ends with the lengths of the two fields that
# follow it: the member's name, and an extra field.
ZIP_MEMBER_HEADER = struct.Struct("<26xHH")

Arrays = dict[str, np.ndarray]


class DamagedFile(UserError):
    """A stored file is missing, cut short, or not one of ours."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def update_text(path: Path, text: str) -> None:
    """Like `write_text`, but if the file already holds the text, keep it and its timestamp."""
    if not path.exists() or path.read_bytes() != text.encode():
        write_text(path, text)


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Write a JSON object atomically, with the format's version in it."""
    write_text(path, json.dumps({"format": FORMAT, **content}, indent=1) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    """Read what `write_json` wrote, or raise `DamagedFile`."""
    with _readable(path):
        return _supported(path, json.loads(path.read_text(encoding="utf-8")))


def save(
    path: Path,
    arrays: Mapping[str, Any],  # Each is an array, or something that NumPy turns into one.
    record: Mapping[str, Any] | None = None,
    compress: bool = False,
) -> None:
    """Write an `.npz` file atomically.

    Args:
        path: The file.
        arrays: The arrays, by name.
        record: Further facts, which are stored beside them as JSON, with the format's version.
        compress: Whether to compress the arrays.
    """
    write = np.savez_compressed if compress else np.savez
    with atomic(path) as scratch, scratch.open("wb") as file:
        write(file, record=encode_record(record or {}), **arrays)


def encode_record(record: Mapping[str, Any]) -> np.ndarray:
    """Return a record as JSON in an array of bytes, which is how an `.npz` file stores it."""
    return np.frombuffer(json.dumps({"format": FORMAT, **record}).encode(), np.uint8)


def load_record(path: Path) -> dict[str, Any]:
    """Read the record of a file that `save` wrote, or raise `DamagedFile`."""
    with _readable(path), np.load(path) as stored:
        return _supported(path, json.loads(stored["record"].tobytes()))


def load(path: Path, key: str) -> np.ndarray:
    """Read one array of a file that `save` wrote. Large pixel arrays are mapped read-only."""
    load_record(path)  # This checks the format.
    with _readable(path), np.load(path) as stored:
        return _array(path, stored, key)


def load_all(path: Path, prefix: str = "") -> Arrays:
    """Return the arrays whose keys start with `prefix`, without that prefix."""
    load_record(path)  # This checks the format.
    with _readable(path), np.load(path) as stored:
        keys = [key for key in stored.files if key.startswith(prefix) and key != "record"]
        return {key.removeprefix(prefix): _array(path, stored, key) for key in keys}


def _array(path: Path, stored: Any, key: str) -> np.ndarray:
    """Return one array of `stored`, the opened file. `np.load` cannot map those of an `.npz`."""
    member = stored.zip.getinfo(f"{key}.npy")
    has_many_pixels = key in ("images", "pixels") and member.file_size >= MAPPED_FROM
    if has_many_pixels and member.compress_type == zipfile.ZIP_STORED:
        return _mapped(path, member)
    return stored[key]


def _mapped(path: Path, member: zipfile.ZipInfo) -> np.ndarray:
    """Map an uncompressed array from its place inside an `.npz` file."""
    with path.open("rb") as file:
        file.seek(member.header_offset)
        name_length, extra_length = ZIP_MEMBER_HEADER.unpack(file.read(ZIP_MEMBER_HEADER.size))
        file.seek(name_length + extra_length, os.SEEK_CUR)
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        return np.memmap(path, dtype, mode="r", offset=file.tell(), shape=shape)


def empty(shape: tuple[int, ...], dtype: np.dtype, folder: Path) -> np.ndarray:
    """Return an array to fill and save. A large one is backed by a temporary file in `folder`."""
    if math.prod(shape) * dtype.itemsize < MAPPED_FROM:
        return np.empty(shape, dtype)
    with tempfile.TemporaryFile(dir=folder) as file:
        return np.memmap(file, dtype, mode="w+", shape=shape)


def is_damaged(path: Path) -> bool:
    """Whether a file exists, but is empty, cut short or not ours."""
    try:
        if path.suffix == ".npz":
            load_record(path)
        else:
            read_json(path)
    except DamagedFile:
        return path.exists()
    return False


def fingerprint(*arrays: np.ndarray) -> str:
    """Return the SHA-256 of the arrays' types, shapes and bytes."""
    sha = hashlib.sha256()
    for array in arrays:
        sha.update(f"{array.dtype.str}{array.shape}".encode())
        sha.update(np.ascontiguousarray(array).data)
    return sha.hexdigest()


def digest(value: Any) -> str:
    """Return a short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    """Return the hash of a file's bytes, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    """Turn the errors that reading a missing or damaged file can raise into `DamagedFile`."""
    try:
        yield
    except FileNotFoundError:
        raise DamagedFile(f"{path} does not exist.") from None
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise DamagedFile(
            f"{path} is damaged, or learnorder did not write it ({error}). "
            "If the workflow made it, delete it and it will be made again."
        ) from None


def _supported(path: Path, record: dict[str, Any]) -> dict[str, Any]:
    """Return the record, or raise a `UserError` if it has the format of a later release."""
    if record["format"] > FORMAT:
        raise UserError(f"{path} has format {record['format']}, from a newer learnorder. Upgrade.")
    return record
