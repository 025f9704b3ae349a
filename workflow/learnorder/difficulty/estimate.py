"""C-scores by the definition of Jiang et al. (2021), from models trained on random subsets.

A *ratio* is the share of the rows that a model trains on. Several models are trained at each ratio,
and an example is scored only by those that left it out. `main` gives the "true" C-scores of a data
set that has no published ones, as the array `targets`, which a network can then train on.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.difficulty import held_out


def estimate(by_ratio: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return each example's held-out accuracy, averaged over the ratios, and its standard error.

    Each array is (models, examples): 1 if right, 0 if wrong, and NaN where the model trained on
    the example. Ratios weigh equally, however often each one held the example out.
    """
    means = []
    variances = []
    for correct in by_ratio:
        times_held_out = np.isfinite(correct).sum(0)
        means.append(np.nanmean(correct, axis=0))
        variances.append(np.nanvar(correct, axis=0, ddof=1) / times_held_out)
    standard_error = np.sqrt(np.sum(variances, axis=0)) / len(by_ratio)
    return np.mean(means, axis=0), standard_error


def _recorded_ratio(run: Path) -> float:
    settings = files.load_record(run)["settings"]
    return settings["subset"]["ratio"]


def main(runs: list[Path], data: Path, output: Path, ratios: list[float] | None = None) -> None:
    """Store the scores that these runs give, each of which trained on a subset of the rows.

    `ratios` has each run's share of the rows. Runs that drew their own subsets record theirs.
    """
    count = len(files.load(data, "labels"))
    ratios = ratios or [_recorded_ratio(run) for run in runs]
    runs_by_ratio = defaultdict(list)
    for run, ratio in zip(runs, ratios, strict=True):
        runs_by_ratio[ratio].append(run)
    correct = [held_out.correct(same, count, "estimator") for same in runs_by_ratio.values()]
    scores, stderr = estimate(correct)
    files.save(output, {"targets": scores, "stderr": stderr})
