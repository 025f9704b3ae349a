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
    curation: Curation,
    features: Path,
    rows: np.ndarray,
    labels: np.ndarray,
    shares: Sequence[float],
    machine: Machine,
) -> list[np.ndarray]:
    """Those of `rows` that stay, at each share."""
    vectors, groups = files.load(features, "features"), groups_of(curation.data, curation.copies)
    with hardware.claimed(machine) as device:
        scores = priority(rows, vectors, labels, device, groups)
    found = (
        kept("hardest", scores, labels[rows], 1 - share, stream(0, "keep")) for share in shares
    )
    return [np.sort(rows[each]) for each in found]


def main(curation: Curation, features: Path, keep: float, output: Path, machine: Machine) -> None:
    outcome = Outcome(curation)
    rows = remaining(outcome, outcome.training_rows())
    (staying,) = pruned(curation, features, rows, label_numbers(outcome), [keep], machine)
    files.save(output, {"pruned": np.setdiff1d(rows, staying)})
