"""Choose an arm's learning rate: the one with the best mean validation accuracy.

A *trial* is a run of the arm at one rate and seed. Its only test set, named "test", holds the
validation rows. The arm's final runs read the rate that is stored here when they start.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files

# Mean accuracies are rounded to fewer digits than metrics.csv keeps, so that `table._best_rate`,
# which repeats this choice from that file, sees the same ties.
DIGITS = 6


def accuracy(run: Path) -> float:
    """Return a trial's accuracy on its validation rows. A diverged run counts as 0."""
    if files.load_record(run)["diverged"]:
        return 0.0
    ranks_of_labels = files.load(run, "final/test/rank")
    return float(np.mean(ranks_of_labels == 1))


def main(lrs: list[float], trials: list[list[Path]], output: Path) -> None:
    """Store the best of `lrs`. `trials` holds each rate's runs. In a tie, the first rate wins."""
    means = []
    for runs in trials:
        mean = np.mean([accuracy(run) for run in runs])
        means.append(mean.round(DIGITS))
    files.save(output, {"lr": np.array(lrs[np.argmax(means)])})
