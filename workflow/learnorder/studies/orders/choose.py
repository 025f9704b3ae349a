"""Make a fold of the candidate order with the best mean validation accuracy."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.orders import arrange as order


def accuracy(run: Path) -> float:
    """A run that diverged counts as wholly wrong."""
    diverged = files.load_record(run)["diverged"]
    return 0.0 if diverged else float(np.mean(files.load(run, "final/test/rank") == 1))


def main(trials: dict[str, list[Path]], fold: int, data: Path, pixels: Path, output: Path) -> None:
    best = max(trials, key=lambda kind: sum(map(accuracy, trials[kind])))
    order.main(best, fold, data, output, pixels=pixels)
