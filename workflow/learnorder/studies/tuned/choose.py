"""Store the rate with the best mean validation accuracy."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.studies.orders.choose import accuracy


def main(lrs: list[float], trials: list[list[Path]], output: Path) -> None:
    """`trials` holds each rate's runs. Of equal rates, the first wins."""
    best = np.argmax([sum(map(accuracy, runs)) for runs in trials])
    files.save(output, {"lr": np.array(lrs[best])})
