"""The support for each label, where a user's images come with a `val` or `test` split.

In `label_support`, images *vote* on each other's classes, by their features and labels. Here we
choose who votes on whom.

Training images are judged among themselves, so no held-out label shapes their scores. Held-out
images are judged by the images of all splits, unless a split disagrees with train about a class.
That split's wrong labels would then support each other, so only the training images vote.
"""

import time
from pathlib import Path

import numpy as np
import torch

from learnorder.core import files
from learnorder.difficulty.confusion import best_classes, disagreements
from learnorder.difficulty.parts import HELD_OUT
from learnorder.difficulty.support import (
    among,
    groups_and_neighbours,
    groups_per_class,
    label_support,
)
from learnorder.settings.machine import Machine
from learnorder.training import hardware


def split_support(
    features: np.ndarray,
    labels: np.ndarray,
    splits: np.ndarray,
    device: torch.device,
    groups: np.ndarray,
    neighbours: np.ndarray | None = None,
) -> files.Arrays:
    """Return the arrays of `label_support`, and two more.

    `pooled` is each row's support by the votes that judge the held-out rows, which puts all rows
    on one scale. `best_by_train` is the class in which the training images would put each row.
    """
    is_train = ~np.isin(splits, HELD_OUT)
    # If a class has fewer than two independent training images, its held-out images vote too.
    train_groups = groups_per_class(labels[is_train], groups[is_train], labels.max() + 1)
    may_vote = is_train | (train_groups[labels] < 2)
    found = label_support(features, labels, device, groups, neighbours, may_vote)
    best_by_train = best_classes(labels, found)
    if not disagreements(labels, splits, best_by_train):  # Then judge again, with all voting.
        found = label_support(features, labels, device, groups, neighbours)

    pooled = found["support"].copy()
    # Replace the training rows' results by those that they get without any held-out row.
    train = np.flatnonzero(is_train)
    for key, values in among(train, features, labels, device, groups).items():
        found[key][train] = values
    return found | {"pooled": pooled, "best_by_train": best_by_train}


def main(
    data: Path, features: Path, output: Path, machine: Machine, copies: Path | None = None
) -> None:
    started = time.monotonic()
    labels = files.load(data, "labels")
    splits = files.load(data, "splits")
    vectors = files.load(features, "features")
    groups, neighbours = groups_and_neighbours(data, copies, len(labels))
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        found = split_support(vectors, labels, splits, device, groups, neighbours)
    files.save(output, found, {"seconds": time.monotonic() - started})
