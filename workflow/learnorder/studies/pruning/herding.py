"""Score a split's training rows by herding, as `curate keep=` does. Low scores are pruned first.

Herding picks images one by one, so that the mean features of the picks stay close to those of their
class. An early pick gets a high score, and an image whose label looks wrong gets one below 0.
"""

import time
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.settings.machine import Machine


def main(features: Path, split: Path, targets: Path, output: Path, machine: Machine) -> None:
    """Store a score for each training row. `features` and the labels, `targets`, cover all rows."""
    # These import torch, which merely importing a module of `studies` must not do.
    from learnorder.difficulty.herding import priority
    from learnorder.training import hardware

    started = time.monotonic()
    rows = files.load(split, "train")
    labels = files.load(targets, "targets")
    vectors = files.load(features, "features")
    groups = np.arange(len(labels))  # No copies are known, so each row is a group of its own.
    with hardware.claimed(machine) as device:
        score = priority(rows, vectors, labels, device, groups)
    files.save(output, {"score": score}, {"seconds": time.monotonic() - started})
