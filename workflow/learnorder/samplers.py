"""Orders for anyone's own loop: pass one of these as a `DataLoader`'s `sampler`.

With `rank` and `world_size`, each gives one rank's share of its order. Without, nothing is split.
"""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from learnorder.core import plugins
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.orders.curriculum import curriculum
from learnorder.orders.file import read_order, write_order
from learnorder.orders.pool import Pool
from learnorder.orders.sampler import EpochSampler, natural

__all__ = ["CurriculumSampler", "OrderSampler", "ReplaySampler", "read_order", "write_order"]


class ReplaySampler(EpochSampler):
    """Replays an exported order in every epoch. A file that fails its checksum is refused."""

    def __init__(
        self, path: Path | str, *, rank: int | None = None, world_size: int | None = None
    ) -> None:
        self.order = read_order(path)
        super().__init__(rank, world_size)

    def _order_of(self, epoch: int) -> np.ndarray:
        return self.order


class OrderSampler(EpochSampler):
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
        *,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        if kind not in (kinds := plugins.names("orders")):
            raise UserError(f"'{kind}' is not a kind of order. {plugins.suggestion(kind, kinds)}")
        self.kind, self.seed = kind, natural(seed, "seed")
        self.pool = Pool(_codes(labels), None if pixels is None else np.asarray(pixels))
        needs_pixels = getattr(plugins.load("orders", kind), "USES_PIXELS", False)
        if needs_pixels and (
            self.pool.pixels is None or len(self.pool.pixels) != len(self.pool.labels)
        ):
            raise UserError(
                f"The order '{kind}' needs `pixels`, with one thumbnail for each label."
            )
        super().__init__(rank, world_size)

    def _order_of(self, epoch: int) -> np.ndarray:
        fold = int(stream(self.seed, "sampler", epoch).integers(2**63))
        return plugins.load("orders", self.kind).arrange(self.pool, fold)


class CurriculumSampler(EpochSampler):
    """Draws `length` examples from a pool that grows from the highest scores to all examples.

    One pass is the whole training, unless `epochs` cuts it into that many parts: then `set_epoch`
    chooses the part. With `labels`, the pool keeps the classes in proportion.
    """

    def __init__(
        self,
        scores: ArrayLike,
        length: int,
        labels: ArrayLike | None = None,
        first_share: float = 0.2,
        growth_share: float = 0.5,
        seed: int = 0,
        *,
        epochs: int | None = None,
        rank: int | None = None,
        world_size: int | None = None,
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
        if epochs is not None and not 1 <= natural(epochs, "epochs") <= length:
            raise UserError("`epochs` must be from 1 to `length`, which counts all epochs' draws.")
        rng = stream(natural(seed, "seed"), "curriculum")
        whole = curriculum(values, codes, length, first_share, growth_share, rng)
        self.epochs, self._parts = epochs, np.array_split(whole, epochs or 1)
        super().__init__(rank, world_size)

    def _order_of(self, epoch: int) -> np.ndarray:
        if self.epochs and epoch >= self.epochs:
            raise UserError(f"The curriculum has epochs 0 to {self.epochs - 1}, and no {epoch}.")
        return self._parts[epoch if self.epochs else 0]

    def _warn(self) -> None:
        super()._warn()
        if self._completed or (self.epoch and not self.epochs):
            advice = "" if self.epochs else "Give `epochs=` to spread it over the training. "
            warnings.warn(
                f"This pass over the curriculum replays the previous one. {advice}"
                "Call `set_epoch` before each epoch.",
                stacklevel=3,
            )


def _codes(labels: ArrayLike) -> np.ndarray:
    values = np.asarray(labels)
    if values.ndim != 1 or not values.size:
        raise UserError("`labels` must be a flat sequence, with one label for each example.")
    return np.unique(values, return_inverse=True)[1]
