"""Faults of whole classes in a user's images, which show in how their images are confused.

Two are found: a class that `val` or `test` labels otherwise than train does, and two classes that
look like one. This module finds them, and `own/warnings.py` writes the warnings.

A classifier that was fitted on the other images has judged each image. Its results are `votes`:

- `rival`: the most probable class other than the image's label.
- `support`: from 0 to 1, how far the label's probability leads the rival's. At 0.5 they tie.
- `suggested`: the rival where the label is in doubt, and otherwise -1.

`best` is that classifier's prediction: the label, or the rival if that is more probable.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import scipy  # It loads `scipy.stats`, which is slow, only if a test is needed.

from learnorder.core import files
from learnorder.difficulty.parts import HELD_OUT

# A split disagrees about a class if the share of its images that fit another class exceeds train's
# by LEAST_EXCESS, and Fisher's test, Bonferroni-corrected, is significant at FALSE_ALARMS.
LEAST_EXCESS = 0.3
FALSE_ALARMS = 0.01

# Two classes look like one if at least LEAST_MIXED of their images are taken for the other class
# (guessing would give 0.5). So that a few images cannot decide it, that share must also lie two
# standard errors above MERELY_SIMILAR, which two distinct but similar classes may reach.
LEAST_MIXED = 0.35
MERELY_SIMILAR = 0.25


class Disagreement(NamedTuple):
    split: str
    label: int
    images: int  # How many images of this split have this label.
    misfits: int  # How many of them fit another class of train better.
    rival: int  # The class that most of the misfits fit.


def rivals(labels: np.ndarray, votes: files.Arrays) -> np.ndarray:
    """Each row's best other class.

    Early releases stored it only as `suggested`. A row without one then gets its own label.
    """
    if "rival" in votes:
        return votes["rival"]
    return np.where(votes["suggested"] >= 0, votes["suggested"], labels)


def best_classes(labels: np.ndarray, votes: files.Arrays) -> np.ndarray:
    """Each row's label, or its rival where that fits better."""
    return np.where(votes["support"] < 0.5, rivals(labels, votes), labels)


def disagreements(labels: np.ndarray, splits: np.ndarray, best: np.ndarray) -> list[Disagreement]:
    """The classes whose images in `val` or `test` are not what train means by that label."""
    classes = labels.max() + 1
    is_misfit = best != labels
    is_train = ~np.isin(splits, HELD_OUT)
    train_sizes = np.bincount(labels[is_train], minlength=classes)
    train_misfits = np.bincount(labels[is_train & is_misfit], minlength=classes)
    found = []
    for split in HELD_OUT:
        is_here = splits == split
        sizes = np.bincount(labels[is_here], minlength=classes)
        misfits = np.bincount(labels[is_here & is_misfit], minlength=classes)
        shared = np.flatnonzero((sizes > 0) & (train_sizes > 0))
        excess = misfits / sizes.clip(1) - train_misfits / train_sizes.clip(1)
        for label in shared[excess[shared] >= LEAST_EXCESS].tolist():
            table = [
                [misfits[label], sizes[label] - misfits[label]],
                [train_misfits[label], train_sizes[label] - train_misfits[label]],
            ]
            p_value = scipy.stats.fisher_exact(table, alternative="greater").pvalue
            if p_value * len(shared) < FALSE_ALARMS:
                rival = np.bincount(best[is_here & is_misfit & (labels == label)]).argmax()
                found.append(
                    Disagreement(split, label, int(sizes[label]), int(misfits[label]), int(rival))
                )
    return found


def look_alikes(labels: np.ndarray, best: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of classes whose images cannot be told apart much better than by a coin."""
    sizes = np.bincount(labels, minlength=best.max() + 1)
    counts = Counter(zip(labels.tolist(), best.tolist(), strict=True))
    confused = {(min(pair), max(pair)) for pair in counts if pair[0] != pair[1]}
    found = []
    for one, other in sorted(confused):
        # How many of each class's images are put in either of the two classes.
        within_one = counts[one, one] + counts[one, other]
        within_other = counts[other, other] + counts[other, one]
        # A class whose images mostly go to third classes is hard, but is not this other class.
        if 2 * within_one <= sizes[one] or 2 * within_other <= sizes[other]:
            continue
        # The mean of the two classes' shares, so that each class weighs the same.
        mixed = (counts[one, other] / within_one + counts[other, one] / within_other) / 2
        # The mean of two shares p, out of m and n, has a variance of p (1 - p) (1/m + 1/n) / 4.
        effective_count = 4 / (1 / within_one + 1 / within_other)
        error = np.sqrt(MERELY_SIMILAR * (1 - MERELY_SIMILAR) / effective_count)
        if mixed >= max(LEAST_MIXED, MERELY_SIMILAR + 2 * error):
            found.append((one, other))
    return found
