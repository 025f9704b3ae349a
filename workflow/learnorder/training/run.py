"""One run from start to finish: resume, train, predict, and store the results with their record.

`jobs.py` calls `execute`. `Training` puts the run's parts together:

- The `Sequencer` gives each epoch's rows, and a `Feed` turns rows into batches of images.
- The `Task` is the objective: the loss, and what to store for each predicted example.
- The `Learner` takes the steps, and shows each to the *listeners*, such as the TensorBoard log.

*Curves* are predictions of a sample of each test set, made every few epochs. The run's file holds
the arrays `final/<test set>/...`, `epoch<N>/<test set>/...` for the curves, `train_loss`, and
`dynamics/...` if each example's training dynamics were recorded. `record.py` describes its record.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from learnorder.core import files
from learnorder.core.progress import Progress, log
from learnorder.core.streams import stream
from learnorder.orders.protocol import Listener
from learnorder.settings.spec import Recipe, Run
from learnorder.training import description, evaluate, examples, hardware, model, weights
from learnorder.training.checkpoint import Checkpoint
from learnorder.training.engine import Engine
from learnorder.training.examples import Selection
from learnorder.training.feed import Feed, open_feed
from learnorder.training.live_log import LiveLog
from learnorder.training.loop import Learner
from learnorder.training.record import RunInputs, RunMachine, RunRecord
from learnorder.training.sequencer import Sequencer
from learnorder.training.task import build_task


class Results(NamedTuple):
    """What a finished training gives."""

    arrays: files.Arrays  # The predictions and the losses, by their names in the run's file.
    diverged: bool


class Training:
    """A run's data, network and listeners, put together for the loop.

    Several methods take `after_batch`. They call it after each batch of training or prediction,
    at a point where `state_dict` can be saved.
    """

    def __init__(self, run: Run, engine: Engine, live_log: LiveLog | None = None) -> None:
        self.run = run
        self.engine = engine
        self.live_log = live_log
        self.train, self.tests = examples.partition(run)
        self.sequencer = Sequencer(run, self.train)
        targets = self.train.targets[self.train.rows]
        self.task = build_task(run.objective, targets, self.train.classes)
        self.task.smoothing = run.recipe.smoothing

        listeners: dict[str, Listener] = {"sequencer": self.sequencer}
        self.recorder = None
        if run.dynamics:
            # Loaded by name, so that an edit to the recorder does not outdate other runs.
            recorder_class = import_module("learnorder.training.recorder").Recorder
            self.recorder = recorder_class(len(self.train.targets))
            listeners["recorder"] = self.recorder
        if live_log:
            listeners["live_log"] = live_log

        feed = self.feed(self.train)
        network = self._build_network(feed)
        self.learner = Learner(
            network, self.task, _recipe(run), feed, self.sequencer.length, engine, listeners
        )
        self.curves: dict[int, files.Arrays] = {}  # The predictions after an epoch, by its number.
        self.machines = [self.machine()]  # A resumed run may have had others before.
        self.started = time.monotonic()

    def _build_network(self, feed: Feed) -> nn.Module:
        run = self.run
        if run.network.is_users:
            # Loaded by name, so that an edit to this module does not outdate other runs.
            users_networks = import_module("learnorder.training.networks._own")
            network = users_networks.build(run, feed.side, self.task.outputs)
        else:
            seed = run.weights_seed or run.seed  # A `weights_seed` is never 0.
            network = model.build(run.network, feed.side, self.task.outputs, seed, run.pretrained)
            model.adapt(network, feed, self.train.rows)  # Fits layers such as whitening.
        if run.nudge:  # Disturb the initial weights, to measure the rounding noise.
            model.nudge(network, run.nudge)
        return network

    def feed(self, selection: Selection) -> Feed:
        """Return the feed of the data set that the selection is from."""
        return open_feed(selection.spec.data, self.run.augmentation, self.engine)

    def machine(self) -> RunMachine:
        """Describe the hardware and the software that train here."""
        return {
            "device": hardware.device_name(self.engine.device),
            "threads": torch.get_num_threads(),
            "precision": str(self.engine.dtype).removeprefix("torch."),
            "compiled": self.learner.compiled is not None,
            "decode": self.learner.feed.decode,
            **hardware.versions(),
        }

    def fingerprints(self) -> dict[str, str]:
        """Return digests of the training examples, the first epoch's order and each test set."""
        first_order = self.sequencer.epoch(0).rows
        fingerprints = {
            "train": self.train.fingerprint(),
            "order": files.fingerprint(first_order)[:12],
        }
        for name, test in self.tests.items():
            fingerprints[f"test/{name}"] = test.fingerprint()
        return fingerprints

    def seconds(self) -> float:
        """Return how long the run has taken, with the time before it was resumed."""
        return time.monotonic() - self.started

    def state_dict(self) -> dict[str, Any]:
        curves = {}
        for epoch, predictions in self.curves.items():
            curves[epoch] = {key: torch.from_numpy(array) for key, array in predictions.items()}
        return {
            "learner": self.learner.state_dict(),
            "curves": curves,
            "machines": self.machines,
            "seconds": self.seconds(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.learner.load_state_dict(state["learner"])
        if state.get("grab"):  # Only a checkpoint of release 0.2.0 has it.
            self.sequencer.load_old_grab(state["grab"], self.learner.epoch)
        for epoch, predictions in state["curves"].items():
            self.curves[epoch] = {key: tensor.numpy() for key, tensor in predictions.items()}
        new_machines = [each for each in self.machines if each not in state["machines"]]
        self.machines = state["machines"] + new_machines
        self.started -= state["seconds"]

    def steps(self) -> Iterator[None]:
        """Train and yield after each step, up to the last epoch or the first that diverges."""
        learner = self.learner
        seed = self.run.augmentation_seed or self.run.seed
        while learner.epoch < self.run.recipe.epochs and not self._has_diverged():
            epoch = self.sequencer.epoch(learner.epoch)
            yield from learner.learn(epoch, self.train.targets, seed)

    def _epoch_losses(self) -> torch.Tensor:
        """Return the mean loss of each finished epoch."""
        return self.learner.losses[: self.learner.epoch]

    def _has_diverged(self) -> bool:
        return not self._epoch_losses().isfinite().all()

    def fit(self, after_batch: Callable[[], None]) -> None:
        """Take all remaining steps, and predict the points of the curves on the way."""
        self._extend_curves(after_batch)  # A resumed run may have stopped within a prediction.
        for _ in self.steps():
            after_batch()
            self._extend_curves(after_batch)

    def _extend_curves(self, after_batch: Callable[[], None]) -> None:
        """Predict a sample of each test set, if an epoch has just ended that is due for it."""
        curves = self.run.curves
        if not curves:
            return
        epoch, steps_into_epoch = divmod(self.learner.step, len(self.learner.batches))
        has_just_ended = epoch > 0 and steps_into_epoch == 0
        is_due = epoch % curves.every == 0 or epoch == self.run.recipe.epochs
        if not (has_just_ended and is_due):
            return
        if epoch in self.curves or self._has_diverged():
            return
        self.curves[epoch] = self.predict(self.learner.model, after_batch, curves.rows)
        if self.live_log:
            self.live_log.evaluated("curves", self.curves[epoch], self.tests)

    def predict(
        self, network: nn.Module, after_batch: Callable[[], None], sample: int | None = None
    ) -> files.Arrays:
        """Predict every test set, or `sample` rows of each. All runs draw the same sample."""
        arrays: files.Arrays = {}
        batch_size = self.run.recipe.batch_size
        for name, test in self.tests.items():
            rows = test.rows
            if sample:
                rows = stream(0, "curves").permutation(rows)[:sample]
            feed = self.feed(test)
            predictions = evaluate.predict(
                network, self.task, feed, rows, test.targets, batch_size, self.engine, after_batch
            )
            predictions["rows"] = rows.astype(np.int32)
            arrays |= _prefixed(name, predictions)
        return arrays

    def results(self, after_batch: Callable[[], None]) -> Results:
        """Predict the test sets with the final network, and gather all that is to be stored."""
        final = self.predict(self.learner.model, after_batch)
        if self.live_log:
            self.live_log.evaluated("final", final, self.tests)

        arrays = _prefixed("final", final)
        for epoch, predictions in self.curves.items():
            arrays |= _prefixed(f"epoch{epoch}", predictions)
        if self.recorder:
            arrays |= _prefixed("dynamics", self.recorder.arrays())
        arrays["train_loss"] = self._epoch_losses().cpu().numpy()
        outputs_are_finite = all(final[f"{name}/finite"].all() for name in self.tests)
        return Results(arrays, diverged=self._has_diverged() or not outputs_are_finite)


def _recipe(run: Run) -> Recipe:
    """Return the run's recipe, with the learning rate that was tuned for it, if one was."""
    if not run.tuned_lr:
        return run.recipe
    rate = float(files.load(run.tuned_lr, "lr"))
    return run.recipe.model_copy(update={"lr": rate})


def _prefixed(group: str, arrays: files.Arrays) -> files.Arrays:
    return {f"{group}/{key}": array for key, array in arrays.items()}


def execute(run: Run, output: Path, code: str, engine: Engine) -> bool:
    """Train a run, from its checkpoint if it has one, and write it to `output`.

    Args:
        run: The run's settings.
        output: The run's file. Its checkpoint and its weights lie beside it.
        code: The digest of the stages' versions, for the record.
        engine: The device and the arithmetic to train with.

    Returns:
        Whether SIGTERM arrived after the last batch. The run is then stored, and the job must stop.

    Raises:
        SystemExit: If SIGTERM arrives earlier. A checkpoint is saved first.
    """
    name = output.parent.name
    training = Training(run, engine, LiveLog.of(output, engine.machine, run.test_names))
    inputs: RunInputs = {
        "settings": run.model_dump(mode="json", exclude_defaults=True),
        "fingerprints": training.fingerprints(),
        "code": code,
    }
    # Within `with checkpoint`, SIGTERM waits for the end of a batch. A checkpoint that was saved
    # with other `inputs` is not resumed.
    checkpoint = Checkpoint(
        output.with_suffix(".checkpoint"),
        owner=files.digest(inputs),
        minutes=engine.machine.checkpoint_minutes,
    )
    with checkpoint:
        results = _finish(training, checkpoint, name)
        record = _record(training, inputs, results.diverged)
        _store(training, results, record, output)
        checkpoint.remove()
    if results.diverged:
        log.warning("Warning: %s diverged by epoch %d.", name, training.learner.epoch)
    log.info("%s: done in %.1f s", name, record["seconds"])
    return checkpoint.terminated


def _finish(training: Training, checkpoint: Checkpoint, name: str) -> Results:
    """Resume from the checkpoint, train to the end and predict, with progress and checkpoints."""
    learner = training.learner
    state = checkpoint.load()
    if state:
        training.load_state_dict(state)
        log.info("%s: resuming at step %d", name, learner.step)
    progress = Progress(name, learner.total_steps, "step", learner.step)

    def after_batch() -> None:
        progress.update(learner.step)
        checkpoint.tick(training.state_dict)

    live_log = training.live_log
    with live_log.writing(learner.step, learner.total_steps) if live_log else nullcontext():
        training.fit(after_batch)
        return training.results(after_batch)


def _record(training: Training, inputs: RunInputs, diverged: bool) -> RunRecord:
    record: RunRecord = {
        **inputs,
        "diverged": diverged,
        "curve_epochs": list(training.curves),
        "machines": training.machines,
        "seconds": round(training.seconds(), 2),
    }
    if training.run.pretrained:
        record["revision"] = training.learner.model.revision
    return record


def _store(training: Training, results: Results, record: RunRecord, output: Path) -> None:
    """Write the weights, if they are to be kept, and last the run's file, which marks it done."""
    learner = training.learner
    # A deleted run may have left its weights behind.
    output.with_suffix(description.SUFFIX).unlink(missing_ok=True)
    if description.are_kept(output, training.engine.machine) and not results.diverged:
        weights.save(output, training.run, learner.model, learner.feed.side, training.task.outputs)
    files.save(output, results.arrays, record, compress=True)
