"""Prune each class to a share of its training images, scored with their curated labels.

This serves `curate` with `keep=`, and the pruned variants of `evaluate`. Images with a doubted
label go first. Of the others, those stay that together represent their class best.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.difficulty.herding import priority
from learnorder.features.groups import groups_of
from learnorder.orders.pruning import kept
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.settings.machine import Machine
from learnorder.training import hardware


def rows_that_stay(
    outcome: Outcome, features: Path, rows: np.ndarray, shares: Sequence[float], machine: Machine
) -> list[np.ndarray]:
    """For each share, return the `rows` that stay. Labels that the user checked are trusted."""
    vectors = files.load(features, "features")
    labels = outcome.label_numbers()
    groups = groups_of(outcome.curation.data, outcome.curation.copies)
    with hardware.claimed(machine) as device:
        scores = priority(rows, vectors, labels, device, groups, list(outcome.decided))
    found = []
    for share in shares:
        # The rule "hardest" removes the lowest scores of each class, here the lowest priorities.
        places = kept("hardest", scores, labels[rows], 1 - share, stream(0, "keep"))
        found.append(np.sort(rows[places]))
    return found


def main(curation: Curation, features: Path, keep: float, output: Path, machine: Machine) -> None:
    """Store the training rows that are pruned if the share `keep` stays."""
    outcome = Outcome(curation)
    rows = outcome.remaining(outcome.training_rows())
    (staying,) = rows_that_stay(outcome, features, rows, [keep], machine)
    files.save(output, {"pruned": np.setdiff1d(rows, staying)})
