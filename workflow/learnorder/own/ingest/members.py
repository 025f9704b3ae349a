"""List the files in a zip or tar archive as unpacking would give them, and detect damage.

Nothing is unpacked. containers.py keeps each archive's `Member`s, and calls one's `read` when its
image is needed. Python's `zipfile` and `tarfile` pass over some damage in silence, which would lose
images unnoticed. So the end of each archive is checked here as well.
"""

import os
import posixpath
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

TAR_END = 2 * tarfile.BLOCKSIZE  # The zero bytes that end a tar file. Padding may follow them.
ZIP_END = struct.Struct("<10xH10x")  # The record that closes a zip file, with its count of members.
ZIP_END_MARK = b"PK\x05\x06"
ZIP_LARGEST_FIELD = 0xFFFF
LONGEST_LINK = 4096  # Bytes.
LONGEST_CHAIN = 8  # How far a chain of links to links is followed.
BROKEN_LINK = "the link leads to no file of its archive"


class DamagedArchive(Exception):
    """Our own checks have found an archive damaged. The message gives the symptom."""


# The errors that reading a damaged archive may raise. `zipfile` alone can raise most of them.
DAMAGE = (
    DamagedArchive,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    ValueError,
)


class Member(NamedTuple):
    name: str
    size: int = 0
    read: Callable[[], bytes] = bytes  # The default returns no bytes.
    fault: str = ""  # Why it cannot be read.
    target: str = ""  # Where a symbolic link points.


def read_members(archive: Path) -> dict[str, Member]:
    """Return each file by its name. Links are followed only inside the archive."""
    is_zip = archive.suffix.lower() == ".zip"
    stored = _zip_members(archive) if is_zip else _tar_members(archive)
    members: dict[str, Member] = {}
    repeats = Counter[str]()
    for member in stored:
        if member.name in members:  # The later one wins, and the earlier is listed as skipped.
            repeats[member.name] += 1
            earlier = f"{member.name} (version {repeats[member.name]})"
            members[earlier] = Member(earlier, fault="a later member has the same name")
        members[member.name] = member
    return {name: _followed(member, members) for name, member in members.items()}


def _normalised(name: str) -> str:
    """Return a member's path with forward slashes, and with no empty, `.` or `..` components."""
    return "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def _followed(member: Member, members: dict[str, Member]) -> Member:
    """Return the file at the end of a symbolic link, and any other member as it is."""
    reached = member
    for _ in range(LONGEST_CHAIN):
        if not reached.target:
            return reached
        path = posixpath.normpath(posixpath.join(posixpath.dirname(reached.name), reached.target))
        if path not in members:
            break
        reached = members[path]
    return Member(member.name, fault=BROKEN_LINK)


def _zip_members(archive: Path) -> Iterator[Member]:
    try:
        # `zip` and macOS write UTF-8 without setting the flag that says so.
        zipped = zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        zipped = zipfile.ZipFile(archive)
    check_zip_count(archive, len(zipped.infolist()))
    for item in zipped.infolist():
        name = _normalised(item.filename)
        if item.filename.endswith(("/", "\\")):
            continue
        unix_mode = item.external_attr >> 16
        if stat.S_ISLNK(unix_mode):
            with zipped.open(item) as link:
                yield Member(name, target=os.fsdecode(link.read(LONGEST_LINK)))
        else:
            yield Member(name, item.file_size, partial(zipped.read, item))


def check_zip_count(archive: Path, count: int) -> None:
    """Raise `DamagedArchive` if the zip file declares more members than the `count` found.

    If a length in its central directory is damaged, `zipfile` leaves members out with no error.
    """
    with archive.open("rb") as file:
        file.seek(max(archive.stat().st_size - ZIP_END.size - ZIP_LARGEST_FIELD, 0))
        tail = file.read()
    latest_start = len(tail) - ZIP_END.size
    start = tail.rfind(ZIP_END_MARK, 0, latest_start + len(ZIP_END_MARK))
    (stated,) = ZIP_END.unpack_from(tail, start)
    if count < stated < ZIP_LARGEST_FIELD:  # At 0xFFFF, the real count is in a ZIP64 record.
        raise DamagedArchive(f"its directory has only {count:,} of its members")


def _tar_members(archive: Path) -> Iterator[Member]:
    earlier: dict[str, Member] = {}
    with archive.open("rb") as file, tarfile.open(fileobj=file, mode="r:", encoding="utf-8") as tar:
        for item in tar:
            if not item.isdir():
                member = _tar_member(archive, item, earlier)
                earlier[member.name] = member
                yield member
        _check_tar_end(file)


def _tar_member(archive: Path, item: tarfile.TarInfo, earlier: dict[str, Member]) -> Member:
    name = _normalised(item.name)
    if item.issym():
        return Member(name, target=item.linkname)
    if item.islnk():  # A hard link, which names an earlier member.
        original = earlier.get(_normalised(item.linkname), Member(name, fault=BROKEN_LINK))
        return original._replace(name=name)
    if item.issparse() or not item.isfile():
        return Member(name, fault="it is not stored as a plain file")
    return Member(name, item.size, partial(_read_range, archive, item.offset_data, item.size))


def _check_tar_end(file: BinaryIO) -> None:
    """Make sure that the block which `tarfile` has just read really is the archive's end.

    `tarfile` stops without an error at any block that is no header.
    """
    stopped_at = file.seek(-tarfile.BLOCKSIZE, os.SEEK_CUR)
    # A tar file is padded with zeros to a whole record, which adds at most a record less a block.
    longest = TAR_END + tarfile.RECORDSIZE - tarfile.BLOCKSIZE
    rest = file.read(longest + 1)
    if len(rest) < TAR_END:
        raise DamagedArchive("it is cut short")
    if any(rest):
        raise DamagedArchive(f"no member can be read from byte {stopped_at:,} on")
    if len(rest) > longest:
        raise DamagedArchive(f"from byte {stopped_at:,} on, it has more zeros than an end takes")


def _read_range(file: Path, start: int, size: int) -> bytes:
    with file.open("rb") as opened:
        return os.pread(opened.fileno(), size, start)
