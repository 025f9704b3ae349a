"""Sums for each row over one epoch, for the orders that follow the training.

They stay on the training's device, so that no step has to wait for it. The planning imports the
orders and must not import torch, so this module uses only the methods of the tensors that it gets.

An order calls `add` after each step, with quantities such as each example's loss, and `take` before
the next epoch. A *visit* is one appearance of a row in a batch.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from learnorder.orders.protocol import TrainingStep

if TYPE_CHECKING:
    from torch import Tensor


class Means(NamedTuple):
    rows: np.ndarray  # The rows that were visited at least once.
    values: np.ndarray  # (quantities, rows): the mean over each row's visits.


class Tally:
    """Adds up some quantities of each visit, by row."""

    def __init__(self, count: int) -> None:
        self.count = count
        # (rows, 1 + quantities). The first column counts the visits. None before the first step.
        self.sums: Tensor | None = None

    def add(self, step: TrainingStep, *quantities: "Tensor") -> None:
        """Note a value of each quantity for each row of the step.

        A visit is left out if its label is negative, which means ignored, or a value is not finite.
        """
        visits = step.logits.new_ones(len(step.rows), 1 + len(quantities))
        for column, values in enumerate(quantities, start=1):
            visits[:, column] = values
        is_valid = visits.isfinite().all(1) & (step.targets >= 0)

        if self.sums is None:
            self.sums = visits.new_zeros(self.count, visits.shape[1])
        self.sums = self.sums.to(visits.device)  # Sums from a checkpoint lie on the CPU.
        self.sums.index_add_(0, step.rows, visits.where(is_valid[:, None], 0))

    def take(self) -> Means | None:
        """Return the means since the last call, or None if no visit was noted, and start again."""
        if self.sums is None:
            return None
        sums = self.sums.cpu().numpy().astype(np.float64)
        self.sums = None
        rows = np.flatnonzero(sums[:, 0])
        if not len(rows):
            return None
        visits = sums[rows, :1]
        return Means(rows, (sums[rows, 1:] / visits).T)
