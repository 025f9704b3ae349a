"""What every sampler does with its order: epochs, ranks, and resuming within an epoch."""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from torch import distributed
from torch.utils.data import Sampler

from learnorder.errors import UserError
from learnorder.orders.file import checksum, write_order

STATE_FORMAT = 1


class EpochSampler(Sampler[int]):
    """Deals an epoch's `order` to the ranks, one example each in turn.

    Positions count along the whole order, so a state serves any rank and any number of ranks.
    """

    def __init__(self, rank: int | None, world_size: int | None) -> None:
        if (rank is None) != (world_size is None):
            raise UserError("Give both `rank` and `world_size`, or neither.")
        self.rank = 0 if rank is None else natural(rank, "rank")
        self.world_size = 1 if world_size is None else natural(world_size, "world_size")
        if self.rank >= self.world_size:
            raise UserError(f"`rank` must be below `world_size`, not {rank} of {world_size}.")
        self._ranks_given = rank is not None
        self._requested: int | None = None  # An epoch that was set, and has not yet begun.
        self._loaded = False
        self._enter(0, self._order_of(0))

    def _order_of(self, epoch: int) -> np.ndarray:
        raise NotImplementedError

    def _enter(self, epoch: int, order: np.ndarray) -> None:
        self.epoch, self.order, self._checksum = epoch, order, checksum(order)
        self._position = self._resume = 0
        self._mostly_dealt = False

    def set_epoch(self, epoch: int) -> None:
        """Call before each epoch. In the epoch of a loaded state, its position is kept."""
        if (epoch := natural(epoch, "epoch")) != self.epoch:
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
        order, ranks = self.order, self.world_size
        rounds = range(start, len(order), ranks)
        rows = order.take(np.arange(start, len(order), ranks) + self.rank, mode="wrap")
        for position, row in zip(rounds, rows.tolist(), strict=True):
            if order is self.order:
                self._position = min(position + ranks, len(order))
                self._mostly_dealt |= counts and 2 * self._position > len(order)
            yield row

    def _warn(self) -> None:
        """Called as a pass begins, to name what would silently give another order."""
        lightning = "lightning.pytorch" in sys.modules or "pytorch_lightning" in sys.modules
        joined = distributed.is_available() and distributed.is_initialized()
        if lightning and joined and distributed.get_world_size() > 1 and not self._ranks_given:
            warnings.warn(
                "Lightning's Trainer shuffles a sampler that it splits, and the order is lost. "
                "Give the sampler `rank` and `world_size`, and the Trainer "
                "`use_distributed_sampler=False`.",
                stacklevel=3,
            )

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


def natural(value: int, name: str) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise UserError(f"`{name}` must be a whole number from 0, not {value!r}.")
    return int(value)
