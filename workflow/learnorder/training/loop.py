"""The training loop. The network, the objective, the order and the schedule are passed in."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
import torch
from torch import nn

from learnorder.settings.spec import Recipe
from learnorder.training import schedule
from learnorder.training.engine import Engine
from learnorder.training.feed import Feed
from learnorder.training.model import training_operations


class Learner:
    """A model, its optimiser, and how far they have come."""

    def __init__(
        self,
        model: nn.Module,
        loss: nn.Module,
        recipe: Recipe,
        feed: Feed,
        examples: int,
        engine: Engine,
    ) -> None:
        recipe = schedule.fitted(recipe, examples)
        self.recipe, self.feed, self.engine = recipe, feed, engine
        self.batches = schedule.batches(examples, recipe.batch_size)
        operations = training_operations(model, feed.side) * examples * recipe.epochs
        self.model = model.to(engine.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.loss = loss.to(engine.device)
        self.compiled = None
        if examples >= recipe.batch_size and engine.compiles(operations):
            zeros = np.zeros(recipe.batch_size, np.int64)
            (trial,) = feed.augmented(zeros, zeros, 0, [slice(0, len(zeros))])
            self.compiled = engine.compile(self.model, trial)
        self.optimisers = _optimisers(self.model, recipe)
        self.shares = {
            key: each.defaults["lr"] / recipe.lr for key, each in self.optimisers.items()
        }
        self.scaler = torch.GradScaler(engine.device.type, enabled=engine.dtype == torch.float16)
        self.recorder: Any = None  # A `Recorder`, if the run asks for one.
        self.step = 0
        self.losses = torch.zeros(recipe.epochs, device=engine.device)

    @property
    def epoch(self) -> int:
        """The number of finished epochs."""
        return self.step // len(self.batches)

    def learn(
        self, rows: np.ndarray, visits: np.ndarray, targets: np.ndarray, seed: int
    ) -> Iterator[None]:
        """Take what remains of the epoch's steps on `rows`, and pause after each.

        Nothing in a step reads a value back from the device.
        """
        epoch, start = divmod(self.step, len(self.batches))
        remaining = self.batches[start:]
        wanted = torch.from_numpy(targets[rows]).to(self.engine.device)
        index = torch.from_numpy(rows).to(self.engine.device)
        self.model.train()
        fed = self.feed.augmented(rows, visits, seed, remaining, epoch / self.recipe.epochs)
        for batch, images in zip(remaining, fed, strict=True):
            rate = schedule.rate(self.recipe, self.step, len(self.batches))
            for key, optimiser in self.optimisers.items():
                optimiser.param_groups[0]["lr"] = rate * self.shares[key]
                optimiser.zero_grad()
            # Short batches and windows are not worth compilations of their own.
            whole = (len(images), images.shape[-1]) == (self.recipe.batch_size, self.feed.side)
            forward = self.compiled if whole and self.compiled is not None else self.model
            with self.engine.autocast():
                outputs = forward(images)
            if self.recorder:
                self.recorder.update(index[batch], outputs, wanted[batch])
            loss = self.loss(outputs, wanted[batch])
            self.scaler.scale(loss).backward()
            for optimiser in self.optimisers.values():
                self.scaler.step(optimiser)
            self.scaler.update()
            self.losses[epoch].add_(loss.detach(), alpha=len(images) / len(rows))
            self.step += 1
            yield

    def state_dict(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            **{key: optimiser.state_dict() for key, optimiser in self.optimisers.items()},
            "scaler": self.scaler.state_dict(),
            "step": self.step,
            "losses": self.losses,
            "recorder": self.recorder and self.recorder.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        for key, optimiser in self.optimisers.items():
            optimiser.load_state_dict(state[key])
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        if self.recorder:
            self.recorder.load_state_dict(state["recorder"])
        self.step = state["step"]
        self.losses.copy_(state["losses"])


def _optimisers(model: nn.Module, recipe: Recipe) -> dict[str, torch.optim.Optimizer]:
    """By their names in a checkpoint."""
    shared: dict[str, Any] = {"lr": recipe.lr, "weight_decay": recipe.weight_decay, "fused": True}
    parameters = list(model.parameters())
    if recipe.optimizer == "muon":  # Loaded by name, so that other runs do not depend on it.
        muon = import_module("learnorder.training.muon").Muon
        filters = [each for each in parameters if each.ndim == 4]
        rest = [each for each in parameters if each.ndim != 4]
        shared["lr"] *= recipe.adam_share
        return {
            "muon": muon(filters, recipe.lr, recipe.momentum),
            "optimiser": torch.optim.AdamW(rest, **shared),
        }
    if recipe.optimizer != "sgd":
        kind = torch.optim.AdamW if recipe.optimizer == "adamw" else torch.optim.Adam
        return {"optimiser": kind(parameters, **shared)}
    sgd = torch.optim.SGD(parameters, momentum=recipe.momentum, **shared)
    if recipe.momentum:
        # Fused SGD leaves these uninitialised if float16 overflows in the very first step.
        for parameter in parameters:
            sgd.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)
    return {"optimiser": sgd}
