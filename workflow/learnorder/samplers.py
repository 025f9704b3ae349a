"""Orders for anyone's own loop: pass one of these as a `DataLoader`'s `sampler`.

On several ranks, each gives this rank's share of its order, unless Accelerate deals it.
"""

import inspect
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from torch import Tensor

from learnorder.core import plugins
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.orders.curriculum import curriculum
from learnorder.orders.file import read_order, write_order
from learnorder.orders.fixed import Arranged, Replayed
from learnorder.orders.pool import Pool
from learnorder.orders.protocol import Draw, Order, TrainingStep
from learnorder.orders.sampler import EpochSampler, natural

__all__ = [
    "AdaptiveSampler",
    "CurriculumSampler",
    "Draw",
    "Order",
    "OrderSampler",
    "ReplaySampler",
    "TrainingStep",
    "read_order",
    "write_order",
]

# Each class here checks its arguments and makes an `Order`, which gives each epoch's rows. Their
# base, `EpochSampler`, does the rest: `set_epoch`, `observe`, the ranks, and saving and resuming.


class ReplaySampler(EpochSampler):
    """Replays an exported order in every epoch.

    Args:
        path: A file from `save`, `write_order` or the workflow.
        rank, world_size: By default, those of `torch.distributed`.

    Raises:
        UserError: If the file fails its checksum.

    Example:
        loader = DataLoader(train_set, 128, sampler=ReplaySampler("fold-1.npz"))
    """

    def __init__(
        self, path: Path | str, *, rank: int | None = None, world_size: int | None = None
    ) -> None:
        super().__init__(Replayed([read_order(path)]), None, rank, world_size)

    def _replay_warning(self) -> str:
        return ""  # Repeating the order is this sampler's purpose.


class OrderSampler(EpochSampler):
    """Makes a new order for each epoch, such as class-balanced batches of any size.

    Args:
        labels: The label of each row.
        kind: A shipped order's name, an `arrange` function or a subclass of `Order`. The last two
            may be named as "package.module:function".
        pixels: A small thumbnail of each image, (N, ...), for the kinds that look at the images.
        seed: Decides all epochs' orders.
        rank, world_size: By default, those of `torch.distributed`.
        options: Further arguments for the `kind`.

    Raises:
        UserError: If there is no such kind, or it lacks something, or its order is not valid.

    Example:
        sampler = OrderSampler(labels, "balanced")
        loader = DataLoader(train_set, 128, sampler=sampler)
        for epoch in range(epochs):
            sampler.set_epoch(epoch)
            for inputs, targets in loader: ...
    """

    def __init__(
        self,
        labels: ArrayLike,
        kind: str | Callable[..., Any] = "balanced",
        pixels: ArrayLike | None = None,
        seed: int = 0,
        *,
        rank: int | None = None,
        world_size: int | None = None,
        **options: Any,
    ) -> None:
        self.kind = kind
        self.seed = natural(seed, "seed")
        self.pool = Pool(_codes(labels), None if pixels is None else np.asarray(pixels))
        count = len(self.pool.labels)
        function: Any = kind if callable(kind) else _named_order(kind)
        name = kind if isinstance(kind, str) else getattr(kind, "__name__", repr(kind))

        is_class = inspect.isclass(function)
        needs_pixels = getattr(inspect.getmodule(function), "USES_PIXELS", False)
        if needs_pixels and (self.pool.pixels is None or len(self.pool.pixels) != count):
            raise UserError(
                f"The order '{name}' needs `pixels`, with one thumbnail for each label."
            )
        # Every kind takes two leading arguments: the pool, and a seed. Binding them with the
        # options, without a call, shows whether it needs any argument that was not given.
        plugins.check_options(name, function, options, leading=2)
        with plugins.blaming(f"The order '{name}' cannot be called", "Give it to OrderSampler."):
            given = plugins.asked(function, epoch=0) | options
            inspect.signature(function).bind(self.pool, self.seed, **given)

        if is_class:
            order_seed = int(stream(self.seed, "sampler").integers(2**63))
            order = function(self.pool, order_seed, **options)
            if not isinstance(order, Order):
                raise UserError(f"The class {name} must derive from learnorder.samplers.Order.")
        else:
            order = Arranged(function, self.pool, self.seed, options)
        super().__init__(order, count, rank, world_size)


class AdaptiveSampler(OrderSampler):
    """Spends each epoch on the rows that still have something to teach.

    Rows that the network has learnt come less often, and labels that look wrong are mostly skipped.
    It goes by the logits that the training computes anyway, so give every batch to `observe`.
    Each epoch has `len(labels)` rows, so a schedule of the learning rate stays as it is.

    Args:
        labels: The label of each row.
        epochs: The length of the training.
        seed: Decides the shuffles.
        rank, world_size: By default, those of `torch.distributed`.

    Raises:
        UserError: If `labels` is not a flat sequence, or `epochs` is not a whole number above 0.

    Example:
        sampler = AdaptiveSampler(labels, epochs=epochs)
        loader = DataLoader(Indexed(train_set), 256, sampler=sampler)
        for epoch in range(epochs):
            sampler.set_epoch(epoch)
            for index, (inputs, targets) in loader:
                logits = model(inputs)
                sampler.observe(index, logits, targets)
    """

    def __init__(
        self,
        labels: ArrayLike,
        epochs: int,
        seed: int = 0,
        *,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        if natural(epochs, "epochs") == 0:
            raise UserError("`epochs` must be above 0.")
        super().__init__(
            labels, "adaptive", seed=seed, rank=rank, world_size=world_size, epochs=epochs
        )


class CurriculumSampler(EpochSampler):
    """Draws `length` examples from a pool that grows from the highest scores to all examples.

    Args:
        scores: How easy each row is. High scores come first.
        length: The number of examples that the whole training draws.
        labels: With these, the pool keeps the classes in proportion.
        first_share: The pool starts with this share of the rows.
        growth_share: It holds all rows after this share of `length`.
        seed: Decides the shuffles.
        epochs: Cuts the curriculum into so many parts, of which `set_epoch` chooses one. Without
            it, one pass over the sampler is the whole training.
        rank, world_size: By default, those of `torch.distributed`.

    Raises:
        UserError: If a score is not finite, or an argument is out of range.

    Example:
        sampler = CurriculumSampler(scores, 10 * len(labels), labels, epochs=10)
        loader = DataLoader(train_set, 128, sampler=sampler)
        for epoch in range(10):
            sampler.set_epoch(epoch)
            for inputs, targets in loader: ...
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
        values = _scores(scores)
        codes = None if labels is None else _codes(labels)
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
        unseen = len(values) - len(np.unique(whole))
        if epochs and unseen:
            warnings.warn(
                f"{unseen} of {len(values)} examples are never drawn. `length` counts the draws of "
                "all epochs together.",
                stacklevel=2,
            )
        self.epochs = epochs
        # Each part of the curriculum is then one epoch's order.
        parts = Replayed(np.array_split(whole, epochs or 1))
        super().__init__(parts, len(values), rank, world_size)

    def _enter(self, epoch: int) -> None:
        """Move to the start of an epoch. Past the last part, `Replayed` would begin again."""
        if self.epochs and epoch >= self.epochs:
            raise UserError(f"The curriculum has epochs 0 to {self.epochs - 1}, and no {epoch}.")
        super()._enter(epoch)

    def _replay_warning(self) -> str:
        # Without `epochs`, every epoch is the whole curriculum, so any after epoch 0 repeats it.
        # With them, a pass repeats only if an earlier one has handed out most of the same part.
        is_whole_again = self.epoch and not self.epochs
        if not self._is_mostly_dealt and not is_whole_again:
            return ""
        advice = "" if self.epochs else "Give `epochs=` to spread it over the training. "
        return (
            f"This pass over the curriculum replays the previous one. {advice}"
            "Call `set_epoch` before each epoch."
        )


def _named_order(kind: str) -> Callable[..., Any]:
    shipped = plugins.names("orders")
    if kind not in shipped and not plugins.users_function(kind):
        raise UserError(f"'{kind}' is not a kind of order. {plugins.suggestion(kind, shipped)}")
    with plugins.blaming(f"The order {kind} cannot be imported"):
        return plugins.function("orders", kind)


def _flat(values: Any, name: str) -> np.ndarray:
    """Return one value for each example. A pandas Series is read by position, not by its index."""
    # A list has an `index` too, but it is a method, and so passes this check.
    index = getattr(values, "index", None)
    if not getattr(index, "is_monotonic_increasing", True):
        message = f"`{name}` is read by position, but its index is out of order. See `sort_index`."
        warnings.warn(message, stacklevel=4)
    if isinstance(values, Tensor):
        values = values.detach().cpu()
    try:
        array = np.asarray(values)
    except ValueError:  # Its items differ in length.
        array = np.empty(0)
    if array.ndim != 1 or not array.size:
        raise UserError(f"`{name}` must be a flat sequence, with one value for each example.")
    return array


def _scores(scores: ArrayLike) -> np.ndarray:
    values = _flat(scores, "scores").astype(float)
    missing = np.count_nonzero(~np.isfinite(values))
    if missing:
        raise UserError(
            f"{missing} `scores` are not finite. A recorder gives NaN to examples that it has not "
            "seen: give those a score, as with `fillna`."
        )
    return values


def _codes(labels: ArrayLike) -> np.ndarray:
    """Number the classes from 0, whatever the labels are."""
    _, codes = np.unique(_flat(labels, "labels"), return_inverse=True)
    return codes
