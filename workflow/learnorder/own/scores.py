"""One score for each image, at the chosen effort. A high score is easy."""

from pathlib import Path
from typing import Literal

import numpy as np

from learnorder import files
from learnorder.cscore.estimate import estimate
from learnorder.errors import UserError
from learnorder.predictors.average import ranks

TRAINING_WEIGHT = 0.7
CLEAREST, SUNK_PER_WRONG = 0.1, 3


def wrong_share(support: np.ndarray) -> float:
    """Estimate the share of wrong labels from the images whose class is clearest."""
    clarity = abs(support - 0.5)
    return float(np.mean(support[clarity >= np.quantile(clarity, 1 - CLEAREST)] < 0.5))


def joined(margins: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Short trainings rank the images best, but features find wrong labels best.

    So the trainings count most, and the least supported labels sink to the bottom whatever the
    trainings say. The more labels seem to be wrong, the more of them sink.
    """
    blend = TRAINING_WEIGHT * ranks(margins) + (1 - TRAINING_WEIGHT) * ranks(support)
    sunk = ranks(support) + 0.5 < SUNK_PER_WRONG * wrong_share(support)
    return ranks(np.where(sunk, support - 2, blend)) + 0.5


def _held_out(runs: list[Path], key: str, count: int) -> np.ndarray:
    """(models, images), with NaN where the model trained on the image."""
    found = np.full((len(runs), count), np.nan)
    for values, run in zip(found, runs, strict=True):
        if files.load_record(run)["diverged"]:
            raise UserError(f"{run.parent.name} diverged. Lower difficulty.recipe.lr.")
        values[files.load(run, "final/held_out/rows")] = files.load(run, f"final/held_out/{key}")
    return found


def main(
    effort: Literal["quick", "standard", "full"], judged: Path, runs: list[list[Path]], output: Path
) -> None:
    """`runs` has a list for each ratio."""
    found = files.load_all(judged)
    score = found["support"]
    stderr = np.full(len(score), np.nan)
    places = (_held_out(same, "rank", len(score)) for same in runs)
    correct = [np.where(np.isnan(place), np.nan, place == 1) for place in places]
    if effort == "standard":
        score = joined(np.nanmean(_held_out(runs[0], "margin", len(score)), axis=0), score)
    elif effort == "full":
        score, stderr = estimate(correct)
    accuracy = np.mean([np.nanmean(same) for same in correct]) if correct else None
    files.save(output, found | {"score": score, "stderr": stderr}, {"accuracy": accuracy})
