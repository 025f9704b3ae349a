"""Score a split's training rows as `curate keep=` does."""

import time
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.settings.machine import Machine


def main(features: Path, split: Path, targets: Path, output: Path, machine: Machine) -> None:
    from learnorder.difficulty.herding import priority  # Of a study, only its work needs torch.
    from learnorder.training import hardware

    started, labels = time.monotonic(), files.load(targets, "targets")
    rows, vectors = files.load(split, "train"), files.load(features, "features")
    with hardware.claimed(machine) as device:
        score = priority(rows, vectors, labels, device, np.arange(len(labels)))
    files.save(output, {"score": score}, {"seconds": time.monotonic() - started})
