"""The warnings about a user's images and results, worded once for the terminal and the pages.

Each `of_...` function returns sentences, or an empty list if all is well. The jobs that write the
pages show them there, and pass them to `log_all`. `naming(text, names)` gives one sentence that
quotes a few of the names, or none if there are no names.

The arrays have a value for each row of the prepared data. `Joined` has each row's class number in
`labels`, the classes' `names`, and each row's file as `entry(row)`.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.difficulty.confusion import Disagreement, best_classes, disagreements, look_alikes
from learnorder.difficulty.parts import HELD_OUT
from learnorder.features.flaws import FLAWS
from learnorder.features.groups import join
from learnorder.own.ingest.rows import Joined
from learnorder.reporting.text import brief, first_few, naming, printable

FEW_STEPS = 50
FEW_SEEDS = 4
FEW_IMAGES = 100
MOST_NOTES = 10


def log_all(notes: list[str]) -> None:
    for note in notes:
        log.warning("Warning: %s", printable(note))


def _distinct_counts(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Count, for each key, how many different values come with it. Keys index the result."""
    pairs = np.unique(np.column_stack([keys, values]), axis=0)
    return np.bincount(pairs[:, 0])


def of_classes(
    labels: np.ndarray, splits: np.ndarray, votes: files.Arrays, names: Sequence[str]
) -> list[str]:
    """Warn of held-out splits that label a class unlike train, and of near-identical classes.

    `votes` are the arrays that `difficulty.support` stores, and `names` are the classes' names.
    From them comes `best`: the class that each image fits best, judged by the other images.
    """
    if "best_by_train" in votes:  # The input has both training and held-out images.
        best = votes["best_by_train"]
        disputes = disagreements(labels, splits, best)
    else:
        best = best_classes(labels, votes)
        disputes = []
    quoted = [f"'{brief(name)}'" for name in names]
    notes = []
    for split in HELD_OUT:
        here = [each for each in disputes if each.split == split]
        if here:
            notes.append(_of_disagreeing_split(here, quoted))

    # Leave those splits out, since two classes that a split has swapped would look like one.
    agrees = ~np.isin(splits, [each.split for each in disputes])
    pairs = look_alikes(labels[agrees], best[agrees])
    if pairs:
        listed = first_few([f"{quoted[one]} with {quoted[other]}" for one, other in pairs])
        notes.append(
            f"Classes that look like one: {listed}. The pretrained model hardly tells their images "
            "apart, so a suggestion between them says little. If they are one class, give them one "
            "label before you review."
        )
    return notes


def _of_disagreeing_split(disputes: list[Disagreement], names: list[str]) -> str:
    examples = [
        f"{names[each.label]} ({each.misfits:,} of {each.images:,} images fit another class, "
        f"most often {names[each.rival]})"
        for each in disputes
    ]
    return (
        f"The {disputes[0].split} split disagrees with train about {first_few(examples)}. One of "
        "the two may have swapped, merged or shifted labels, or their images may be of different "
        "kinds. Held-out images were therefore judged by the training images alone."
    )


def _of_similar_labels(joined: Joined) -> list[str]:
    spellings = defaultdict(list)
    for name in sorted(joined.names):
        spellings[name.strip().casefold()].append(name)
    notes = []
    for first, *others in spellings.values():
        if others:
            notes.append(
                f"The labels '{first}' and '{others[0]}' differ only in letter case or spaces, and "
                "count as two classes."
            )
    return notes[:MOST_NOTES]


def of_copies(joined: Joined, copies: files.Arrays) -> list[str]:
    """Warn of copies with different labels, and of flawed images, such as blank ones.

    `copies` has `pairs` of rows, the `kinds` of those pairs, and each row's flaw or "" in `flaws`.
    """

    def paths(is_meant: np.ndarray) -> list[str]:
        return sorted(joined.entry(row).path for row in np.flatnonzero(is_meant).tolist())

    flaws = copies["flaws"]
    is_sure = copies["kinds"] != "similar"
    set_of_row = join(len(flaws), copies["pairs"][is_sure])  # Linked rows share a number.
    labels_in_set = _distinct_counts(set_of_row, joined.labels)
    has_several_labels = labels_in_set[set_of_row] > 1
    contradicting = paths(has_several_labels & (flaws != "blank"))
    notes = naming("Copies of one picture with different labels", contradicting)
    for flaw in FLAWS:
        notes += naming(f"{flaw.title()} images", paths(flaws == flaw))
    return notes


def of_difficulty(joined: Joined, groups: np.ndarray, accuracy: float | None) -> list[str]:
    """Warn of unreliable scores. `accuracy` is the trained networks', or None without any.

    In `groups`, copies and the members of a user's group share a number. In `joined.groups`, only
    exact duplicates do.
    """
    lone_classes = np.flatnonzero(_distinct_counts(joined.labels, groups) == 1)
    notes = _of_similar_labels(joined)
    notes += naming(
        "Classes with a single image or group, whose label nothing can support",
        sorted(joined.names[label] for label in lone_classes),
    )
    if accuracy is None:
        return notes

    sizes = _distinct_counts(joined.labels, joined.groups)  # Duplicates count once.
    largest = sizes.max() / sizes.sum()
    standard_error = np.sqrt(largest * (1 - largest) / sizes.sum())
    if accuracy <= largest + 2 * standard_error:
        notes.append(
            f"The trainings ({accuracy:.1%}) are not clearly better than always naming the largest "
            f"class ({largest:.1%}), so these scores say little. Use effort=quick."
        )
    elif np.median(sizes) < FEW_IMAGES:
        notes.append(
            f"The trainings start from scratch, and the median class has only "
            f"{np.median(sizes):.0f} images. Prefer effort=quick."
        )
    return notes


def of_orders(joined: Joined, parts: files.Arrays, runs: pd.DataFrame, steps: int) -> list[str]:
    """Warn of what weakens `order_effect`, given its split `parts` and the `steps` of one run.

    `parts` has the rows of `train` and `test`, and as `copies` the held-out rows that leak. `runs`
    has a line for each training, whose accuracy `acc1` is NaN if it diverged.
    """
    notes = _of_similar_labels(joined)
    diverged = runs["acc1"].isna().sum()
    if diverged:
        notes.append(
            f"{diverged} of {len(runs)} runs diverged, and their seeds are left out of the split "
            "of the variance. Lower order_effect.recipe.lr."
        )
    seeds = runs["seed"].nunique()
    if seeds < FEW_SEEDS:
        notes.append(f"With {seeds} seeds, the intervals are wide. Raise order_effect.seeds.")
    if steps < FEW_STEPS:
        notes.append(
            f"Each run takes only {steps} steps. Lower order_effect.recipe.batch_size, or raise "
            "its epochs, to come closer to a real training."
        )
    notes += naming(
        "The splits leak. Held-out images with a near copy, or an image of their group, among the "
        f"training images are left out ({len(parts['copies']):,})",
        sorted(joined.entry(row).path for row in parts["copies"]),
    )
    trained = {joined.names[label] for label in joined.labels[parts["train"]]}
    tested = {joined.names[label] for label in joined.labels[parts["test"]]}
    notes += naming(
        "Classes with no held-out image, which are trained on only", sorted(trained - tested)
    )
    notes += naming(
        "Classes with no training image, which are always wrong", sorted(tested - trained)
    )
    return notes
