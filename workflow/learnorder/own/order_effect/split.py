"""The training and held-out rows of `order_effect`. Copies and groups stay on one side."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.features.groups import groups_of
from learnorder.orders.pool import Pool


def draw(labels: np.ndarray, groups: np.ndarray, share: float) -> np.ndarray:
    """Hold out `share` of each class's distinct images. Its last one stays for training."""
    rng, firsts = stream(0, "own-split"), np.unique(groups, return_index=True)[1]
    held_out = np.zeros(len(firsts), dtype=bool)
    for members in Pool(labels[firsts]).classes():
        count = min(max(round(share * len(members)), 1), len(members) - 1)
        held_out[rng.permutation(members)[:count]] = True
    return held_out[groups]


def draw_groups(labels: np.ndarray, groups: np.ndarray, share: float) -> np.ndarray:
    """The same for groups of any size, which may span classes.

    In a random order, each group is held out if that brings its classes nearer to their share.
    """
    sizes, members = np.bincount(labels), Pool(groups).classes()
    wanted, held = np.maximum(share * sizes, 1), np.zeros_like(sizes)
    held_out, spare = np.zeros(len(labels), dtype=bool), []
    for number in stream(0, "own-split").permutation(len(members)):
        rows = members[number]
        after = held + np.bincount(labels[rows], minlength=len(sizes))
        if (after >= sizes).any():
            continue
        if np.sum(((after - wanted) ** 2 - (held - wanted) ** 2) / sizes) < 0:
            held_out[rows], held = True, after
        else:
            spare.append(rows)
    if spare and not held_out.any():  # Every group is far larger than the share.
        held_out[min(spare, key=len)] = True
    return held_out


def main(data: Path, test_share: float, output: Path, copies: Path | None = None) -> None:
    labels, exact, splits = (files.load(data, key) for key in ("labels", "groups", "splits"))
    groups = groups_of(data, copies)
    given = next((name for name in ("val", "test") if name in splits and "train" in splits), None)
    if given:
        train, test = splits == "train", splits == given
    elif len(np.unique(groups)) == len(np.unique(exact)):
        train = ~(test := draw(labels, exact, test_share))
    else:
        train = ~(test := draw_groups(labels, groups, test_share))
    leaked = test & np.isin(groups, groups[train])
    if not (test & ~leaked).any():
        cause = (
            f"every image of {given} is in train too, as a copy or through its group"
            if given
            else "no class has two images that are neither copies nor of one group"
        )
        advice = " If near copies may be parted, set group_near_copies=false." if copies else ""
        raise UserError(f"No image can be held out: {cause}.{advice}")
    if len(np.unique(labels[train])) < 2:
        raise UserError("The training images have a single class. Two or more are needed.")
    parts = {"train": train, "test": test & ~leaked, "copies": leaked}
    files.save(output, {k: np.flatnonzero(rows) for k, rows in parts.items()}, {"given": given})
