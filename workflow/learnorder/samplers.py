"""Orders for anyone's own loop: pass one of these as a `DataLoader`'s `sampler`.

On several ranks, each gives this rank's share of its order, unless Accelerate deals it.
"""

import warnings
from pathlib import Path
from typing import Any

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
        values, codes = _scores(scores), None if labels is None else _codes(labels)
        if codes is not None and len(codes) != len(values):
            raise UserError(f"There are {len(values)} scores but {len(codes)} labels.")
        if not isinstance(length, int | np.integer) or length < 1:
            raise UserError(f"`length` must be a whole number above 0, not {length!r}.")
        for name, share in {"first_share": first_share, "growth_share": growth_share}.items():
            if not 0 < share <= 1:
                raise UserError(f"`{name}` must be above 0 and at most 1, not {share!r}.")
        if epochs is not None and not 1 <= natural(epochs, "epochs") <= length:
            raise UserError("`epochs` must be from 1 to `length`, which counts all epochs' draws.")
        rng = stream(natural(seed, "seed"), "curriculum")
        whole = curriculum(values, codes, length, first_share, growth_share, rng)
        if epochs and (unseen := len(values) - len(np.unique(whole))):
            warnings.warn(
                f"{unseen} of {len(values)} examples are never drawn. `length` counts the draws of "
                "all epochs together.",
                stacklevel=2,
            )
        self.epochs, self._parts = epochs, np.array_split(whole, epochs or 1)
        super().__init__(rank, world_size)

    def _order_of(self, epoch: int) -> np.ndarray:
        if self.epochs and epoch >= self.epochs:
            raise UserError(f"The curriculum has epochs 0 to {self.epochs - 1}, and no {epoch}.")
        return self._parts[epoch if self.epochs else 0]

    def _warn(self) -> None:
        if self._mostly_dealt or (self.epoch and not self.epochs):
            advice = "" if self.epochs else "Give `epochs=` to spread it over the training. "
            warnings.warn(
                f"This pass over the curriculum replays the previous one. {advice}"
                "Call `set_epoch` before each epoch.",
                stacklevel=3,
            )


def _flat(values: Any, name: str) -> np.ndarray:
    """One value for each example. A pandas Series counts by position, whatever its index says."""
    if not getattr(getattr(values, "index", None), "is_monotonic_increasing", True):
        message = f"`{name}` is read by position, but its index is out of order. See `sort_index`."
        warnings.warn(message, stacklevel=4)
    try:
        array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except ValueError:
        array = np.empty(0)
    if array.ndim != 1 or not array.size:
        raise UserError(f"`{name}` must be a flat sequence, with one value for each example.")
    return array


def _scores(scores: ArrayLike) -> np.ndarray:
    values = _flat(scores, "scores").astype(float)
    if missing := int((~np.isfinite(values)).sum()):
        raise UserError(
            f"{missing} `scores` are not finite. A recorder gives NaN to examples that it has not "
            "seen: give those a score, as with `fillna`."
        )
    return values


def _codes(labels: ArrayLike) -> np.ndarray:
    return np.unique(_flat(labels, "labels"), return_inverse=True)[1]
