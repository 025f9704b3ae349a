"""Translate the raw labels into the classes of the cleaned set.

`evaluate` compares a classifier of the *raw* labels with one of the *curated* labels, and tests
both on curated labels. Renaming, swapping, merging, splitting or dropping a class changes the task.
If the user relabels every puppy as dog, the raw classifier would lose on them although no label was
wrong. So the raw variant gets these changes too, and differs in the cleaning alone.

A row's *first* label or class is the one in the user's original input.
"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnorder.core import files
from learnorder.own.curate.outcome import Curation, Outcome


class Parts(NamedTuple):
    """The training rows and the held-out rows, before any decision is applied."""

    name: str  # The held-out split: `test`, `val`, or `drawn` if we drew it.
    train: np.ndarray
    held_out: np.ndarray


class Task(NamedTuple):
    """What the raw variant trains on."""

    targets: np.ndarray  # Each row's first label, in the new classes.
    successors: np.ndarray  # For each class, the class that most of its images now have.
    changed: list[int]  # The first classes that were renamed, merged, split or dropped.
    train: np.ndarray  # The raw training rows, without those of a class that is gone.


def parts_of(outcome: Outcome, split: Path | None) -> Parts:
    """Return the rows of the drawn `split`, or else of the input's own splits."""
    if split:
        return Parts("drawn", files.load(split, "train"), files.load(split, "test"))
    splits = np.array(outcome.ties.splits)
    name = "test" if "test" in splits else "val"
    return Parts(name, np.array(outcome.training_rows(), int), np.flatnonzero(splits == name))


def _destinations(first: np.ndarray, labels: np.ndarray) -> dict[int, Counter[int]]:
    """Count, for each first class, how many of its images now have each label."""
    found: dict[int, Counter[int]] = defaultdict(Counter)
    for old, new in zip(first.tolist(), labels.tolist(), strict=True):
        found[old][new] += 1
    return dict(found)


def _abandoned_classes(
    first: np.ndarray, labels: np.ndarray, train: np.ndarray, held_out: np.ndarray
) -> dict[int, int | None]:
    """Return each class that most of its images have left, with the class that most went to.

    The latter is None if the images were spread over several classes. A majority must hold in both
    the training and the held-out rows. Otherwise, the user corrected one split to agree with the
    other, which is cleaning and no change of task.
    """
    in_train = _destinations(first[train], labels[train])
    in_held_out = _destinations(first[held_out], labels[held_out])
    found: dict[int, int | None] = {}
    for old in sorted({*in_train, *in_held_out}):
        parts = [part[old] for part in (in_train, in_held_out) if old in part]
        if all(2 * counts[old] < counts.total() for counts in parts):
            new, _ = parts[0].most_common(1)[0]
            is_majority = all(2 * counts[new] > counts.total() for counts in parts)
            found[old] = new if is_majority else None
    return found


def common_task(first: np.ndarray, labels: np.ndarray, is_kept: np.ndarray, parts: Parts) -> Task:
    """Return the raw variant's task: changes to whole classes are applied, and no other decision.

    For each row, `first` has its original class, `labels` its curated class, and `is_kept` is False
    if it was dropped.
    """
    train = parts.train[is_kept[parts.train]]
    held_out = parts.held_out[is_kept[parts.held_out]]
    abandoned = _abandoned_classes(first, labels, train, held_out)
    staying = set(first[parts.train].tolist()) - set(abandoned)

    successors = np.arange(max(first.max(), labels.max()) + 1)
    dissolved = []  # Classes that were spread over several others, or merged into an existing one.
    for old, new in abandoned.items():
        if new is not None:
            successors[old] = new
        if new is None or new in staying:
            dissolved.append(old)

    # A renamed class keeps its wrong labels under the new name, so correcting them still counts.
    targets = successors[first]
    # Where a class was shared out among others, only the user's labels say which image went where.
    is_shared_out = np.isin(first, dissolved) & is_kept
    targets[is_shared_out] = labels[is_shared_out]
    # Likewise, take the user's labels for a new class that no raw training image has.
    is_new = ~np.isin(labels, targets[parts.train]) & (labels != first) & is_kept
    targets[is_new] = labels[is_new]

    # A class that was dropped whole is gone, even if another has taken its name.
    kept = np.concatenate([train, held_out])
    is_in_task = np.isin(first, first[kept]) & np.isin(targets, labels[kept])
    is_changed = (targets != first) | ~is_in_task
    changed_rows = parts.train[is_changed[parts.train]]
    raw_train = parts.train[is_in_task[parts.train]]
    return Task(targets, successors, np.unique(first[changed_rows]).tolist(), raw_train)


def main(curation: Curation, output: Path, split: Path | None = None) -> None:
    """Store the `Task`. `split` is the one that we drew, if the input has no val or test split."""
    outcome = Outcome(curation)
    parts = parts_of(outcome, split)
    task = common_task(outcome.joined.labels, outcome.label_numbers(), outcome.is_kept(), parts)
    arrays = {"targets": task.targets, "successors": task.successors, "train": task.train}
    changed = sorted(outcome.joined.names[label] for label in task.changed)
    files.save(output, arrays, {"changed": changed})
