"""What a reader must know before trusting a result. The console and the pages both say it."""

from collections import defaultdict

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.features.groups import join
from learnorder.own.ingest.rows import Joined
from learnorder.reporting.text import naming, printable

FEW_STEPS, FEW_SEEDS, FEW_IMAGES = 50, 4, 100


def log_all(notes: list[str]) -> None:
    for note in notes:
        log.warning("Warning: %s", printable(note))


def of_labels(joined: Joined) -> list[str]:
    alike = defaultdict(list)
    for name in sorted(joined.names):
        alike[name.strip().casefold()].append(name)
    return [
        f"The labels '{same[0]}' and '{same[1]}' differ only in letter case or spaces, and "
        "count as two classes."
        for same in alike.values()
        if len(same) > 1
    ][:10]


def of_copies(joined: Joined, copies: files.Arrays) -> list[str]:
    """Copies whose labels contradict each other, and images that show little."""
    flaws, sure = copies["flaws"], copies["pairs"][copies["kinds"] != "similar"]
    sets = join(len(flaws), sure)
    labels = np.bincount(np.unique(np.c_[sets, joined.labels], axis=0)[:, 0])
    named = {"Copies of one picture with different labels": (labels[sets] > 1) & (flaws != "blank")}
    named |= {f"{flaw.title()} images": flaws == flaw for flaw in ("blank", "dark", "blurred")}
    return [
        note
        for text, rows in named.items()
        for note in naming(text, sorted(joined.entry(int(n)).path for n in np.flatnonzero(rows)))
    ]


def of_difficulty(joined: Joined, groups: np.ndarray, accuracy: float | None) -> list[str]:
    """`accuracy` is that of the trainings, if there are any."""
    sizes = np.bincount(np.unique(np.c_[joined.labels, joined.groups], axis=0)[:, 0])
    apart = np.bincount(np.unique(np.c_[joined.labels, groups], axis=0)[:, 0])
    notes = of_labels(joined) + naming(
        "Classes with a single image or group, whose label nothing can support",
        sorted(joined.names[label] for label in np.flatnonzero(apart == 1)),
    )
    if accuracy is None:
        return notes
    largest = sizes.max() / sizes.sum()
    if accuracy <= largest + 2 * np.sqrt(largest * (1 - largest) / sizes.sum()):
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
    train, test = (joined.labels[parts[name]] for name in ("train", "test"))
    notes, seeds = of_labels(joined), runs["seed"].nunique()
    if diverged := runs["acc1"].isna().sum():
        notes.append(
            f"{diverged} of {len(runs)} runs diverged, and their seeds are left out of the split "
            "of the variance. Lower order_effect.recipe.lr."
        )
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
    for absent, text in (
        (np.setdiff1d(train, test), "Classes with no held-out image, which are trained on only"),
        (np.setdiff1d(test, train), "Classes with no training image, which are always wrong"),
    ):
        notes += naming(text, sorted(joined.names[label] for label in absent))
    return notes
