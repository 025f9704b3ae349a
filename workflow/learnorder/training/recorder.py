"""Scores for each example, from the logits that training computes anyway.

Each time that an example is in a batch is a visit. A batch's visits are measured at once, and
buffered. About once an epoch they are added to each example's totals, from which the scores follow.

This is the public `Recorder` of `learnorder.dynamics`, and our own runs use it too. Two needs shape
the code:

- Recording must not make the training wait for a GPU. So a faulty visit there is not refused at
  once. It is counted on the device, and reported when the counts are read.
- In a distributed training, each process (a *rank*) sees only some visits, but forgetting depends
  on their sequence. So the visits stay buffered until `end_epoch` joins those of all ranks.
"""

import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, distributed, nn

from learnorder.errors import UserError
from learnorder.orders.batch import IGNORED, as_step, beside
from learnorder.orders.protocol import Listener, TrainingStep
from learnorder.orders.ranks import place

if TYPE_CHECKING:
    import pandas as pd

STATE_FORMAT = 1
# The columns of the totals. `square` sums the squares of the label's probability, and `last` is 1
# if the latest visit was predicted rightly.
TOTALS = ("seen", "probability", "square", "margin", "error", "right", "forgotten", "last")
SEEN = TOTALS.index("seen")
LAST = TOTALS.index("last")
# Two spare rows, after the examples' own, count the visits that cannot be used. Dropping those
# visits instead would make a shape depend on values, which forces a wait for the device.
NOT_FINITE = 0
OUT_OF_RANGE = 1
SPARE_ROWS = 2
UNKNOWN = -1  # In place of a row or a label.
MEASURES = 5  # The numbers that `_measure` gives for a visit.
# A single process adds up its visits once an epoch, or after this many batches if that is sooner.
PENDING_BATCHES = 256


class Visits(NamedTuple):
    """Visits that are not yet in the totals, oldest first."""

    rows: Tensor  # (visits,)
    measures: Tensor  # (visits, MEASURES)


class Recorder(Listener):
    """Follows examples through training. Each row given to `update` is one visit.

    Its scores are:
        confidence, variability: The mean and standard deviation of the label's probability.
        aum: The mean of the label's logit less the largest other logit.
        el2n: The mean Euclidean distance from the probabilities to the one-hot label.
        forgetting: How often a right prediction was followed by a wrong one.
        seen: The number of visits.
        correctness: The share of right predictions. 0 marks an example that was never learnt.

    Args:
        count: The number of examples in the training set.

    Raises:
        UserError: If `count` is not a positive whole number.

    Example:
        recorder = Recorder(len(train_set))
        for index, (inputs, targets) in DataLoader(Indexed(train_set), 128, shuffle=True):
            recorder.update(index, model(inputs), targets)
        table = recorder.scores()
    """

    def __init__(self, count: int) -> None:
        if not isinstance(count, int | np.integer) or count < 1:
            raise UserError(f"`count` must be the number of examples, not {count!r}.")
        self.count = int(count)
        self._totals = torch.zeros(self.count + SPARE_ROWS, len(TOTALS), dtype=torch.float64)
        self._labels = torch.full((self.count + SPARE_ROWS,), UNKNOWN, dtype=torch.int32)
        self._twice_labelled = torch.tensor(UNKNOWN)  # A row that came with two labels.
        self._pending: list[Visits] = []  # One for each batch.

    def update(self, index: Tensor | ArrayLike, logits: Tensor, labels: Tensor | ArrayLike) -> None:
        """Record a batch. Nothing is read back from the device.

        Args:
            index: The batch's row numbers, as `Indexed` gives them.
            logits: The outputs before any softmax: (batch, classes), or one for a binary model.
            labels: The class numbers. The label -100 is no visit, as in torch's cross-entropy.

        Raises:
            UserError: If the shapes do not fit, a number is out of range, or a row changes label.
        """
        self.observe(as_step(index, logits, labels, self.count))

    def observe(self, step: TrainingStep) -> None:
        """Record a step of learnorder's own loop. In your loop, call `update`."""
        if not len(step.rows):
            return
        classes = step.logits.shape[1]
        valid_labels = step.targets.clamp(0, classes - 1)
        # Mark the unusable visits in place of their rows: UNKNOWN for a negative row or a label out
        # of range, and IGNORED for the label -100. `_add_pending` then sets them aside.
        rows = step.rows.clamp(min=UNKNOWN)
        rows = rows.where(valid_labels == step.targets, UNKNOWN)
        rows = rows.where(step.targets != IGNORED, IGNORED)
        self._pending.append(Visits(rows, _measure(step.logits.float(), valid_labels)))

        batches_per_epoch = self.count / len(rows)
        is_due = len(self._pending) >= min(batches_per_epoch, PENDING_BATCHES)
        if is_due and not _is_distributed():
            self._add_pending()
            if self._totals.is_cpu:  # On a device, this check would make the training wait.
                self._refuse_two_labels()

    def end_epoch(self) -> None:
        """Join the visits of all ranks. Every rank must call it; a single process need not.

        Raises:
            UserError: If a number on a device was out of range, or a row came with two labels.
        """
        if _is_distributed():
            self._join_ranks()
        self._add_pending_and_check()

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the same as `scores`, as an array for each column."""
        if _is_distributed() and self._pending:
            raise UserError("Call `end_epoch()` on every rank before you ask for the scores.")
        self._add_pending_and_check()
        totals = self._totals.cpu().numpy()
        if not totals[:, SEEN].any():
            raise UserError("There are no scores: no batch has reached `update` in this process.")
        lost = int(totals[self.count + NOT_FINITE, SEEN])
        if lost:
            message = f"The scores leave out {lost} visits with non-finite logits (NaN or inf)."
            warnings.warn(message, RuntimeWarning, stacklevel=2)

        total = dict(zip(TOTALS, totals[: self.count].T, strict=True))
        visits = np.where(total["seen"] > 0, total["seen"], np.nan)
        confidence = total["probability"] / visits
        variance = total["square"] / visits - confidence**2
        return {
            "confidence": confidence,
            "variability": np.sqrt(np.maximum(variance, 0)),
            "aum": total["margin"] / visits,
            "el2n": total["error"] / visits,
            "forgetting": total["forgotten"].astype(np.int64),
            "seen": total["seen"].astype(np.int64),
            "correctness": total["right"] / visits,
        }

    def scores(self) -> "pd.DataFrame":
        """Return the scores so far. Training can go on afterwards.

        Returns:
            A table with a row for each example and a column for each score. An example that was
            never seen has NaN in all columns but `forgetting` and `seen`.

        Raises:
            UserError: If no batch was recorded, or one was faulty, or `end_epoch` is still due.

        Example:
            suspects = recorder.scores().nsmallest(20, "aum")
        """
        import pandas as pd  # It is slow to import, and training does not need it.

        return pd.DataFrame(self.arrays())

    def state_dict(self) -> dict[str, Any]:
        """Return the recorder's state, to save with your checkpoint.

        After `end_epoch` it is the same on every rank. Within an epoch, each rank has its own.
        """
        if not _is_distributed():
            self._add_pending()
        return {
            "format": STATE_FORMAT,
            "totals": self._totals.to("cpu", copy=True),
            "labels": self._labels.to("cpu", copy=True),
            "twice_labelled": int(self._twice_labelled),
            "pending": [(rows.cpu(), measures.cpu()) for rows, measures in self._pending],
            "owner": tuple(place()) if self._pending else None,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from what `state_dict` returned.

        Raises:
            UserError: If the state is of another number of examples, of a newer learnorder, or of
                another rank within an epoch.
        """
        if state["format"] > STATE_FORMAT:
            raise UserError("This recorder's state is from a newer learnorder. Upgrade.")
        count = len(state["totals"]) - SPARE_ROWS
        if count != self.count:
            raise UserError(f"The state is of {count} examples, and the recorder of {self.count}.")
        if state["pending"] and tuple(state["owner"]) != place():
            rank, ranks = state["owner"]
            raise UserError(
                f"Rank {rank} of {ranks} saved this state within an epoch, so it lacks the other "
                "ranks' visits. Give each rank its own state, or save after `end_epoch()`."
            )
        self._totals = state["totals"].to("cpu", torch.float64, copy=True)
        # A state of release 0.2.0 has no labels, for its rows or for its pending visits.
        unknown = torch.full_like(self._labels, UNKNOWN)
        self._labels = state.get("labels", unknown).to("cpu", copy=True)
        self._twice_labelled = torch.tensor(state.get("twice_labelled", UNKNOWN))
        self._pending = []
        for rows, measures in state["pending"]:
            lacking = MEASURES - measures.shape[1]
            padded = nn.functional.pad(measures, (0, lacking), value=UNKNOWN)
            self._pending.append(Visits(rows, padded))

    def _add_pending_and_check(self) -> None:
        self._add_pending()
        self._refuse_out_of_range()
        self._refuse_two_labels()

    def _add_pending(self) -> None:
        """Add the pending visits to the totals. No shape here depends on a tensor's values."""
        if not self._pending:
            return
        rows, measures = _concatenated(self._pending)
        if rows.device.type == "mps":  # It has no float64.
            rows = rows.cpu()
            measures = measures.cpu()
        totals = beside(rows, self._totals)  # On the same device as `rows`.

        # Send the unusable visits to the spare rows. An ignored one goes there too, uncounted.
        is_visit = rows != IGNORED
        is_finite = measures.isfinite().all(1)
        is_in_range = (rows >= 0) & (rows < self.count)
        rows = rows.where(is_finite, self.count + NOT_FINITE)
        rows = rows.where(is_in_range, self.count + OUT_OF_RANGE)

        # After sorting, each row's visits follow each other, oldest first.
        rows, order = rows.sort(stable=True)
        measures = measures.index_select(0, order).nan_to_num(0, 0, 0)
        probability, margin, error, right, label = measures.double().T
        is_repeat = torch.cat([rows.new_zeros(1, dtype=torch.bool), rows.diff() == 0])
        was_right = _at_previous_visit(right, totals.select(1, LAST), rows, is_repeat)
        added = {
            "seen": is_visit.index_select(0, order).double(),
            "probability": probability,
            "square": probability.square(),
            "margin": margin,
            "error": error,
            "right": right,
            "forgotten": was_right * (1 - right),
            "last": right - was_right,  # These changes add up to the latest value.
        }
        columns = [added[name] for name in TOTALS]
        self._totals = totals.index_add(0, rows, torch.stack(columns, 1))
        self._note_labels(rows, label.int(), is_repeat)
        self._pending = []

    def _note_labels(self, rows: Tensor, labels: Tensor, is_repeat: Tensor) -> None:
        """Remember each row's label, and one row whose label has changed, if any has."""
        known = beside(rows, self._labels)
        earlier = _at_previous_visit(labels, known, rows, is_repeat)
        are_known = (earlier != UNKNOWN) & (labels != UNKNOWN) & (rows < self.count)
        changed = rows.where(are_known & (earlier != labels), UNKNOWN).amax()
        self._twice_labelled = torch.maximum(beside(rows, self._twice_labelled), changed)
        self._labels = known.scatter(0, rows, labels)

    def _join_ranks(self) -> None:
        """Replace our pending visits by those of all ranks, as one process would have had them.

        They are ordered by step, and within a step the ranks' visits are interleaved.
        """
        local = [(rows.cpu().numpy(), measures.cpu().numpy()) for rows, measures in self._pending]
        of_each_rank: list[Any] = [None] * place().ranks
        distributed.all_gather_object(of_each_rank, local)

        batches = []
        steps = []
        positions = []  # Each visit's position in its rank's batch.
        for rank_batches in of_each_rank:
            for step, (rows, measures) in enumerate(rank_batches):
                batches.append(Visits(torch.from_numpy(rows), torch.from_numpy(measures)))
                steps.append(np.full(len(rows), step))
                positions.append(np.arange(len(rows)))
        if not batches:
            return
        order = np.lexsort((np.concatenate(positions), np.concatenate(steps)))
        joined = _concatenated(batches)
        self._pending = [Visits(joined.rows[order], joined.measures[order])]

    def _refuse_out_of_range(self) -> None:
        wrong = int(self._totals[self.count + OUT_OF_RANGE, SEEN])
        if wrong:
            raise UserError(
                f"{wrong} visits had an `index` outside 0 to {self.count - 1}, or a label that is "
                "not a column of the logits."
            )

    def _refuse_two_labels(self) -> None:
        row = int(self._twice_labelled)
        if row != UNKNOWN:
            raise UserError(
                f"Row {row} came with two different labels, so `index` does not tell the examples "
                "apart. `Indexed` must be the outermost data set: write "
                "Indexed(ConcatDataset([a, b])). With mixup, pass the original labels."
            )


def _is_distributed() -> bool:
    return place().ranks > 1


def _concatenated(batches: list[Visits]) -> Visits:
    rows = torch.cat([batch.rows for batch in batches])
    measures = torch.cat([batch.measures for batch in batches])
    return Visits(rows, measures)


def _at_previous_visit(values: Tensor, stored: Tensor, rows: Tensor, is_repeat: Tensor) -> Tensor:
    """For each visit, sorted by row, return the value that the row had at its previous visit.

    Where `is_repeat`, that is the preceding entry of `values`. Otherwise it is `stored[row]`.
    """
    return values.roll(1).where(is_repeat, stored.index_select(0, rows))


def _measure(logits: Tensor, labels: Tensor) -> Tensor:
    """For each row: the label's probability and margin, the error, 1 if right, and the label."""
    column = labels.unsqueeze(1)
    probabilities = logits.softmax(1)
    probability = probabilities.gather(1, column)
    best_other_logit = logits.scatter(1, column, -torch.inf).amax(1, keepdim=True)
    margin = logits.gather(1, column) - best_other_logit
    less_one_hot = probabilities.scatter_(1, column, probability - 1)
    error = torch.linalg.vector_norm(less_one_hot, dim=1, keepdim=True)
    right = logits.argmax(1, keepdim=True) == column
    return torch.cat([probability, margin, error, right, column], 1)
