"""Infer shards' splits from their names, and check that they form one complete data set.

A *shard* is one of several Parquet or tar files that hold a data set together, such as
`data/train-00001-of-00003.parquet`. The readers of those formats pass their paths, relative to the
input, as `names`. Only these are looked at. A name *mentions* a split if one of its words is a
split's, as in `val2017` or `petsTrain`. `Explained` is an error that stops the command.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from learnorder.own.ingest.entries import SPLITS, Explained, split_in, splits_in

# `train-00001-of-00003.parquet`, perhaps with a hash before the suffix.
COUNTED = re.compile(r"(?P<start>.*?)(?P<number>\d+)[-_]of[-_](?P<total>\d+)(-[0-9a-f]+)?\.\w+")
NUMBERED = re.compile(r"(?P<start>.*?)(?P<number>\d+)\.\w+")  # `train-0001.tar`.
# What differs between the shards of one data set: a UUID, a hash, or a number.
CODES = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![a-z\d])[0-9a-f]{8,}|\d+$")
CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
# These words do not say which data set a shard is of.
GENERIC_WORDS = {"of", "part", "shard", "chunk", "data", "images", "set", "split", *SPLITS}


def splits_of_shards(names: list[str]) -> dict[str, str]:
    """Return each shard's split, or "" for none. Stop unless they are all of one data set."""
    mentions = [Counter(splits_in(PurePosixPath(name).stem)) for name in names]
    in_every_name = mentions[0].copy()
    for mentioned in mentions:
        in_every_name &= mentioned
    splits = {name: _split(PurePosixPath(name), in_every_name) for name in names}

    _check_one_folder(names)
    # Beside shards of splits, one of no split is skipped, so its name does not matter.
    of_splits = {name: split for name, split in splits.items() if split}
    _check_one_name(of_splits or splits)
    return splits


def split_of_folders(path: PurePosixPath) -> str:
    """Return the split that the nearest folder above a file mentions, or ""."""
    for folder in reversed(path.parent.parts):
        if split := split_in(folder):
            return split
    return ""


def _split(path: PurePosixPath, in_every_name: Counter[str]) -> str:
    """Return one shard's split, or "".

    A word between hyphens or dots beats one inside a longer name: `my_train_set-test` is test.
    `in_every_name` counts the mentions that all shards share. So `my_train_set_test` is test too,
    beside `my_train_set_train`.
    """
    by_name = _whole_splits(re.split(r"[-.]", path.stem))
    by_folder = _whole_splits([path.parent.name])
    mentioned = Counter(splits_in(path.stem))
    candidates = (by_name | by_folder) or set(mentioned)
    if len(candidates) > 1 and not by_folder:
        # A word that every shard has is part of the data set's name.
        own = candidates & set(mentioned - in_every_name)
        candidates = own or candidates
    if len(candidates) > 1:
        first, second = sorted(candidates)[:2]
        raise Explained(
            f"'{path}' could be of the split {first} or {second}. Rename it, so that its path "
            "names one."
        )
    return candidates.pop() if candidates else split_of_folders(path)


def _whole_splits(words: Iterable[str]) -> set[str]:
    return {SPLITS[word.lower()] for word in words if word.lower() in SPLITS}


def _check_one_folder(names: list[str]) -> None:
    """Make sure that the shards lie in one folder, or in one for each split."""
    places = set()
    for name in names:
        folder = PurePosixPath(name).parent
        places.add("/".join(part for part in folder.parts if not split_in(part)) or ".")
    if len(places) > 1:
        first, second = sorted(places)[:2]
        raise Explained(
            f"'{first}' and '{second}' hold shards, perhaps of two data sets. Give one."
        )


def _data_set_words(name: str) -> set[str]:
    """Return the words of a shard's name, and of its split's folder, that name its data set.

    For `cups-train-0003.tar` that is {"cups"}. For `train-0003.tar` there are none.
    """
    path = PurePosixPath(name)
    text = " ".join([*filter(split_in, path.parent.parts), CODES.sub("", path.stem)])
    words = re.findall(r"[^\W_]+", CAMEL_CASE.sub(" ", text).lower())
    return {word for word in words if word.rstrip("0123456789") not in {"", *GENERIC_WORDS}}


def _check_one_name(splits: dict[str, str]) -> None:
    """Refuse shards whose names suggest two data sets.

    `cups-train` may go with a plain `test`. It may not go with `cans-test`, nor with a plain
    `train` in its own split.
    """
    titles = {name: _data_set_words(name) for name in splits}
    titled = next((name for name in titles if titles[name]), None)
    first_of_split: dict[str, str] = {}
    for name, split in splits.items():
        # Compare it with its split's first shard and, if it has a title, with the first titled one.
        others = [first_of_split.setdefault(split, name)]
        if titled and titles[name]:
            others.append(titled)
        for other in others:
            if titles[other] != titles[name]:
                raise two_data_sets(other, name)


def two_data_sets(first: str, second: str) -> Explained:
    return Explained(
        f"'{first}' and '{second}' seem to be of two data sets. Give one file, or a folder with "
        "the shards of one. Shards of one data set differ only in their split and number."
    )


def check_none_missing(names: list[str]) -> None:
    """Refuse an incomplete series of names like `train-00001-of-00003`, counted from 0 or 1."""
    series = defaultdict(list)
    for name in names:
        if counted := COUNTED.fullmatch(name):
            series[counted["start"]].append(counted)
    for start, shards in series.items():
        _check_series(start, shards)


def _check_series(start: str, shards: list[re.Match[str]]) -> None:
    """Check the shards whose names have the same `start`. Each is a match of `COUNTED`."""
    first = shards[0]
    present: dict[int, str] = {}
    for shard in shards:
        same_number = present.setdefault(int(shard["number"]), shard.string)
        if same_number != shard.string:
            raise two_data_sets(same_number, shard.string)
        if shard["total"] != first["total"]:
            raise two_data_sets(first.string, shard.string)

    total = int(first["total"])
    if len(present) < total:
        lowest = 1 if total in present else 0  # A shard `3-of-3` shows that they count from 1.
        absent = next(number for number in range(lowest, total + 1) if number not in present)
        padded = str(absent).zfill(len(first["number"]))
        raise Explained(
            f"Shards are missing: {total - len(present):,} of {total:,}, such as "
            f"'{start}{padded}-of-{first['total']}'. Fetch them. To "
            f"use only those that are here, take 'of-{first['total']}' out of their names."
        )


def gap_warnings(names: list[str]) -> list[str]:
    """Warn of a gap in the numbers of shards whose names give no total."""
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for name in names:
        numbered = NUMBERED.fullmatch(name)
        if numbered and not COUNTED.fullmatch(name):
            series[numbered["start"]][int(numbered["number"])] = name
    for shards in series.values():
        for number in sorted(shards)[:-1]:
            if number + 1 not in shards:
                return [f"Warning: the shard after '{shards[number]}' is missing."]
    return []
