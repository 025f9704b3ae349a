"""List zip and tar files as if they were unpacked.

layouts.py calls `list_archives`. Nothing is unpacked: a member's path is `ARCHIVE#MEMBER`, as in
`pets.zip#cat/1.jpg`, and containers.py reads it in place. If any member holds a label, as `7.cls`
does for `7.jpg`, the archives are WebDataset's shards. Otherwise they hold class folders.
"""

import os
import re
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from learnorder.core.memo import Memo
from learnorder.errors import UserError
from learnorder.own.ingest import containers, shards, unread, webdataset
from learnorder.own.ingest.columns import ColumnNames
from learnorder.own.ingest.entries import (
    HIDDEN,
    Entry,
    Found,
    check_count,
    is_clutter,
    looks_like_image,
    may_be_hidden_data,
    split_in,
)
from learnorder.own.ingest.folder import list_folder
from learnorder.own.ingest.members import DAMAGE
from learnorder.own.ingest.tree import of_paths

FILES_PER_SAMPLE = 3  # To estimate the number of WebDataset samples from the number of members.
SHARD = re.compile(r"(^|[/_-])\d+\.tar$")  # Such as `train-0003.tar`.


class Index(NamedTuple):
    """What an archive holds, by the members' names."""

    labels: dict[str, str]  # Each readable member, with the label that it holds, if any.
    faults: dict[str, str]  # Each skipped member, with the reason.

    def has_labels(self) -> bool:
        return any(self.labels.values())


def list_archives(root: Path, names: list[str], column_names: ColumnNames, memo: Memo) -> Found:
    """List the archives under `root`, which hold WebDataset's samples or class folders."""
    indexes: dict[str, Index] = {}
    count = 0
    for name in names:
        indexes[name] = index_of(root / name, memo)
        count += len(indexes[name].labels)
        check_count(count // FILES_PER_SAMPLE, "samples")
    if any(index.has_labels() for index in indexes.values()):
        found = _as_samples(root, indexes, column_names)
    elif any(map(SHARD.search, names)):
        raise UserError(
            "These seem to be WebDataset's shards, but no image has a label in a .cls file, or as "
            "'cls' or 'label' in a .json file. Captions are no classes."
        )
    else:
        found = _as_folders(root, indexes)
    entries = list(found.entries)
    for name, index in indexes.items():
        entries += [Entry(f"{name}#{member}", fault=why) for member, why in index.faults.items()]
    return found._replace(entries=entries, used=names, can_be_remembered=True)


def index_of(archive: Path, memo: Memo) -> Index:
    """Return what an archive holds. It is read again only if it has changed."""
    return Index(*memo.remembered("index", [archive], partial(_index, archive)))


def _index(archive: Path) -> Index:
    index = Index({}, {})
    label_files = (".cls", ".json") if archive.suffix.lower() == ".tar" else (".cls",)
    try:
        for name, member in containers.members(archive).items():
            if any(map(is_clutter, name.split("/"))):
                if _may_be_hidden_data(name):
                    index.faults[name] = HIDDEN
            elif member.fault:
                index.faults[name] = member.fault
            elif name.endswith(label_files):
                index.labels[name] = webdataset.read_label(Path(f"{archive}#{name}"))
            else:
                index.labels[name] = ""
    except DAMAGE as error:
        raise UserError(
            f"'{archive.name}' is damaged, encrypted or no archive ({error}). Fetch it again. If "
            "it is whole, unpack it and give the folder."
        ) from None
    return index


def _may_be_hidden_data(member: str) -> bool:
    *folders, name = member.split("/")
    for folder in folders:
        if is_clutter(folder):
            return may_be_hidden_data(folder, is_folder=True)
    return may_be_hidden_data(name, is_folder=False)


def _as_samples(root: Path, indexes: dict[str, Index], column_names: ColumnNames) -> Found:
    splits = shards.splits_of_shards(list(indexes))
    labels = {}
    split_of = {}
    for name, index in indexes.items():
        for member, label in index.labels.items():
            labels[f"{name}#{member}"] = label
            split_of[f"{name}#{member}"] = splits[name]
    found = webdataset.list_samples(root, labels, column_names, lambda path: split_of[path])
    return found._replace(notes=[*found.notes, *shards.gap_warnings(list(indexes))])


def _as_folders(root: Path, indexes: dict[str, Index]) -> Found:
    """List the archives as class folders. If there are several, each counts as a folder.

    So `cat.zip#1.jpg` beside `dog.zip#2.jpg` is listed as `cat/1.jpg`. The entries keep these paths
    for the checks that folders get, after which layouts.py looks up the real ones in `places`.
    """
    _refuse_same_folder_name(indexes)
    # The real path of each member, by the path that it would have if unpacked.
    places: dict[str, str] = {}
    members = []
    for name, index in indexes.items():
        inside = _without_wrapper(index.labels)
        prefix = f"{_folder_name(name)}/" if len(indexes) > 1 else ""
        if prefix and not split_in(name):  # It is not named after a split, so it is a class.
            _refuse_data_set(name, inside.values())
        places |= {prefix + short: f"{name}#{member}" for member, short in inside.items()}
        members += [f"{name}#{member}" for member in index.labels]
    tree = of_paths(places)
    try:
        unread.refuse(tree)
        unread.refuse_packed_tables(path.rpartition("#")[2] for path in members)
        found = list_folder(root, tree)
    except UserError as error:
        raise UserError(f"{error} Unpack the archive first.") from None
    placed = {places.get(entry.path) for entry in found.entries}
    reason = "it lies outside the folders of the images"
    outside = [Entry(path, fault=reason) for path in members if path not in placed]
    notes = ["The archives are read in place."]
    return found._replace(entries=found.entries + outside, places=places, notes=notes)


def _folder_name(archive: str) -> str:
    return archive.rpartition(".")[0]


def _refuse_same_folder_name(archives: Iterable[str]) -> None:
    first: dict[str, str] = {}
    for archive in archives:
        other = first.setdefault(_folder_name(archive), archive)
        if other != archive:
            raise UserError(f"'{other}' and '{archive}' stand for the same folder. Keep one.")


def _refuse_data_set(name: str, paths: Iterable[str]) -> None:
    """Refuse an archive that would count as one class, but holds several folders of images."""
    images_in_folders = [path for path in paths if "/" in path and looks_like_image(path)]
    inner = sorted({path.split("/")[0] for path in images_in_folders})
    if len(inner) > 1:
        raise UserError(
            f"'{name}' holds folders such as '{inner[0]}' and '{inner[1]}', so it could be a "
            "class or a data set. Give one archive, or unpack them."
        )


def _without_wrapper(members: Collection[str]) -> dict[str, str]:
    """Return the path of each member relative to the deepest folder that holds all images.

    Among `pets/cat/1.jpg` and `pets/dog/2.jpg`, the first becomes `cat/1.jpg`. Members outside
    that folder are left out.
    """
    folders = {str(PurePosixPath(member).parent) for member in members if looks_like_image(member)}
    wrapper = os.path.commonpath(sorted(folders)) if folders else ""
    prefix = f"{wrapper}/" if wrapper else ""
    return {member: member.removeprefix(prefix) for member in members if member.startswith(prefix)}
