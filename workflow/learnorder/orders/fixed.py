"""The orders that are fixed before the training.

An `arrange` function is a kind of order: a file of `kinds/`, or a user's. It is called as
`arrange(pool, fold, **options)`, where the pool has the examples' labels and `fold` is its random
seed. It returns a permutation of the positions in the pool.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from learnorder.core import plugins
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.orders.pool import Pool
from learnorder.orders.protocol import FixedOrder

Arrange = Callable[..., np.ndarray]


class Shuffled(FixedOrder):
    """A new shuffle of `rows` for each epoch."""

    def __init__(self, rows: np.ndarray, seed: int) -> None:
        self.rows = rows
        self.seed = seed

    def order(self, epoch: int) -> np.ndarray:
        return stream(self.seed, "order", epoch).permutation(self.rows)


class Replayed(FixedOrder):
    """Given orders, one for each epoch. After the last, the first comes again."""

    def __init__(self, orders: Sequence[np.ndarray]) -> None:
        self.orders = orders

    def order(self, epoch: int) -> np.ndarray:
        return self.orders[epoch % len(self.orders)]


class Arranged(FixedOrder):
    """What an `arrange` function makes of the pool, from a new random seed in each epoch."""

    def __init__(self, arrange: Arrange, pool: Pool, seed: int, options: Mapping[str, Any]) -> None:
        self.arrange = arrange
        self.pool = pool
        self.seed = seed
        self.options = options

    def order(self, epoch: int) -> np.ndarray:
        fold = int(stream(self.seed, "sampler", epoch).integers(2**63))
        # The function gets `epoch` only if it has such a parameter.
        options = {**plugins.asked(self.arrange, epoch=epoch), **self.options}
        return arranged(self.arrange, self.pool, fold, options)


def arranged(arrange: Arrange, pool: Pool, fold: int, options: Mapping[str, Any]) -> np.ndarray:
    """Call an `arrange` function, and make sure that it gives each position of the pool once."""
    positions = np.asarray(arrange(pool, fold, **options))
    count = len(pool.labels)
    if not np.array_equal(np.sort(positions), np.arange(count)):
        name = f"{arrange.__module__}:{getattr(arrange, '__name__', '')}"
        raise UserError(f"The order {name} must give each of the {count:,} positions once.")
    return positions.astype(np.int64)
