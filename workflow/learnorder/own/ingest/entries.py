"""What the readers of all layouts share: their records, the meaning of names, and size limits.

A *layout* is the way in which an input gives its images and labels, such as class folders or a CSV
file. Its reader returns a `Found`, with an `Entry` for each file or row, even for those that are
skipped. survey.py then fills in each entry's `digest` and `side`, and makes a `Listing` of them.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from learnorder.errors import UserError

MAX_FILES = 5_000_000
MAX_CLASSES = 25_000
MAX_PIXELS = 80_000_000
MIN_IMAGES = 4  # With fewer distinct images, the trainings cannot hold each one out in turn.

# The split that each word stands for.
SPLITS = dict.fromkeys(["train", "training"], "train")
SPLITS |= dict.fromkeys(["val", "valid", "validation", "dev"], "val")
SPLITS |= dict.fromkeys(["test", "testing"], "test")
SPLITS |= dict.fromkeys(["eval", "evaluation"], "eval")  # `without_eval` renames it later.
IMAGE_SUFFIX = r"\.(jpe?g|jfif|png|bmp|gif|tiff?|webp|p[bgp]m|avif|jp2|j2k|hei[cf])"
IMAGE_NAME = re.compile(rf"{IMAGE_SUFFIX}$", re.IGNORECASE)
TOOL_FOLDERS = {".git", ".cache", ".huggingface", ".ipynb_checkpoints", ".snakemake"}

# Reasons why a file is skipped, which several readers give.
LOOSE = "it is not in a class folder"
UNLABELLED = "it is unlabelled, as its split has no class folders"
HIDDEN = "it is hidden, as a name in its path starts with a dot"
NO_FILE = "there is no such file"

T = TypeVar("T")


class Explained(UserError):
    """An error that already says what to do, so that no hint at another layout is added to it."""


class PastLimit(Explained):
    """The input is too large."""


class Entry(NamedTuple):
    """A file, or an array's row. `path` is relative to the input's root, or else absolute."""

    path: str
    label: str = ""
    split: str = ""
    fault: str = ""  # Why it is skipped.
    digest: str = ""  # A hash of its bytes, perhaps with a suffix such as `-12` (see decode.py).
    side: int = 0  # The shorter side, in pixels.
    group: str = ""  # Such as a patient, whose images belong on one side of a split.
    kept: bool = False  # The user has kept or relabelled it, so it is not flagged again.


class Kind(Enum):
    """The layouts that later steps treat differently from the others."""

    CLASS_FOLDERS = auto()
    SPLIT_FOLDERS = auto()  # train/, val/ and so on, each with class folders.
    OWN_TABLE = auto()  # A table that learnorder wrote, such as curated.csv.
    OTHER = auto()


class Found(NamedTuple):
    """The entries that a layout's reader has found, before the images themselves are checked."""

    layout: str  # In words, for the summary.
    root: Path  # The folder that the entries' paths are relative to.
    entries: list[Entry]
    notes: Sequence[str] = ()
    # For archives: each entry's real `FILE#MEMBER` path, by the path it would have if unpacked.
    places: Mapping[str, str] = {}
    used: Collection[str] = ()  # The files that were read and are no images, such as tables.
    kind: Kind = Kind.OTHER
    # Whether a later command may reuse the listing, after checking only that the input and the
    # files that it names are unchanged (see remembered.py). It may not if anything else could
    # change the answer. With a table of ids, for example, a new file beside it could match an id.
    can_be_remembered: bool = False


def labelled(path: str, labels: Sequence[str], split: str = "", group: str = "") -> Entry:
    """Make the entry of an image, which is skipped unless it has exactly one label."""
    if not labels:
        return Entry(path, split=split, fault="its row has no label")
    if len(labels) > 1:
        return Entry(path, split=split, fault="its row has several labels")
    return Entry(path, labels[0], split, group=group)


def looks_like_image(name: str) -> bool:
    return bool(IMAGE_NAME.search(name))


def splits_in(name: str) -> list[str]:
    """Return the splits that a name such as `train_images`, `val2017` or `trainLabels` mentions."""
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name))
    return [SPLITS[word] for word in words if word in SPLITS]


def split_in(name: str) -> str:
    """Return the first split that a name mentions, or ""."""
    splits = splits_in(name)
    return splits[0] if splits else ""


def first_split(folders: Iterable[str]) -> str:
    """Return the split of the first folder whose whole name is a split's, or ""."""
    for name in folders:
        if name.lower() in SPLITS:
            return SPLITS[name.lower()]
    return ""


def without_eval(entries: list[Entry]) -> list[Entry]:
    """Rename the split `eval` to `test`, as Hugging Face does, or to `val` if `test` is taken."""
    meant = "val" if any(entry.split == "test" for entry in entries) else "test"
    return [entry._replace(split=meant) if entry.split == "eval" else entry for entry in entries]


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or left behind by an operating system."""
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def may_be_hidden_data(name: str, is_folder: bool) -> bool:
    """Whether a name with a leading dot could be data, such as a class `.NET`, and not clutter."""
    if not name.startswith(".") or name.startswith("._") or name in TOOL_FOLDERS:
        return False
    return is_folder or looks_like_image(name)


def limited(entries: Iterable[T]) -> list[T]:
    """Return the entries as a list, but stop reading as soon as there are too many."""
    found = list(islice(entries, MAX_FILES + 1))
    check_count(len(found), "files")
    return found


def check_count(count: int, things: str) -> None:
    """Refuse more files than the limit. `things` is what the message calls them."""
    if count > MAX_FILES:
        raise PastLimit(f"There are more than {MAX_FILES:,} {things}, which is the limit.")


def check_classes(labels: Iterable[str]) -> None:
    """Refuse a single class, and more classes than the limit."""
    names = set(labels)
    if len(names) == 1:
        raise UserError(
            f"All readable images have one label, '{names.pop()}'. Two classes or more are needed."
        )
    if len(names) > MAX_CLASSES:
        raise UserError(f"There are {len(names):,} labels, and the limit is {MAX_CLASSES:,}.")


def check_readable(entries: list[Entry]) -> None:
    """Refuse an input that cannot be analysed, and say if skipped files may be the cause."""
    skipped = [entry for entry in entries if entry.fault]
    labels = [entry.label for entry in entries if not entry.fault]
    try:
        if not labels:
            raise UserError(
                "No labelled image was found. A folder holds CLASS/IMAGE, and the paths in a CSV "
                "file are relative to that file."
            )
        check_classes(labels)
    except UserError as error:
        if not skipped:
            raise
        example = next((entry for entry in skipped if looks_like_image(entry.path)), skipped[0])
        raise UserError(
            f"{error} Skipped files: {len(skipped):,}, such as '{example.path}': {example.fault}."
        ) from None
