"""Keep a share of each class's training images. Only those images, as curated, are scored."""

from collections.abc import Collection, Sequence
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


def label_numbers(outcome: Outcome) -> np.ndarray:
    """Of each row, as curated. New classes follow the first input's."""
    labels = list(map(outcome.label, range(len(outcome.entries))))
    numbers = {name: n for n, name in enumerate(dict.fromkeys([*outcome.joined.names, *labels]))}
    return np.array([numbers[label] for label in labels])


def remaining(outcome: Outcome, rows: Collection[int]) -> np.ndarray:
    return np.array(sorted(outcome.undropped.intersection(rows) - outcome.leaked.keys()), int)


def pruned(
    outcome: Outcome, features: Path, rows: np.ndarray, shares: Sequence[float], machine: Machine
) -> list[np.ndarray]:
    """Those of `rows` that stay, at each share. A label that the user has checked stands."""
    vectors, labels = files.load(features, "features"), label_numbers(outcome)
    groups = groups_of(outcome.curation.data, outcome.curation.copies)
    with hardware.claimed(machine) as device:
        scores = priority(rows, vectors, labels, device, groups, list(outcome.decided))
    found = (
        kept("hardest", scores, labels[rows], 1 - share, stream(0, "keep")) for share in shares
    )
    return [np.sort(rows[each]) for each in found]


def main(curation: Curation, features: Path, keep: float, output: Path, machine: Machine) -> None:
    outcome = Outcome(curation)
    rows = remaining(outcome, outcome.training_rows())
    (staying,) = pruned(outcome, features, rows, [keep], machine)
    files.save(output, {"pruned": np.setdiff1d(rows, staying)})
