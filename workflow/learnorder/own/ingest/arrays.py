"""List the rows of an .npz file, with arrays named as by MedMNIST or Keras.

Row 17 of the array `images` in pets.npz gets the path `pets.npz#images/17`. Only the labels and
groups are loaded here. The pixels are read later, by that path (see containers.py).
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile

from learnorder.errors import UserError
from learnorder.own.ingest.entries import (
    MAX_CLASSES,
    MAX_PIXELS,
    SPLITS,
    Entry,
    Found,
    check_count,
    labelled,
)
from learnorder.own.ingest.members import DAMAGE, check_zip_count

MAX_BYTES = 4 * 2**30
# What an array holds, by the word in its name.
ROLES = dict.fromkeys(["images", "image", "imgs", "x", "data"], "images")
ROLES |= dict.fromkeys(["labels", "label", "y", "targets", "target"], "labels")
ROLES |= dict.fromkeys(["groups", "group"], "groups")


class SplitArrays(NamedTuple):
    """The names of one split's arrays."""

    images: str
    labels: str | None = None
    groups: str | None = None


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype


@contextmanager
def _opened(path: Path) -> Iterator[NpzFile]:
    try:
        with np.load(path) as stored:
            check_zip_count(path, len(stored.files))
            if sum(member.file_size for member in stored.zip.infolist()) > MAX_BYTES:
                raise UserError(f"Its arrays may have at most {MAX_BYTES // 2**30} GB in all.")
            yield stored
    except (*DAMAGE, TypeError) as error:
        raise UserError(f"It is damaged, or no .npz file of numbers and text ({error}).") from None


def list_arrays(path: Path) -> Found:
    """List each row of the arrays of images, with its label, split and group."""
    with _opened(path) as stored:
        parts = _arrays_by_split(stored.files)
        check_count(sum(_count_images(stored, part.images) for part in parts.values()), "rows")
        entries = []
        for split, part in parts.items():
            entries += _entries(path.name, stored, split, part)
        used = set().union(*parts.values())
        unused = [key for key in stored.files if key not in used]
    notes = [f"Arrays that are not used: {', '.join(unused)}."] if unused else []
    layout = "arrays of images and labels"
    return Found(layout, path.parent, entries, notes, can_be_remembered=True)


def list_image_rows(path: Path) -> list[str]:
    """Return a path for each row of every array that is shaped like images, whatever its name.

    This is for `predict`, which needs no labels.
    """
    with _opened(path) as stored:
        keys = [key for key in stored.files if len(_header(stored, key).shape) >= 3]
        counts = {key: _count_images(stored, key) for key in keys}
    check_count(sum(counts.values()), "rows")
    names = []
    for key, count in counts.items():
        names += [f"{path.name}#{key}/{row}" for row in range(count)]
    return names


def _arrays_by_split(keys: list[str]) -> dict[str, SplitArrays]:
    """Sort the arrays into splits, by names such as `train_images`. The split may be ""."""
    keys_by_split: dict[str, dict[str, str]] = defaultdict(dict)
    for key in keys:
        words = re.split(r"[_-]", key.lower())
        splits = [SPLITS[word] for word in words if word in SPLITS]
        others = [word for word in words if word not in SPLITS]
        if len(others) == 1 and others[0] in ROLES:
            split = splits[0] if splits else ""
            keys_by_split[split].setdefault(ROLES[others[0]], key)

    parts = {
        split: SplitArrays(**found) for split, found in keys_by_split.items() if "images" in found
    }
    if not any(part.labels for part in parts.values()):
        raise UserError(
            f"Its arrays are named {', '.join(keys)}. Name them 'images' and 'labels', or "
            "'train_images', 'train_labels', 'val_images' and so on."
        )
    return parts


def _entries(file_name: str, stored: NpzFile, split: str, part: SplitArrays) -> list[Entry]:
    count = _count_images(stored, part.images)
    labels = _values_of_rows(stored, part.labels, count)
    groups = _values_of_rows(stored, part.groups, count)
    return [
        labelled(f"{file_name}#{part.images}/{row}", labels[row], split, "".join(groups[row]))
        for row in range(count)
    ]


def _header(stored: NpzFile, key: str) -> Header:
    """Read only an array's shape and type, so that they can be checked before it is loaded."""
    assert stored.zip
    with stored.zip.open(f"{key}.npy") as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
    return Header(shape, dtype)


def _count_images(stored: NpzFile, key: str) -> int:
    """Return the number of rows of an array, after making sure that they are images."""
    shape, dtype = _header(stored, key)
    image_shape = shape[1:]
    if dtype.kind not in "uif" or not _is_shape_of_image(image_shape):
        raise UserError(
            f"'{key}' is {dtype} of shape {shape}. Save images as numbers, of shape "
            "(N, H, W) or (N, H, W, 3)."
        )
    two_longest_sides = sorted(image_shape)[-2:]
    if math.prod(two_longest_sides) > MAX_PIXELS:
        raise UserError(f"'{key}' is past the limit of {MAX_PIXELS // 10**6} megapixels an image.")
    return shape[0]


def _is_shape_of_image(shape: tuple[int, ...]) -> bool:
    if 0 in shape:
        return False
    if len(shape) == 3:  # Its channels come first or last.
        return shape[0] in (1, 3, 4) or shape[2] in (1, 3, 4)
    return len(shape) == 2


def _values_of_rows(stored: NpzFile, key: str | None, count: int) -> list[list[str]]:
    """Return each row's labels or groups, from one column or from a column for each class.

    A row's list is empty if it has no value. It has several if a one-hot row has several ones.
    """
    if key is None:
        return [[]] * count
    shape = _header(stored, key).shape
    if shape in ((count,), (count, 1)):
        values = stored[key]
        if values.dtype.kind == "S":
            values = values.astype(str)
        texts = map(_as_text, values.ravel().tolist())
        return [[text] if text else [] for text in texts]
    if len(shape) == 2 and shape[0] == count:
        if shape[1] > MAX_CLASSES:
            raise UserError(f"'{key}' has {shape[1]:,} columns, and the limit is {MAX_CLASSES:,}.")
        values = stored[key]
        if np.isin(values, (0, 1)).all():
            return [list(map(str, np.flatnonzero(row))) for row in values]
    raise UserError(f"'{key}' has the shape {shape}, and there are {count:,} images.")


def _as_text(value: object) -> str:
    """Return a label or group as text. 3.0 becomes "3", and NaN the empty string."""
    is_nan = value != value
    if is_nan:
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
