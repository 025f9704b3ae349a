"""What every sampler does with its order: epochs, ranks, listening, and resuming at any step.

The public samplers in `samplers.py` derive from `EpochSampler`, and each gives it an `Order`. That
order *listens* if it chooses its epochs by the steps that it observes. A *pass* is one iteration
over the sampler, and a *rank* is one process of a distributed training.

If two ranks share the order [7, 3, 9, 4, 1], rank 0 is *dealt* [7, 9, 1] and rank 1 [3, 4, 7]. The
order wraps around, so that both get equally many.

Most of the flags are there for the libraries that drive a sampler:

- Accelerate divides the batches among the ranks itself. It also calls `set_epoch`, with its own
  count of the passes, which starts at 0 even in a resumed training.
- torchdata's `StatefulDataLoader` saves the sampler's state with its own, and loads it only as the
  next pass begins.
- Lightning makes its first iterator before it sets the epoch.
"""

import inspect
import math
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.utils.data import DistributedSampler

from learnorder.errors import UserError
from learnorder.orders import ranks
from learnorder.orders.batch import as_step
from learnorder.orders.epochs import Epochs
from learnorder.orders.file import checksum, write_order
from learnorder.orders.protocol import Draw, Order
from learnorder.orders.ranks import ALONE, Place

STATE_FORMAT = 1


class EpochSampler(DistributedSampler[int]):
    """Deals an epoch's `order` to the ranks, one example each in turn.

    Positions count along the whole order, so a state can be loaded on any rank, of any number.
    It derives from `DistributedSampler` because Lightning would split and shuffle any other class.
    """

    def __init__(
        self, order: Order, count: int | None, rank: int | None, world_size: int | None
    ) -> None:
        """`count` is the number of rows in the data set, if that is known."""
        # `DistributedSampler.__init__` is not called: it needs a data set, and fixes the rank.
        self._given_place = _given_place(rank, world_size)
        self._epochs = Epochs(order, count)  # It asks the order, and keeps its `latest` answer.
        self._ahead = 0  # How far our epoch is ahead of Accelerate's count.
        self._requested: int | None = None  # An epoch that was set, and has not yet begun.
        self._loaded = False  # Whether a state was loaded since the last pass began.
        self._enter(0)

    def _place(self) -> Place:
        """Return the rank and world size to deal by. Where Accelerate deals, that is `ALONE`.

        It is looked up each time, since a sampler is often made before the ranks have joined.
        """
        if self._given_place:
            is_dealt_by_accelerate = _called_from("BatchSamplerShard.", "DataLoaderDispatcher.")
            return ALONE if is_dealt_by_accelerate else self._given_place
        accelerate = sys.modules.get("accelerate.state")
        if accelerate and accelerate.is_initialized():
            return ALONE
        return ranks.place()

    @property
    def rank(self) -> int:  # type: ignore[override]
        return self._place().rank

    @property
    def world_size(self) -> int:
        return self._place().ranks

    @property
    def num_replicas(self) -> int:  # type: ignore[override]
        return self.world_size

    @property
    def _listens(self) -> bool:
        return self._epochs.order.listens

    def _enter(self, epoch: int) -> None:
        """Move to the start of an epoch."""
        draw = self._epochs.draw(epoch)
        self._row_weights = _weights_by_row(draw, self._epochs.count)
        self.epoch = epoch
        self.order = draw.rows
        self._checksum = checksum(draw.rows)
        self._position = 0  # How much of the order has been handed out.
        self._resume = 0  # The position at which the next pass starts.
        # Whether a pass has handed out over half of the order. The warnings need that much, since
        # a shorter pass may have been only a look at the first batches.
        self._is_mostly_dealt = False
        self._has_observed = False
        # StatefulDataLoader takes our state as its workers fetch, ahead of the training. So all
        # the states of an epoch share this dict, and `observe` keeps it up to date.
        self._learnt = self._epochs.state_dict() if self._listens else {}

    def set_epoch(self, epoch: int) -> None:
        """Choose the epoch that the next pass gives. Call it before each epoch.

        In the epoch of a loaded state, the state's position is kept.
        """
        epoch = natural(epoch, "epoch")
        if _called_from("DataLoaderShard.__iter__", "DataLoaderDispatcher.__iter__"):
            # Accelerate counts a loader's passes from 0. Go on from a set or loaded epoch:
            # if that is 5, Accelerate's 0 means 5, and its 1 means 6.
            if self._requested is not None or self._loaded:
                self._ahead = self.epoch - epoch
            epoch = max(epoch + self._ahead, 0)
        if epoch != self.epoch:
            if self._listens and self._is_mostly_dealt and not self._has_observed:
                message = "This order follows the training, but `observe` got none of its batches."
                warnings.warn(message, stacklevel=2)
            self._enter(epoch)
        self._requested = epoch

    def observe(
        self,
        index: Tensor | ArrayLike,
        logits: Tensor,
        targets: Tensor | ArrayLike,
        *,
        loss: Tensor | None = None,
        rate: float | None = None,
        head_inputs: Tensor | None = None,
    ) -> None:
        """Show a batch to the order. A fixed order ignores it. Every rank must call it.

        Args:
            index: The batch's row numbers, as `Indexed` gives them.
            logits: The network's outputs before any softmax, of shape (batch, classes).
            targets: The class numbers.
            loss, rate, head_inputs: Only for an order of your own that reads them.

        Raises:
            UserError: If the shapes do not fit, or a number is out of range.
        """
        order = self._epochs.order
        count = self._epochs.count
        if not order.listens or count is None:
            return
        if order.needs_head_inputs and head_inputs is None:
            raise UserError(f"{type(order).__name__} needs `head_inputs`: the last layer's input.")
        step = as_step(index, logits, targets, count)._replace(
            loss=None if loss is None else loss.detach(),
            rate=rate,
            head_inputs=None if head_inputs is None else head_inputs.detach(),
        )
        if self._shares_its_order():
            step = ranks.joined(step)
        order.observe(step)
        self._has_observed = True
        self._learnt.update(self._epochs.state_dict())

    def _shares_its_order(self) -> bool:
        """Whether other ranks deal the same order, and so must observe the same steps."""
        joined = ranks.place().ranks
        # With `world_size=1`, a process has the order to itself, however many ranks have joined.
        wanted = self._given_place.ranks if self._given_place else joined
        if wanted not in (1, joined):
            raise UserError(
                f"An order that follows the training needs the batches of all {wanted} ranks, but "
                f"torch.distributed has {joined}. Call `init_process_group` first."
            )
        return wanted > 1

    def weights(self, index: Tensor | ArrayLike) -> Tensor:
        """Return each of these rows' weight in this epoch's loss: 1, unless the order gives any."""
        rows = torch.as_tensor(index)
        if self._row_weights is None:
            return torch.ones(len(rows), device=rows.device)
        self._row_weights = self._row_weights.to(rows.device)
        return self._row_weights[rows]

    def __len__(self) -> int:
        return math.ceil(len(self.order) / self.world_size)

    def __iter__(self) -> Iterator[int]:
        # Loaders make iterators that they never advance, so a loaded position is kept until `_pass`
        # really starts. A position at the epoch's end is cleared at once: StatefulDataLoader skips
        # that pass, and asks for the next.
        self._position = self._resume
        if self._resume == len(self.order):
            self._resume = 0
        return self._pass(self.epoch, self._position)

    def _pass(self, epoch: int, start: int) -> Iterator[int]:
        """Yield this rank's rows from the position `start` on, and keep `_position` up to date."""
        if epoch != self.epoch:  # Lightning makes its first iterator before it sets the epoch.
            start = 0
        if start == 0 and (warning := self._replay_warning()):
            warnings.warn(warning, stacklevel=2)
        # StatefulDataLoader's workers may fetch a pass after loading, only to throw it away.
        is_trained_on = not self._loaded
        self._loaded = False
        self._resume = 0
        self._requested = None

        order = self.order
        rank, rank_count = self._place()
        positions = np.arange(start, len(order), rank_count)
        rows = order.take(positions + rank, mode="wrap")
        for position, row in zip(positions.tolist(), rows.tolist(), strict=True):
            if order is self.order:  # `set_epoch` may have moved on during this pass.
                self._position = min(position + rank_count, len(order))
                if is_trained_on and 2 * self._position > len(order):
                    self._is_mostly_dealt = True
            yield row

    def _replay_warning(self) -> str:
        """Called as a pass begins. Return a warning if it repeats the previous pass by mistake."""
        if not self._is_mostly_dealt:
            return ""
        return (
            "This pass over the order replays the previous one. Call `set_epoch` before each "
            "epoch. Lightning does so itself, unless you give a BatchSampler as `sampler=`."
        )

    def state_dict(self) -> dict[str, Any]:
        """Return the epoch, how much of it was handed out, and what the order has learnt.

        Like a model's state, it shares memory with the sampler: save it at once, or copy it.
        """
        state = {
            "format": STATE_FORMAT,
            "epoch": self.epoch,
            "position": self._position,
            "sha256": self._checksum,
        }
        if self._listens:
            state |= {"count": self._epochs.count, "learnt": self._learnt}
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Let the next pass give the rest of the state's epoch, unless the next one was just set.

        Raises:
            UserError: If the state is of another order, or from a newer learnorder.
        """
        if state["format"] > STATE_FORMAT:
            raise UserError("This sampler's state is from a newer learnorder. Upgrade.")
        # What was learnt on another number of rows is not loaded. The checksum then refuses it.
        if self._listens and state.get("count") == self._epochs.count:
            self._epochs.load_state_dict(state["learnt"])
        if checksum(self._epochs.draw(state["epoch"]).rows) != state["sha256"]:
            raise UserError("The state is of another order. Give the sampler the same arguments.")

        self._loaded = True
        # StatefulDataLoader loads its state only as a pass begins, which is after `set_epoch`.
        if self._requested == state["epoch"] + 1:
            self._enter(state["epoch"] + 1)
        else:
            self._enter(state["epoch"])
            self._position = state["position"]
            self._resume = state["position"]

    def save(self, path: Path | str) -> None:
        """Export this epoch's whole order, as one process would get it."""
        write_order(path, self.order)


def _weights_by_row(draw: Draw, count: int | None) -> Tensor | None:
    """Return the table in which `weights` looks rows up, or None if the order gives no weights."""
    if draw.weights is None:
        return None
    by_row = np.ones(count or draw.rows.max() + 1, np.float32)
    by_row[draw.rows] = draw.weights
    ambiguous = draw.rows[by_row[draw.rows] != draw.weights]
    if ambiguous.size:
        raise UserError(
            f"The order gives row {ambiguous[0]} different weights in one epoch. A sampler looks "
            "weights up by row, so give a row the same weight at each of its visits."
        )
    return torch.from_numpy(by_row)


def _given_place(rank: int | None, world_size: int | None) -> Place | None:
    if rank is None and world_size is None:
        return None
    if rank is None or world_size is None:
        raise UserError("Give both `rank` and `world_size`, or neither.")
    place = Place(natural(rank, "rank"), natural(world_size, "world_size"))
    if rank >= world_size:
        raise UserError(f"`rank` must be below `world_size`, not {rank} of {world_size}.")
    return place


def _called_from(*names: str) -> bool:
    """Return whether a function with one of these names is on the call stack.

    Accelerate tells a sampler nothing when it wraps it, so this is the only way to know.
    """
    frames = traceback.walk_stack(inspect.currentframe())
    return any(frame.f_code.co_qualname.startswith(names) for frame, _ in frames)


def natural(value: int, name: str) -> int:
    """Return the argument `name` as a whole number from 0, or refuse it."""
    if not isinstance(value, int | np.integer) or value < 0:
        raise UserError(f"`{name}` must be a whole number from 0, not {value!r}.")
    return int(value)
