"""Scores for each example, from the logits that training computes anyway."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, distributed

from learnorder.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

STATE_FORMAT = 1
# The columns of the totals. `last` is 1 if the latest visit was predicted rightly.
TOTALS = ("seen", "probability", "square", "margin", "error", "right", "forgotten", "last")
# Two rows after the examples' own count the visits that cannot be used.
NOT_FINITE, OUT_OF_RANGE = 0, 1
# One process adds its visits up once an epoch, or after this many batches if that comes sooner.
PENDING_BATCHES = 256


class Recorder:
    """Follows `count` examples through training. Each row given to `update` is one visit.

    confidence, variability: the mean and standard deviation of the label's probability
    aum: the mean of the label's logit less the largest other logit
    el2n: the mean Euclidean distance from the probabilities to the one-hot label
    forgetting: how often a right prediction was followed by a wrong one
    seen: the number of visits
    correctness: the share of right predictions; 0 marks an example that was never learnt
    """

    def __init__(self, count: int) -> None:
        if not isinstance(count, int | np.integer) or count < 1:
            raise UserError(f"`count` must be the number of examples, not {count!r}.")
        self.count = int(count)
        self._totals = torch.zeros(self.count + 2, len(TOTALS), dtype=torch.float64)
        self._pending: list[tuple[Tensor, Tensor]] = []

    def update(self, index: Tensor | ArrayLike, logits: Tensor, labels: Tensor | ArrayLike) -> None:
        """Record a batch: row numbers (B,), logits (B, classes) and class numbers (B,).

        Nothing is read back from the device.
        """
        index, labels = _numbers(index, "index"), _numbers(labels, "labels")
        _check(index, logits, labels, self.count)
        if not len(index):
            return
        index, labels = _beside(logits, index).long(), _beside(logits, labels).long()
        usable = labels.clamp(0, logits.shape[1] - 1)
        rows = index.where(usable == labels, -1)
        self._pending.append((rows, _measure(logits.detach().float(), usable)))
        if _ranks() == 1 and len(self._pending) >= min(self.count / len(index), PENDING_BATCHES):
            self._settle()

    def end_epoch(self) -> None:
        """Join the ranks' visits. Every rank must call it; one process need not."""
        if _ranks() > 1:
            self._join()
        self._settle()
        self._refuse_out_of_range()

    def arrays(self) -> dict[str, np.ndarray]:
        """The scores by name. An example that was never seen has NaN for all but the counts."""
        if _ranks() > 1 and self._pending:
            raise UserError("Call `end_epoch()` on every rank before you ask for the scores.")
        self._settle()
        self._refuse_out_of_range()
        totals = self._totals.cpu().numpy()
        if not totals.any():
            raise UserError("There are no scores: no batch has reached `update` in this process.")
        if lost := int(totals[self.count + NOT_FINITE, 0]):
            message = f"The scores leave out {lost} visits with non-finite logits (NaN or inf)."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        total = dict(zip(TOTALS, totals[: self.count].T, strict=True))
        visits = np.where(total["seen"] > 0, total["seen"], np.nan)
        confidence = total["probability"] / visits
        return {
            "confidence": confidence,
            "variability": np.sqrt(np.maximum(total["square"] / visits - confidence**2, 0)),
            "aum": total["margin"] / visits,
            "el2n": total["error"] / visits,
            "forgetting": total["forgotten"].astype(np.int64),
            "seen": total["seen"].astype(np.int64),
            "correctness": total["right"] / visits,
        }

    def scores(self) -> "pd.DataFrame":
        """The scores as a table, with one row for each example."""
        import pandas as pd

        return pd.DataFrame(self.arrays())

    def state_dict(self) -> dict[str, Any]:
        """After `end_epoch`, the same on every rank. Before it, each rank has its own."""
        if _ranks() == 1:
            self._settle()
        return {
            "format": STATE_FORMAT,
            "totals": self._totals.to("cpu", copy=True),
            "pending": [(rows.cpu(), values.cpu()) for rows, values in self._pending],
            "owner": _place() if self._pending else None,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if state["format"] > STATE_FORMAT:
            raise UserError("This recorder's state is from a newer learnorder. Upgrade.")
        if (count := len(state["totals"]) - 2) != self.count:
            raise UserError(f"The state is of {count} examples, and the recorder of {self.count}.")
        if state["pending"] and tuple(state["owner"]) != _place():
            rank, ranks = state["owner"]
            raise UserError(
                f"Rank {rank} of {ranks} saved this state within an epoch, so it lacks the other "
                "ranks' visits. Give each rank its own state, or save after `end_epoch()`."
            )
        self._totals = state["totals"].to("cpu", torch.float64, copy=True)
        self._pending = [(rows, values) for rows, values in state["pending"]]

    def _settle(self) -> None:
        """Add the pending visits to the totals. No shape here depends on a tensor's values."""
        if not self._pending:
            return
        rows, values = (torch.cat(part) for part in zip(*self._pending, strict=True))
        if rows.device.type == "mps":  # It has no float64.
            rows, values = rows.cpu(), values.cpu()
        totals = _beside(rows, self._totals)
        finite, known = values.isfinite().all(1), (rows >= 0) & (rows < self.count)
        rows = rows.where(finite, self.count + NOT_FINITE).where(known, self.count + OUT_OF_RANGE)
        rows, order = rows.sort(stable=True)
        values = values.index_select(0, order).nan_to_num(0, 0, 0)
        probability, margin, error, right = values.double().T
        again = torch.cat([rows.new_zeros(1, dtype=torch.bool), rows.diff() == 0])
        before = right.roll(1).where(again, totals.select(1, -1).index_select(0, rows))
        added = {
            "seen": torch.ones_like(right),
            "probability": probability,
            "square": probability.square(),
            "margin": margin,
            "error": error,
            "right": right,
            "forgotten": before * (1 - right),
            "last": right - before,  # These changes add up to the latest value.
        }
        self._totals = totals.index_add(0, rows, torch.stack([added[name] for name in TOTALS], 1))
        self._pending = []

    def _join(self) -> None:
        """Replace our pending visits by those of all ranks: at each step, one each in turn."""
        ours = [(rows.cpu().numpy(), values.cpu().numpy()) for rows, values in self._pending]
        everyones: list[Any] = [None] * _ranks()
        distributed.all_gather_object(everyones, ours)
        batches = [(step, *batch) for theirs in everyones for step, batch in enumerate(theirs)]
        if batches:
            steps, rows, values = zip(*batches, strict=True)
            positions = np.concatenate([np.arange(len(each)) for each in rows])
            order = np.lexsort((positions, np.repeat(steps, [len(each) for each in rows])))
            rows_in_order, values_in_order = (np.concatenate(v)[order] for v in (rows, values))
            self._pending = [(torch.from_numpy(rows_in_order), torch.from_numpy(values_in_order))]

    def _refuse_out_of_range(self) -> None:
        if wrong := int(self._totals[self.count + OUT_OF_RANGE, 0]):
            raise UserError(
                f"{wrong} visits had an `index` outside 0 to {self.count - 1}, or a label that is "
                "not a column of the logits."
            )


def _numbers(values: Tensor | ArrayLike, name: str) -> Tensor:
    if not isinstance(values, Tensor) and (values := np.array(values)).dtype.kind not in "iufb":
        raise UserError(f"`{name}` must be numbers. Number the classes as the logits' columns.")
    return torch.as_tensor(values)


def _beside(other: Tensor, tensor: Tensor) -> Tensor:
    """Move to `other`'s device. Only a copy to the CPU waits, as it could be read too early."""
    return tensor.to(other.device, non_blocking=not other.is_cpu)


def _measure(logits: Tensor, labels: Tensor) -> Tensor:
    """For each row: the label's probability, its margin, the error's norm, and 1 if it is right."""
    column = labels.unsqueeze(1)
    probabilities = logits.softmax(1)
    probability = probabilities.gather(1, column)
    margin = logits.gather(1, column) - logits.scatter(1, column, -torch.inf).amax(1, keepdim=True)
    errors = probabilities.scatter_(1, column, probability - 1)
    error = torch.linalg.vector_norm(errors, dim=1, keepdim=True)
    right = logits.argmax(1, keepdim=True) == column
    return torch.cat([probability, margin, error, right], 1)


def _check(index: Tensor, logits: Tensor, labels: Tensor, count: int) -> None:
    if not isinstance(logits, Tensor) or logits.ndim != 2 or logits.shape[1] < 2:
        raise UserError(
            "`logits` must be a tensor of shape (batch, classes), with two classes or more. For "
            "one logit z of a binary model, pass torch.stack([torch.zeros_like(z), z], 1)."
        )
    if labels.is_floating_point() or labels.shape == logits.shape:
        raise UserError(
            "`labels` must be whole class numbers. Soft labels, as from mixup or label smoothing, "
            "give no one class to follow: pass the original labels, and leave out mixed batches."
        )
    if index.is_floating_point() or index.dtype == torch.bool:
        raise UserError("`index` must hold whole row numbers, such as `Indexed` gives.")
    for name, numbers, limit in ("index", index, count), ("labels", labels, logits.shape[1]):
        if numbers.shape != logits.shape[:1]:
            raise UserError(
                f"`{name}` must have shape ({len(logits)},), one for each row of `logits`, not "
                f"{tuple(numbers.shape)}."
            )
        # Numbers that are on a device are checked when the epoch ends.
        if type(numbers) is Tensor and numbers.is_cpu:
            values = numbers.numpy()
            if (wrong := values[(values < 0) | (values >= limit)]).size:
                raise UserError(f"`{name}` must lie from 0 to {limit - 1}, but holds {wrong[0]}.")


def _place() -> tuple[int, int]:
    """This process's rank, and the number of ranks."""
    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def _ranks() -> int:
    return _place()[1]
