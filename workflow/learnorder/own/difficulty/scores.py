"""One score for each image, at the chosen effort. A high score is easy."""

from pathlib import Path
from typing import Literal

import numpy as np

from learnorder.core import files
from learnorder.difficulty import held_out
from learnorder.difficulty.estimate import estimate
from learnorder.difficulty.predictors import blend


def main(
    effort: Literal["quick", "standard", "full"],
    support: Path,
    runs: list[list[Path]],
    output: Path,
    dynamics: Path | None = None,
) -> None:
    """`runs` has a list for each ratio. The run `dynamics`, on all rows, takes their place."""
    found = files.load_all(support)
    score = found["support"]
    stderr = np.full(len(score), np.nan)
    correct = [held_out.correct(same, len(score), "difficulty") for same in runs]
    if dynamics:
        recorded = held_out.dynamics(dynamics, "difficulty")
        score, correct = blend.joined(recorded["confidence"], score), [recorded["correctness"]]
    elif effort == "standard":
        margins = held_out.matrix(runs[0], "margin", len(score), "difficulty")
        score = blend.joined(np.nanmean(margins, axis=0), score)
    elif effort == "full":
        score, stderr = estimate(correct)
    accuracy = np.mean([np.nanmean(same) for same in correct]) if correct else None
    files.save(output, found | {"score": score, "stderr": stderr}, {"accuracy": accuracy})
