"""Ask an order for its epochs, check its answers, and save and restore how far it has come.

Our trainer and the public samplers both reach their `Order` through this. The order may be a user's
class, so nothing that it returns is trusted. It may also *listen*: observe the training's steps,
and choose each epoch by them. Its state may hold NumPy's arrays, which `torch.load` refuses under
`weights_only`, so those are saved as tensors.
"""

from typing import Any

import numpy as np
import torch

from learnorder.errors import UserError
from learnorder.orders.protocol import Draw, Order

ARRAY = "numpy.ndarray"  # Marks a saved tensor that was a NumPy array.


class Epochs:
    """Remembers the latest epoch, since an order that listens would not give it a second time."""

    def __init__(self, order: Order, count: int | None = None) -> None:
        """With `count`, the order's rows must lie below it."""
        self.order = order
        self.count = count
        self.number = 0
        self.latest = self._ask(0)

    def draw(self, epoch: int) -> Draw:
        """Return an epoch's rows, and their weights in the loss if the order gives any."""
        if epoch != self.number:
            self.latest = self._ask(epoch)
            self.number = epoch
        return self.latest

    def _ask(self, epoch: int) -> Draw:
        answer = self.order.order(epoch)
        rows, weights = answer if isinstance(answer, tuple) else (answer, None)
        rows = np.asarray(rows)
        name = type(self.order).__name__
        if rows.ndim != 1 or not rows.size or rows.dtype.kind not in "iu":
            raise UserError(f"{name}.order must return a flat array of row numbers.")
        if self.count is not None and not 0 <= rows.min() <= rows.max() < self.count:
            raise UserError(f"{name}.order must return rows from 0 to {self.count - 1:,}.")
        if weights is not None:
            weights = np.array(weights, np.float32)
            if weights.shape != rows.shape or not np.isfinite(weights).all():
                raise UserError(f"{name}.order must return one finite weight for each row.")
        return Draw(rows.astype(np.int64), weights)

    def state_dict(self) -> dict[str, Any]:
        """Return a state that `torch.load` opens safely. It shares the order's own arrays."""
        state = {
            "number": self.number,
            "rows": self.latest.rows,
            "weights": self.latest.weights,
            "order": self.order.state_dict(),
        }
        return _without_numpy(state)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        state = _with_numpy(state)
        self.number = state["number"]
        self.latest = Draw(state["rows"], state["weights"])
        self.order.load_state_dict(state["order"])


def _without_numpy(value: Any) -> Any:
    """Replace NumPy's arrays and numbers at any depth. A tuple becomes a list."""
    if isinstance(value, np.ndarray):
        return {ARRAY: torch.from_numpy(np.require(value, requirements=["C", "W"]))}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {key: _without_numpy(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_numpy(item) for item in value]
    return value


def _with_numpy(value: Any) -> Any:
    """Undo `_without_numpy`, on a copy."""
    if isinstance(value, dict) and ARRAY in value:
        return value[ARRAY].cpu().numpy().copy()
    if isinstance(value, dict):
        return {key: _with_numpy(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_numpy(item) for item in value]
    if isinstance(value, torch.Tensor):
        return value.clone()
    return value
