"""Orders for anyone's own loop: pass one of these as a `DataLoader`'s `sampler`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from torch.utils.data import Sampler

from learnorder.core import plugins
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.orders.curriculum import curriculum
from learnorder.orders.file import read_order, write_order
from learnorder.orders.pool import Pool

__all__ = ["CurriculumSampler", "OrderSampler", "ReplaySampler", "read_order", "write_order"]


class _Ordered(Sampler[int]):
    order: np.ndarray

    def __iter__(self) -> Iterator[int]:
        return iter(self.order.tolist())

    def __len__(self) -> int:
        return len(self.order)

    def save(self, path: Path | str) -> None:
        """Export the order that the next pass will give."""
        write_order(path, self.order)


class ReplaySampler(_Ordered):
    """Replays an exported order in every epoch. A file that fails its checksum is refused."""

    def __init__(self, path: Path | str) -> None:
        self.order = read_order(path)


class OrderSampler(_Ordered):
    """Makes an order of the given `kind`, such as class-balanced batches of any size.

    The kinds that look at the images need `pixels`: a small thumbnail of each, (N, ...). Call
    `set_epoch` before each epoch to get a new order.
    """

    def __init__(
        self,
        labels: ArrayLike,
        kind: str = "balanced",
        pixels: ArrayLike | None = None,
        seed: int = 0,
    ) -> None:
        if kind not in (kinds := plugins.names("orders")):
            raise UserError(f"'{kind}' is not a kind of order. {plugins.suggestion(kind, kinds)}")
        self.plugin, self.seed = plugins.load("orders", kind), _natural(seed, "seed")
        self.pool = Pool(_codes(labels), None if pixels is None else np.asarray(pixels))
        needs_pixels = getattr(self.plugin, "USES_PIXELS", False)
        if needs_pixels and (
            self.pool.pixels is None or len(self.pool.pixels) != len(self.pool.labels)
        ):
            raise UserError(
                f"The order '{kind}' needs `pixels`, with one thumbnail for each label."
            )
        self.set_epoch(0)

    def set_epoch(self, epoch: int) -> None:
        fold = int(stream(self.seed, "sampler", _natural(epoch, "epoch")).integers(2**63))
        self.order = self.plugin.arrange(self.pool, fold)


class CurriculumSampler(_Ordered):
    """Draws `length` examples from a pool that grows from the highest scores to all examples.

    One pass is the whole training. With `labels`, the pool keeps the classes in proportion.
    """

    def __init__(
        self,
        scores: ArrayLike,
        length: int,
        labels: ArrayLike | None = None,
        first_share: float = 0.2,
        growth_share: float = 0.5,
        seed: int = 0,
    ) -> None:
        values, codes = np.asarray(scores, dtype=float), None if labels is None else _codes(labels)
        if values.ndim != 1 or not values.size or not np.isfinite(values).all():
            raise UserError("`scores` must be a flat sequence of finite numbers.")
        if codes is not None and len(codes) != len(values):
            raise UserError(f"There are {len(values)} scores but {len(codes)} labels.")
        if (
            not isinstance(length, int | np.integer)
            or length < 1
            or not (0 < first_share <= 1 and 0 < growth_share <= 1)
        ):
            raise UserError(
                "`length` must be a whole number above 0, and both shares above 0 and at most 1."
            )
        rng = stream(_natural(seed, "seed"), "curriculum")
        self.order = curriculum(values, codes, length, first_share, growth_share, rng)


def _natural(value: int, name: str) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise UserError(f"`{name}` must be a whole number from 0, not {value!r}.")
    return int(value)


def _codes(labels: ArrayLike) -> np.ndarray:
    values = np.asarray(labels)
    if values.ndim != 1 or not values.size:
        raise UserError("`labels` must be a flat sequence, with one label for each example.")
    return np.unique(values, return_inverse=True)[1]
