"""Score a split's training rows as `curate keep=` does."""

import time
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.difficulty.herding import priority
from learnorder.settings.machine import Machine
from learnorder.training import hardware


def main(features: Path, split: Path, targets: Path, output: Path, machine: Machine) -> None:
    started, labels = time.monotonic(), files.load(targets, "targets")
    rows, vectors = files.load(split, "train"), files.load(features, "features")
    with hardware.claimed(machine) as device:
        score = priority(rows, vectors, labels, device, np.arange(len(labels)))
    files.save(output, {"score": score}, {"seconds": time.monotonic() - started})
