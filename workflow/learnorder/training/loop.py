"""The training loop. Its network, objective, rows, schedule and listeners are all passed in.

`run.py` calls `Learner.learn` for each epoch. That is a generator which yields after every step, so
that the caller can save a checkpoint there. The count `step` says where in which epoch to resume.

A *listener* is shown a record of each step. An adaptive order, the recorder of training dynamics
and the TensorBoard log all follow the training in that way. The *head* is the network's last linear
layer, whose inputs a listener may ask for.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.orders.protocol import Listener, TrainingStep
from learnorder.settings.spec import Recipe
from learnorder.training import schedule
from learnorder.training.engine import Engine
from learnorder.training.feed import Feed
from learnorder.training.model import training_operations
from learnorder.training.optimisers import build_optimisers
from learnorder.training.sequencer import Epoch


class Learner:
    """Trains a model step by step, and holds all that is needed to resume.

    Args:
        model: The network. It is moved to the engine's device.
        loss: Takes a batch's outputs and targets, and its weights if the order gives any.
        recipe: The optimiser, the batch size and the schedule of the learning rate.
        feed: Gives the images of each batch.
        examples: The number of rows in an epoch.
        engine: The device and the arithmetic.
        listeners: The objects that observe each step, by their keys in a checkpoint.
    """

    def __init__(
        self,
        model: nn.Module,
        loss: nn.Module,
        recipe: Recipe,
        feed: Feed,
        examples: int,
        engine: Engine,
        listeners: Mapping[str, Listener] | None = None,
    ) -> None:
        # On a small data set, this may shrink the batch size.
        recipe = schedule.fitted(recipe, examples)
        self.recipe = recipe
        self.feed = feed
        self.engine = engine
        self.batches = schedule.batches(examples, recipe.batch_size)
        self.total_steps = recipe.epochs * len(self.batches)
        self.listeners = dict(listeners or {})
        self.needs_head_inputs = any(each.needs_head_inputs for each in self.listeners.values())

        operations = training_operations(model, feed.side) * examples * recipe.epochs
        self.model = model.to(engine.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.loss = loss.to(engine.device)
        self.compiled = None
        # The compiled model takes only full batches, and does not give the head's inputs.
        can_compile = examples >= recipe.batch_size and not self.needs_head_inputs
        if can_compile and engine.compiles(operations):
            self.compiled = engine.compile(self.model, self._trial_batch())

        self.optimisers = build_optimisers(self.model, recipe)
        # Each optimiser's learning rate, as a multiple of the schedule's.
        self.rate_shares = {
            name: optimiser.defaults["lr"] / recipe.lr
            for name, optimiser in self.optimisers.items()
        }
        # Unless the run is in float16, the scaler passes everything through unchanged.
        self.scaler = torch.GradScaler(engine.device.type, enabled=engine.dtype == torch.float16)
        self.step = 0  # The number of finished steps.
        self.losses = torch.zeros(recipe.epochs, device=engine.device)  # Each epoch's mean loss.

    def _trial_batch(self) -> Tensor:
        """Return a full batch of copies of the first image, to compile the model with."""
        zeros = np.zeros(self.recipe.batch_size, np.int64)
        (images,) = self.feed.augmented(zeros, zeros, 0, [slice(0, len(zeros))])
        return images

    @property
    def epoch(self) -> int:
        """The number of finished epochs."""
        return self.step // len(self.batches)

    def learn(self, epoch: Epoch, targets: np.ndarray, seed: int) -> Iterator[None]:
        """Take what remains of the epoch's steps, and yield after each.

        `targets` has one entry for each row of the whole data set. `seed` seeds the augmentation,
        together with `epoch.visits`, which counts how often each row has come before.
        Nothing in a step reads a value back from the device, unless a listener does.
        """
        epoch_number, first_batch = divmod(self.step, len(self.batches))
        remaining = self.batches[first_batch:]
        device = self.engine.device
        row_targets = torch.from_numpy(targets[epoch.rows]).to(device)
        rows = torch.from_numpy(epoch.rows).to(device)
        weights = None if epoch.weights is None else torch.from_numpy(epoch.weights).to(device)
        share_done = epoch_number / self.recipe.epochs
        image_batches = self.feed.augmented(epoch.rows, epoch.visits, seed, remaining, share_done)

        self.model.train()
        for batch, images in zip(remaining, image_batches, strict=True):
            rate = schedule.rate(self.recipe, self.step, len(self.batches))
            for name, optimiser in self.optimisers.items():
                optimiser.param_groups[0]["lr"] = rate * self.rate_shares[name]
                optimiser.zero_grad()

            outputs, head_inputs = self._forward(images)
            if weights is None:
                loss = self.loss(outputs, row_targets[batch])
            else:
                loss = self.loss(outputs, row_targets[batch], weights[batch])
            self.scaler.scale(loss).backward()
            for optimiser in self.optimisers.values():
                self.scaler.step(optimiser)
            self.scaler.update()
            self.losses[epoch_number].add_(loss.detach(), alpha=len(images) / len(rows))
            self.step += 1

            record = TrainingStep(
                rows[batch], outputs.detach(), row_targets[batch], loss.detach(), rate, head_inputs
            )
            for listener in self.listeners.values():
                listener.observe(record)
            yield

    def _forward(self, images: Tensor) -> tuple[Tensor, Tensor | None]:
        """Return the outputs, and the head's inputs if a listener needs them."""
        # A short batch or a smaller crop runs uncompiled: its shape would need a new compilation.
        is_full_size = len(images) == self.recipe.batch_size and images.shape[-1] == self.feed.side
        with self.engine.autocast():
            if self.needs_head_inputs:
                return self.model.with_head_inputs(images)
            if is_full_size and self.compiled is not None:
                return self.compiled(images), None
            return self.model(images), None

    def state_dict(self) -> dict[str, Any]:
        state = {
            "model": self.model.state_dict(),
            "scaler": self.scaler.state_dict(),
            "step": self.step,
            "losses": self.losses,
        }
        for name, optimiser in self.optimisers.items():
            state[name] = optimiser.state_dict()
        for name, listener in self.listeners.items():
            state[name] = listener.state_dict()
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        for name, optimiser in self.optimisers.items():
            optimiser.load_state_dict(state[name])
        for name, listener in self.listeners.items():
            if name in state:  # The live log may have been off when the state was saved.
                listener.load_state_dict(state[name])
        if state["scaler"]:  # It is empty unless the run was in float16.
            self.scaler.load_state_dict(state["scaler"])
        self.step = state["step"]
        self.losses.copy_(state["losses"])
