"""Read the per-example results of finished runs.

A run that trained on a subset stores the `rows` that it left out. For each it has the label's
`rank` among the logits, from 1, and its `margin`: the label's logit less the largest other one.
Throughout, `count` is the number of rows in the whole data set, and `section` is the settings'
section that an error tells the user to change.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.errors import UserError


def check_finished(run: Path, section: str) -> None:
    """Refuse a run that diverged. `section` names the settings that hold its recipe."""
    if files.load_record(run)["diverged"]:
        raise UserError(f"{run.parent.name} diverged. Lower {section}.recipe.lr.")


def dynamics(run: Path, section: str) -> files.Arrays:
    """Return the scores that a run's `Recorder` gave its training examples, by name."""
    check_finished(run, section)
    return files.load_all(run, "dynamics/")


def matrix(runs: Sequence[Path], key: str, count: int, section: str) -> np.ndarray:
    """Return one stored value, such as the margin, for each run and each held-out example.

    The shape is (runs, examples), with NaN where the run trained on the example.
    """
    found = np.full((len(runs), count), np.nan)
    for values, run in zip(found, runs, strict=True):
        check_finished(run, section)
        rows = files.load(run, "final/held_out/rows")
        values[rows] = files.load(run, f"final/held_out/{key}")
    return found


def correct(runs: Sequence[Path], count: int, section: str) -> np.ndarray:
    """Return a `matrix` with 1 where the model was right and 0 where it was wrong."""
    ranks = matrix(runs, "rank", count, section)
    return np.where(np.isnan(ranks), np.nan, ranks == 1)
