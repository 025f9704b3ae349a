"""GraB (Lu, Guo and De Sa, 2022): each epoch's gradients decide the order of the next.

Each example's gradient, less the last epoch's mean, gets the sign that keeps a running sum short.
The next epoch takes the positive examples in order, then the negative ones backwards. Only the
gradient of the last layer is used: for one example it is an outer product, so it is never formed.

It is an `Order` that listens: the loop calls `order` before each epoch, and `observe` after each
step. A step's `head_inputs` are the features that went into the last layer.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.orders.protocol import Order, TrainingStep

# `Grab.sums` stacks three gradients: the signed sum, the last epoch's mean, and this epoch's total.
RUNNING, MEAN, TOTAL = range(3)


class Grab(Order):
    """The order of GraB. Its first epoch takes `first_order`."""

    needs_head_inputs = True

    def __init__(self, first_order: np.ndarray) -> None:
        self.rows = first_order
        self.signs: list[float] = []  # +1 or -1 for each row that this epoch has seen so far.
        self.sums: Tensor | None = None  # Allocated at the first step, which gives the shape.

    def order(self, epoch: int) -> np.ndarray:
        return self.rows

    def observe(self, step: TrainingStep) -> None:
        assert step.head_inputs is not None
        classes = step.logits.shape[1]
        # The gradient of each example's cross-entropy with respect to its logits.
        errors = step.logits.softmax(1) - nn.functional.one_hot(step.targets, classes)
        features = nn.functional.pad(step.head_inputs, (0, 1), value=1)  # The 1 is for the bias.
        if self.sums is None:
            self.sums = torch.zeros(3, classes, features.shape[1])
        self.sums = self.sums.to(errors.device)

        self._balance(self.sums, errors, features)
        if len(self.signs) == len(self.rows):
            self._end_epoch(self.sums)

    def _balance(self, sums: Tensor, errors: Tensor, features: Tensor) -> None:
        """Give each example its sign. Its gradient is the outer product of error and features."""
        running, mean, total = sums
        # The inner products of each gradient with the running sum, and with the mean.
        running_and_mean = sums[:TOTAL]
        with_running, with_mean = ((errors @ running_and_mean) * features).sum(2)
        # The inner products of the centred gradients: with each other, and with the running sum.
        products = (errors @ errors.T) * (features @ features.T)
        products += mean.square().sum() - with_mean - with_mean[:, None]
        alignment = (with_running - (running * mean).sum()).cpu().numpy()

        # Each sign points its gradient against the running sum, which that gradient then joins.
        for example, with_others in enumerate(products.cpu().numpy()):
            sign = 1.0 if alignment[example] < 0 else -1.0
            self.signs.append(sign)
            alignment += sign * with_others

        signs = errors.new_tensor(self.signs[-len(errors) :])
        running += (errors.T * signs) @ features - signs.sum() * mean
        total += errors.T @ features

    def _end_epoch(self, sums: Tensor) -> None:
        is_positive = np.array(self.signs) > 0
        self.rows = np.concatenate([self.rows[is_positive], self.rows[~is_positive][::-1]])
        self.signs = []
        sums[MEAN] = sums[TOTAL] / len(self.rows)
        sums[RUNNING] = 0
        sums[TOTAL] = 0

    def state_dict(self) -> dict[str, Any]:
        return {"order": torch.from_numpy(self.rows), "sums": self.sums, "signs": self.signs}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.rows = state["order"].numpy()
        self.sums = state["sums"]
        self.signs = list(state["signs"])
