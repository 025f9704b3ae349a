"""The rows of each epoch of a run, from whichever order the run names.

A *row* is an example's number in the whole data set, as the loop uses it. A *position* is its
number as the order uses it. An order plug-in sees only the training rows, so its positions are
indices into those. For every other order, positions and rows are the same. The orders themselves
know nothing of this, so the `rows` of their answers hold positions.

`run.py` asks for each `epoch`, and the loop calls `observe` after each step. An order *listens* if
its epochs depend on those steps, as GraB's do. Only then is there any state to save. A *visit* is
one appearance of a row in the training. Visits are counted so that an image's augmentation differs
each time, and yet does not depend on where in the epoch it comes.
"""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import torch

from learnorder.core import files, plugins
from learnorder.errors import UserError
from learnorder.orders.epochs import Epochs
from learnorder.orders.file import read_order
from learnorder.orders.fixed import Replayed, Shuffled
from learnorder.orders.pool import Pool
from learnorder.orders.protocol import Draw, Listener, Order, TrainingStep
from learnorder.settings.spec import Listening, Run
from learnorder.training import schedule
from learnorder.training.examples import Selection


class Epoch(NamedTuple):
    """What the loop trains on in one epoch. The arrays are parallel."""

    rows: np.ndarray
    visits: np.ndarray  # Earlier visits to each row, which seed its augmentation.
    weights: np.ndarray | None = None  # Each row's weight in the loss.


class Sequencer(Listener):
    """Asks the run's order for each epoch, and passes the loop's steps back to it.

    It translates between positions and rows, and counts each row's visits. Every epoch has
    `length` rows.
    """

    def __init__(self, run: Run, train: Selection) -> None:
        data_set_size = len(train.targets)  # `train` has every row's target, but only some `rows`.
        self.row_of_position = train.rows if run.listening else np.arange(data_set_size)
        order = _order_of(run, train)

        # `Epochs` checks the order's answers. It draws epoch 0 at once, and keeps the `latest`.
        self.epochs = Epochs(order, len(self.row_of_position))
        self.listens = order.listens
        self.needs_head_inputs = order.needs_head_inputs
        self.drawn_length = len(self.epochs.latest.rows)  # Before `drop_last` shortens it.
        self.length = self.drawn_length
        if run.drop_last and self.length > run.recipe.batch_size:
            self.length -= self.length % run.recipe.batch_size

        self.position_of_row = torch.zeros(data_set_size, dtype=torch.int64)
        self.position_of_row[self.row_of_position] = torch.arange(len(self.row_of_position))
        # For an order that listens: how often each position came before the latest epoch.
        self.visit_counts = np.zeros(len(self.row_of_position), np.int64)

    def epoch(self, number: int) -> Epoch:
        """Return an epoch, counted from 0. If the order listens, ask for them in sequence."""
        starts_new_epoch = number != self.epochs.number
        if self.listens and starts_new_epoch:
            last_positions = self.epochs.latest.rows
            self.visit_counts += np.bincount(last_positions, minlength=len(self.row_of_position))
        draw = self.epochs.draw(number)
        if len(draw.rows) != self.drawn_length:
            raise UserError(
                f"The order gives {self.drawn_length:,} rows for the first epoch, but "
                f"{len(draw.rows):,} for a later one. The schedule needs epochs of one length."
            )
        positions = draw.rows[: self.length]
        weights = None if draw.weights is None else draw.weights[: self.length]
        if self.listens:
            in_earlier_epochs = self.visit_counts[positions]
        else:
            # This assumes that a fixed order visits each position equally often in every epoch.
            # Where it does not, the count is inexact, which affects only the augmentation.
            in_earlier_epochs = number * np.bincount(positions)[positions]
        visits = in_earlier_epochs + _repeats(positions)
        return Epoch(self.row_of_position[positions], visits, weights)

    def observe(self, step: TrainingStep) -> None:
        if self.listens:
            self.position_of_row = self.position_of_row.to(step.rows.device)
            self.epochs.order.observe(step._replace(rows=self.position_of_row[step.rows]))

    def state_dict(self) -> dict[str, Any]:
        if not self.listens:
            return {}
        return {"epochs": self.epochs.state_dict(), "seen": torch.from_numpy(self.visit_counts)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if self.listens:
            self.epochs.load_state_dict(state["epochs"])
            self.visit_counts = state["seen"].numpy().copy()

    def load_old_grab(self, state: dict[str, Any], epoch: int) -> None:
        """Go on from a checkpoint of release 0.2.0, which holds GraB's own state and no more."""
        self.epochs.order.load_state_dict(state)
        self.epochs.number = epoch
        self.epochs.latest = Draw(state["order"].numpy())
        self.visit_counts[:] = epoch  # GraB visits each training row once an epoch.


def _order_of(run: Run, train: Selection) -> Order:
    """Return the order that the run names: a plug-in, stored files, or else a shuffle."""
    if run.listening:  # It names a plug-in class, which may listen but need not.
        order = _plug_in(run, run.listening, train)
    elif run.order or run.orders:
        order = _stored(run, train)
    else:
        order = Shuffled(train.rows, run.seed)
    if not run.grab:
        return order
    # GraB starts from that order's first epoch. With an import statement, an edit to GraB would
    # count as a change to the code of every run, and all would be trained again.
    first_epoch = order.order(0)
    return import_module("learnorder.training.grab").Grab(first_epoch)


def _stored(run: Run, train: Selection) -> Order:
    """Replay saved orders: `run.order` is one file for all epochs, `run.orders` one for each."""
    orders = []
    for path in [run.order] if run.order else run.orders:
        order = read_order(path)
        if not np.isin(order, train.rows).all():
            raise UserError(f"{path} holds rows that are not training rows.")
        orders.append(order)
    return Replayed(orders)


def _plug_in(run: Run, spec: Listening, train: Selection) -> Order:
    """Create the order class that `spec` names, on the pool of the training rows."""
    pixels = files.load(spec.pixels, "features")[train.rows] if spec.pixels else None
    pool = Pool(train.targets[train.rows], pixels)
    kind = plugins.function("orders", spec.kind)
    recipe = schedule.fitted(run.recipe, len(train.rows))
    # The class gets `epochs` and `batch_size` only if it has such parameters.
    given = plugins.asked(kind, epochs=recipe.epochs, batch_size=recipe.batch_size)
    if spec.scores:
        # They are stored in the order of the training rows, and so by position.
        given["scores"] = files.load(spec.scores, "score")
    return kind(pool, run.seed, **given, **spec.options)


def _repeats(rows: np.ndarray) -> np.ndarray:
    """For each entry, count the earlier entries with the same row: 7, 3, 7 gives 0, 0, 1."""
    by_row = np.argsort(rows, kind="stable")
    sorted_rows = rows[by_row]
    repeats = np.empty_like(rows)
    repeats[by_row] = np.arange(len(rows)) - np.searchsorted(sorted_rows, sorted_rows)
    return repeats
