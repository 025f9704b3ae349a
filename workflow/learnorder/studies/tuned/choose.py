"""Store the rate with the best mean validation accuracy."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.studies.orders.choose import accuracy

DIGITS = 6  # Fewer than a table keeps, so that it sees the same ties.


def main(lrs: list[float], trials: list[list[Path]], output: Path) -> None:
    """`trials` holds each rate's runs. Of equal rates, the first wins."""
    best = np.argmax([np.mean(list(map(accuracy, runs))).round(DIGITS) for runs in trials])
    files.save(output, {"lr": np.array(lrs[best])})
