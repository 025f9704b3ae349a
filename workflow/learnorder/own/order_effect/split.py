"""Choose the training and held-out rows of a user's images. Copies and groups stay on one side.

`order_effect` uses this, as do `evaluate` and the studies where they need a split of such images.
The input's own split is taken if it has one, and otherwise `test_share` of each class is drawn.
Here a *group* is any set of rows that must stay together: equal images, near copies, or the user's
own groups.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.features.groups import groups_of
from learnorder.orders.pool import Pool


def main(data: Path, test_share: float, output: Path, copies: Path | None = None) -> None:
    """Store the rows of `train` and `test`, and as `copies` the held-out rows that leak.

    The argument `copies` is the result of the search for near copies, if that ran.
    """
    labels = files.load(data, "labels")
    splits = files.load(data, "splits")
    same_pixels = files.load(data, "groups")  # Equal images share a number.
    groups = groups_of(data, copies)

    given = _given_split(splits)
    if given:
        is_train = splits == "train"
        is_held_out = splits == given
    else:
        # Equal images count as one image. Any other group counts by its size.
        are_only_duplicates = len(np.unique(groups)) == len(np.unique(same_pixels))
        if are_only_duplicates:
            is_held_out = draw(labels, same_pixels, test_share)
        else:
            is_held_out = draw_groups(labels, groups, test_share)
        is_train = ~is_held_out

    is_leaked = is_held_out & np.isin(groups, groups[is_train])
    is_test = is_held_out & ~is_leaked
    if not is_test.any():
        raise _nothing_to_hold_out(given, copies)
    if len(np.unique(labels[is_train])) < 2:
        raise UserError("The training images have a single class. Two or more are needed.")
    parts = {
        "train": np.flatnonzero(is_train),
        "test": np.flatnonzero(is_test),
        "copies": np.flatnonzero(is_leaked),
    }
    files.save(output, parts, {"given": given})


def _given_split(splits: np.ndarray) -> str | None:
    """Return the name of the input's own held-out split, if it has one beside train."""
    if "train" not in splits:
        return None
    for name in ("val", "test"):
        if name in splits:
            return name
    return None


def _nothing_to_hold_out(given: str | None, copies: Path | None) -> UserError:
    if given:
        cause = f"every image of {given} is in train too, as a copy or through its group"
    else:
        cause = "no class has two images that are neither copies nor of one group"
    advice = " If near copies may be parted, set group_near_copies=false." if copies else ""
    return UserError(f"No image can be held out: {cause}.{advice}")


def draw(labels: np.ndarray, groups: np.ndarray, share: float) -> np.ndarray:
    """Return a mask of the rows to hold out: `share` of each class, counting a group as one image.

    At least one image of each class is held out, unless it is the class's only one. `groups` are
    numbered from 0 without gaps.
    """
    rng = stream(0, "own-split")
    _, first_of_group = np.unique(groups, return_index=True)
    is_group_held_out = np.zeros(len(first_of_group), dtype=bool)
    for members in Pool(labels[first_of_group]).classes():
        wanted = max(round(share * len(members)), 1)
        count = min(wanted, len(members) - 1)
        is_group_held_out[rng.permutation(members)[:count]] = True
    return is_group_held_out[groups]


def draw_groups(labels: np.ndarray, groups: np.ndarray, share: float) -> np.ndarray:
    """Return a mask of the rows to hold out, where groups have any size and may span classes.

    In a random order, each group is held out if that brings its classes nearer to their share.
    """
    class_sizes = np.bincount(labels)
    wanted = np.maximum(share * class_sizes, 1)
    rows_of_group = Pool(groups).classes()  # With the groups in the place of labels.
    held = np.zeros_like(class_sizes)  # The rows held out so far, by class.
    is_held_out = np.zeros(len(labels), dtype=bool)
    too_large = []
    for group in stream(0, "own-split").permutation(len(rows_of_group)):
        rows = rows_of_group[group]
        held_after = held + np.bincount(labels[rows], minlength=len(class_sizes))
        if (held_after >= class_sizes).any():
            continue  # It would leave a class without a training image.
        error_change = ((held_after - wanted) ** 2 - (held - wanted) ** 2) / class_sizes
        if error_change.sum() < 0:
            is_held_out[rows] = True
            held = held_after
        else:
            too_large.append(rows)
    # If every group would overshoot, the smallest is better than no test image.
    if too_large and not is_held_out.any():
        is_held_out[min(too_large, key=len)] = True
    return is_held_out
