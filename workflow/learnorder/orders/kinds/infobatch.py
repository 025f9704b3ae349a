"""InfoBatch (Qin et al., ICLR 2024, arXiv 2303.04947), written from the paper.

Each pass over the data leaves out, at random, half of the rows whose last loss was below the mean.
The other half count twice in the loss, so the expected gradient stays as it was. The last eighth of
the training sees all rows.

The paper saves time by shorter epochs. Here every epoch keeps its length, so that the number of
steps equals that of any other order: a pass that ends early is followed by the start of another.

The loop calls `observe` after each step, and `order` before each epoch. In between, the `Tally`
keeps each row's mean loss.
"""

from typing import Any

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders.pool import Pool
from learnorder.orders.protocol import Draw, Order, TrainingStep
from learnorder.orders.tally import Tally

PRUNED = 0.5  # The paper's r: the chance that a row with a small loss is left out of a pass.
ANNEALING = 0.875  # The paper's delta: after this share of the epochs, nothing is left out.


class InfoBatch(Order):
    def __init__(self, pool: Pool, seed: int, epochs: int) -> None:
        self.seed = seed
        self.epochs = epochs
        self.losses = np.ones(len(pool.labels))  # All equal, so the first epoch prunes nothing.
        self.tally = Tally(len(pool.labels))

    def observe(self, step: TrainingStep) -> None:
        labels = step.targets.clamp(min=0)[:, None]  # The tally ignores negative labels.
        self.tally.add(step, -step.logits.log_softmax(1).gather(1, labels)[:, 0])

    def order(self, epoch: int) -> Draw:
        if latest := self.tally.take():
            self.losses[latest.rows] = latest.values[0]
        count = len(self.losses)
        is_learnt = self.losses < self.losses.mean()
        if epoch + 0.5 >= ANNEALING * self.epochs:  # Half of this epoch or more lies beyond it.
            is_learnt[:] = False

        rng = stream(self.seed, "infobatch", epoch)
        rows = np.empty(0, np.int64)
        while len(rows) < count:
            is_pruned = is_learnt & (rng.random(count) < PRUNED)
            rows = np.append(rows, rng.permutation(np.flatnonzero(~is_pruned)))
        rows = rows[:count]
        return Draw(rows, np.where(is_learnt[rows], 1 / (1 - PRUNED), 1))

    def state_dict(self) -> dict[str, Any]:
        return {"losses": self.losses, "sums": self.tally.sums}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.losses = state["losses"]
        self.tally.sums = state["sums"]


arrange = InfoBatch  # The name by which every shipped kind of order is loaded.
