"""Give each image one score, at the chosen effort. A high score is easy.

At `quick` it is the label's *support*: how strongly the other images' features vote for the label.
At `standard` it blends the support with the confidence of one training, and at `full` it is the
C-score from many trainings. *Ease* is a score from the trainings alone, without the support.

If the input has val or test images, these are *held out*: no network trains on them, and each run
stores its results for them under `final/given/`. Its `final/held_out/` is something else: the
training images that this one run left out. A `rank` of 1 there means a correct prediction.

`votes` are the arrays of the support's file, for all rows. With held-out images, `votes["support"]`
judges the training images among themselves, while `votes["pooled"]` puts all rows on one scale.
"""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from learnorder.core import files
from learnorder.difficulty import held_out
from learnorder.difficulty.estimate import estimate
from learnorder.difficulty.predictors.dynamics_blend import joined as blended


class Part(NamedTuple):
    """The training images, or the held-out ones, as `difficulty.parts` stores them."""

    rows: np.ndarray  # In the whole data set.
    groups: np.ndarray  # Numbered alike in both parts. A group with no training image has -1.
    is_known: np.ndarray  # Whether the image's class has training images.

    @classmethod
    def load(cls, path: Path) -> "Part":
        return cls(files.load(path, "rows"), files.load(path, "groups"), files.load(path, "known"))


class Parts(NamedTuple):
    train: Part
    held_out: Part


class Scores(NamedTuple):
    score: np.ndarray
    stderr: np.ndarray
    accuracy: float | None  # The trainings' mean accuracy, or None if there are none.


def main(
    effort: Literal["quick", "standard", "full"],
    support: Path,
    runs: list[list[Path]],
    output: Path,
    dynamics: Path | None = None,
    parts: list[Path] | None = None,
) -> None:
    """Store the scores.

    `standard` needs the one run `dynamics`, and `full` needs a list of `runs` for each ratio. With
    `parts`, the runs were trained on the first part, and have predicted the second.
    """
    votes = files.load_all(support)
    loaded_parts = None
    if parts:
        train, held = parts
        loaded_parts = Parts(Part.load(train), Part.load(held))

    if effort == "quick":
        scores = Scores(votes["support"], _undefined(votes), accuracy=None)
    elif effort == "standard":
        assert dynamics
        scores = _standard_scores(votes, dynamics, loaded_parts)
    else:
        scores = _c_scores(votes, runs, loaded_parts)
    arrays = votes | {"score": scores.score, "stderr": scores.stderr}
    files.save(output, arrays, {"accuracy": scores.accuracy})


def _undefined(votes: files.Arrays) -> np.ndarray:
    return np.full(len(votes["support"]), np.nan)


def _training_rows(votes: files.Arrays, parts: Parts | None) -> np.ndarray:
    return parts.train.rows if parts else np.arange(len(votes["support"]))


def _standard_scores(votes: files.Arrays, run: Path, parts: Parts | None) -> Scores:
    rows = _training_rows(votes, parts)
    recorded = held_out.dynamics(run, "difficulty")
    score = votes["support"].copy()
    score[rows] = blended(recorded["confidence"], score[rows])

    if parts:
        held = parts.held_out
        ease = _ease_by_support(votes, rows, recorded["confidence"])
        # Among held-out images of trained classes, reassign the same ease values in the order of
        # the network's margins.
        known = held.rows[held.is_known]
        margins = files.load(run, "final/given/margin")[held.is_known]
        by_margin = known[margins.argsort(stable=True)]
        ease[by_margin] = np.sort(ease[known])
        score[held.rows] = blended(ease, votes["pooled"])[held.rows]
    return Scores(score, _undefined(votes), float(np.nanmean(recorded["correctness"])))


def _c_scores(votes: files.Arrays, runs: list[list[Path]], parts: Parts | None) -> Scores:
    rows = _training_rows(votes, parts)
    correct = [held_out.correct(of_ratio, len(rows), "difficulty") for of_ratio in runs]
    score = votes["support"].copy()
    stderr = _undefined(votes)
    training_ease, stderr[rows] = estimate(correct)
    score[rows] = training_ease

    if parts:
        held = parts.held_out
        # An image whose class has no training images keeps this estimate from its support.
        score[held.rows] = _ease_by_support(votes, rows, training_ease)[held.rows]
        known = held.rows[held.is_known]
        correct_when_held = [_correct_on_held_out(of_ratio, parts) for of_ratio in runs]
        score[known], stderr[known] = estimate(correct_when_held)
    accuracy = float(np.mean([np.nanmean(of_ratio) for of_ratio in correct]))
    return Scores(score, stderr, accuracy)


def _ease_by_support(
    votes: files.Arrays, training_rows: np.ndarray, training_ease: np.ndarray
) -> np.ndarray:
    """Return every row's ease, estimating that of held-out images by quantile matching.

    If an image's support equals the k-th lowest in training, it gets the k-th lowest ease.
    """
    support = votes["pooled"]
    ease = np.interp(support, np.sort(support[training_rows]), np.sort(training_ease))
    ease[training_rows] = training_ease
    return ease


def _correct_on_held_out(runs: list[Path], parts: Parts) -> np.ndarray:
    """Return 1 or 0 for each run and held-out image of a known class.

    It is NaN where the run was trained on a member of the image's group.
    """
    found = []
    for run in runs:
        correct = (files.load(run, "final/given/rank") == 1).astype(float)
        left_out = files.load(run, "final/held_out/rows")
        seen_groups = np.delete(parts.train.groups, left_out)
        correct[np.isin(parts.held_out.groups, seen_groups)] = np.nan
        found.append(correct)
    return np.array(found)[:, parts.held_out.is_known]
