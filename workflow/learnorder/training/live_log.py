"""A run's loss, learning rate, speed and evaluations, written for TensorBoard while it trains.

The points so far are part of the checkpoint. A resumed run writes its log anew from them, so that
whatever was logged after the checkpoint does not come twice.

`run.py` makes the log a `Listener`, so the loop calls `observe` after each step. `run.py` itself
calls `evaluated`, each time that it has predicted the test sets.
"""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from learnorder.core import files
from learnorder.orders.protocol import Listener, TrainingStep
from learnorder.settings.machine import Machine
from learnorder.training.examples import Selection

FOLDER = files.RESULTS / "tensorboard"
# Each point makes the loop wait for the device, so there are few, and each is a mean over steps.
MOST_POINTS = 200
FEWEST_STEPS_A_POINT = 20
FLUSH_SECONDS = 10


class Point(NamedTuple):
    tag: str
    value: float
    step: int
    time: float


class LiveLog(Listener):
    """Logs a run's steps to `folder`. It can log only inside a `with log.writing(...)` block.

    A test set is logged under its entry in `test_names`, or else under its key.
    """

    def __init__(self, folder: Path, test_names: Mapping[str, str]) -> None:
        self.folder = folder
        self.test_names = test_names
        self.points: list[Point] = []
        self.losses: list[Tensor] = []  # The loss of each step since the last point.

    @classmethod
    def of(cls, run_file: Path, machine: Machine, test_names: Mapping[str, str]) -> Self | None:
        """Return the log of a stored run, or None if none is to be written."""
        runs = files.RESULTS / "runs"
        if not machine.tensorboard or not find_spec("tensorboard"):
            return None
        if not run_file.is_relative_to(runs):  # A benchmark's run, say, is stored elsewhere.
            return None
        return cls(FOLDER / run_file.parent.relative_to(runs), test_names)

    @contextmanager
    def writing(self, step: int, total_steps: int) -> Iterator[None]:
        """Open the log of a run that has finished `step` steps, and rewrite its earlier points."""
        from torch.utils.tensorboard import SummaryWriter

        self.step = step
        self.total_steps = total_steps
        self.interval = max(total_steps // MOST_POINTS, FEWEST_STEPS_A_POINT)
        self.images = 0
        self.since = time.monotonic()
        shutil.rmtree(self.folder, ignore_errors=True)
        # With `purge_step`, a TensorBoard that is running drops the points of the deleted files.
        with SummaryWriter(str(self.folder), purge_step=0, flush_secs=FLUSH_SECONDS) as writer:
            self.writer = writer
            for point in self.points:
                writer.add_scalar(*point)
            yield

    def observe(self, step: TrainingStep) -> None:
        assert step.loss is not None and step.rate is not None
        self.step += 1
        self.images += len(step.rows)
        self.losses.append(step.loss.reshape(()))
        is_due = self.step % self.interval == 0 or self.step >= self.total_steps
        if not is_due:
            return
        self._add("train/loss", self._stacked_losses().mean().item())
        self._add("train/rate", step.rate)
        now = time.monotonic()
        self._add("train/images_per_second", self.images / (now - self.since))
        self.losses = []
        self.images = 0
        self.since = now

    def evaluated(self, group: str, arrays: files.Arrays, tests: Mapping[str, Selection]) -> None:
        """Log each test set's accuracy, or Spearman's correlation if it has true scores.

        Args:
            group: The start of the tags: "curves" during the training, and "final" after it.
            arrays: The predictions, as "<test set's key>/<column>". Only a classifier has the
                column `rank`, which is 1 where the label is its first choice.
            tests: The test sets, by their keys.
        """
        for key, test in tests.items():
            name = self.test_names.get(key, key)
            if f"{key}/rank" in arrays:
                accuracy = float(np.mean(arrays[f"{key}/rank"] == 1))
                self._add(f"{group}/{name}/accuracy", accuracy)
            elif test.spec.targets:
                from learnorder.stats.ranking import spearman  # SciPy is slow to import.

                # A binned objective stores `expected`, the expected bin, instead of `score`.
                column = "score" if f"{key}/score" in arrays else "expected"
                true = test.targets[arrays[f"{key}/rows"]]
                self._add(f"{group}/{name}/spearman", spearman(arrays[f"{key}/{column}"], true))

    def _add(self, tag: str, value: float) -> None:
        point = Point(tag, float(value), self.step, time.time())
        self.points.append(point)
        self.writer.add_scalar(*point)

    def _stacked_losses(self) -> Tensor:
        if not self.losses:
            return torch.empty(0)
        device = self.losses[-1].device  # Losses from a checkpoint lie on the CPU.
        return torch.stack([loss.to(device) for loss in self.losses])

    def state_dict(self) -> dict[str, Any]:
        return {"points": [tuple(point) for point in self.points], "losses": self._stacked_losses()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.points = [Point(*point) for point in state["points"]]
        self.losses = list(state["losses"])
