"""What every sampler does with its order: epochs, ranks, and resuming within an epoch."""

import inspect
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from torch import distributed
from torch.utils.data import DistributedSampler

from learnorder.errors import UserError
from learnorder.orders.file import checksum, write_order

STATE_FORMAT = 1


class EpochSampler(DistributedSampler[int]):
    """Deals an epoch's `order` to the ranks, one example each in turn.

    Positions count along the whole order, so a state serves any rank and any number of ranks.
    Lightning would split and shuffle any other class than a `DistributedSampler`.
    """

    def __init__(self, rank: int | None, world_size: int | None) -> None:
        if (rank is None) != (world_size is None):
            raise UserError("Give both `rank` and `world_size`, or neither.")
        self._given = None
        if rank is not None and world_size is not None:
            self._given = natural(rank, "rank"), natural(world_size, "world_size")
            if rank >= world_size:
                raise UserError(f"`rank` must be below `world_size`, not {rank} of {world_size}.")
        self._ahead = 0  # How far our epoch is ahead of Accelerate's count.
        self._requested: int | None = None  # An epoch that was set, and has not yet begun.
        self._loaded = False
        self._enter(0, self._order_of(0))

    def _order_of(self, epoch: int) -> np.ndarray:
        raise NotImplementedError

    def _place(self) -> tuple[int, int]:
        """Our rank and the number of ranks. A sampler is often made before they have joined."""
        if self._given:
            dealt_by_accelerate = _called_from("BatchSamplerShard.", "DataLoaderDispatcher.")
            return (0, 1) if dealt_by_accelerate else self._given
        accelerate = sys.modules.get("accelerate.state")
        joined = distributed.is_available() and distributed.is_initialized()
        if not joined or (accelerate and accelerate.is_initialized()):
            return 0, 1
        return distributed.get_rank(), distributed.get_world_size()

    rank = property(lambda self: self._place()[0])
    world_size = num_replicas = property(lambda self: self._place()[1])

    def _enter(self, epoch: int, order: np.ndarray) -> None:
        self.epoch, self.order, self._checksum = epoch, order, checksum(order)
        self._position = self._resume = 0
        self._mostly_dealt = False

    def set_epoch(self, epoch: int) -> None:
        """Call before each epoch. In the epoch of a loaded state, its position is kept."""
        epoch = natural(epoch, "epoch")
        if _called_from("DataLoaderShard.__iter__", "DataLoaderDispatcher.__iter__"):
            # Accelerate counts a loader's passes from 0. Go on from a set or loaded epoch.
            if self._requested is not None or self._loaded:
                self._ahead = self.epoch - epoch
            epoch = max(epoch + self._ahead, 0)
        if epoch != self.epoch:
            self._enter(epoch, self._order_of(epoch))
        self._requested = epoch

    def __len__(self) -> int:
        return -(-len(self.order) // self.world_size)

    def __iter__(self) -> Iterator[int]:
        # Loaders make iterators that they never advance, so a loaded position waits for one that
        # is. An epoch's end cannot wait: StatefulDataLoader skips it, and asks for the next pass.
        self._position = self._resume
        if self._resume == len(self.order):
            self._resume = 0
        return self._pass(self.epoch, self._position)

    def _pass(self, epoch: int, start: int) -> Iterator[int]:
        if epoch != self.epoch:  # Lightning makes its first iterator before it sets the epoch.
            start = 0
        if start == 0:
            self._warn()
        # StatefulDataLoader's workers may fetch a pass after loading, only to throw it away.
        counts, self._loaded = not self._loaded, False
        self._resume, self._requested = 0, None
        order, (rank, ranks) = self.order, self._place()
        rounds = range(start, len(order), ranks)
        rows = order.take(np.arange(start, len(order), ranks) + rank, mode="wrap")
        for position, row in zip(rounds, rows.tolist(), strict=True):
            if order is self.order:
                self._position = min(position + ranks, len(order))
                self._mostly_dealt |= counts and 2 * self._position > len(order)
            yield row

    def _warn(self) -> None:
        """Called as a pass begins, to name what would silently give another order."""

    def state_dict(self) -> dict[str, Any]:
        """The epoch, and how much of it was handed out. Workers fetch ahead of the training."""
        return {
            "format": STATE_FORMAT,
            "epoch": self.epoch,
            "position": self._position,
            "sha256": self._checksum,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Let the next pass give the rest of the state's epoch, unless the next one was just set.

        StatefulDataLoader loads its state only as a pass begins, which is after `set_epoch`.
        """
        if state["format"] > STATE_FORMAT:
            raise UserError("This sampler's state is from a newer learnorder. Upgrade.")
        order = self._order_of(state["epoch"])
        if checksum(order) != state["sha256"]:
            raise UserError("The state is of another order. Give the sampler the same arguments.")
        self._loaded = True
        if self._requested != state["epoch"] + 1:
            self._enter(state["epoch"], order)
            self._position = self._resume = state["position"]

    def save(self, path: Path | str) -> None:
        """Export this epoch's whole order, as one process would get it."""
        write_order(path, self.order)


def _called_from(*names: str) -> bool:
    """Accelerate tells a sampler nothing when it wraps it, so look at who is asking."""
    frames = traceback.walk_stack(inspect.currentframe())
    return any(frame.f_code.co_qualname.startswith(names) for frame, _ in frames)


def natural(value: int, name: str) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise UserError(f"`{name}` must be a whole number from 0, not {value!r}.")
    return int(value)
