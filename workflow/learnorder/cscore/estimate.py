"""C-scores by the definition of Jiang et al. (2021), from models trained on random subsets."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from learnorder import files
from learnorder.errors import UserError


def estimate(by_ratio: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each example's held-out accuracy, averaged over ratios, and its standard error.

    Each array is (models, examples): 1 if right, 0 if wrong, and NaN where the model trained on
    the example. Ratios weigh equally, however often each one held the example out.
    """
    means = [np.nanmean(correct, axis=0) for correct in by_ratio]
    variances = [
        np.nanvar(correct, axis=0, ddof=1) / np.isfinite(correct).sum(0) for correct in by_ratio
    ]
    return np.mean(means, axis=0), np.sqrt(np.sum(variances, axis=0)) / len(by_ratio)


def main(runs: list[Path], data: Path, output: Path) -> None:
    count, by_ratio = len(files.load(data, "labels")), defaultdict(list)
    for run in runs:
        record, held_out = files.load_record(run), files.load_all(run, "final/held_out/")
        if record["diverged"]:
            raise UserError(f"{run.parent.name} diverged. Lower estimator.recipe.lr.")
        correct = np.full(count, np.nan, dtype=np.float32)
        correct[held_out["rows"]] = held_out["rank"] == 1
        by_ratio[record["settings"]["subset"]["ratio"]].append(correct)
    scores, stderr = estimate([np.array(rows, dtype=np.float64) for rows in by_ratio.values()])
    files.save(output, {"targets": scores, "stderr": stderr})
