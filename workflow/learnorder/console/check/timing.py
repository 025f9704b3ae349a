"""Check the device and the compiler, and time a few steps of each kind of work.

This is the second job of `check`, and runs where the training would. A kind is a network with its
batch size and data, or a pretrained model that gives features: see `records`. For a kind of run,
the real training loop takes a few steps of a stand-in, which has random pixels or a small sample of
the photographs. The result is a `Speed` in seconds for each image, which the report scales up.
"""

import importlib
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from time import monotonic as clock
from typing import NamedTuple

import numpy as np
import torch

from learnorder.console.check.records import (
    Kind,
    Shape,
    Speed,
    Survey,
    TimedFeatures,
    TimedRun,
    Timings,
)
from learnorder.core import files
from learnorder.data.images import Images, save_images
from learnorder.errors import UserError
from learnorder.features.frozen import Extractor
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Examples, Run
from learnorder.training import hardware, readiness
from learnorder.training.engine import Engine, start_engine
from learnorder.training.run import Training

SECONDS = 1  # How long each kind of work is timed.
MOST_STEPS = 60  # The length of a stand-in run. On a fast device it ends before `SECONDS` are over.
# A CPU needs minutes for a few full batches of a large network, yet a small batch takes the same
# time for each image. So a trial batch is timed first, and that timing is used if a step is slow.
TRIAL_PHOTOGRAPHS = 4
TRIAL_SMALL_IMAGES = 16
SLOW_STEP_SECONDS = 0.2


class Effort(NamedTuple):
    """How thoroughly a run is timed. The timed part lasts at least its steps and its seconds."""

    warming_steps: int
    timed_steps: int
    seconds: float
    test_batches: int


FULL = Effort(warming_steps=2, timed_steps=3, seconds=SECONDS, test_batches=3)
TRIAL = Effort(warming_steps=1, timed_steps=1, seconds=SLOW_STEP_SECONDS, test_batches=1)


class TimedSteps(NamedTuple):
    """When the warming steps ended, by the clock, and how long each later step took."""

    warm_at: float
    seconds_each: float


class _Enough(Exception):
    """Ends a training whose steps have been timed."""


def main(survey: Path, output: Path, machine: Machine) -> None:
    """Write the `Timings` of the kinds of work that the survey has found."""
    kinds = Survey.read(survey).kinds
    timings = Timings()
    if kinds:
        timings.start_up = _start_up_seconds()
    found = readiness.problems(machine)
    timings.problems += [str(problem) for problem in found if problem.fatal]
    timings.warnings += [str(problem) for problem in found if not problem.fatal]
    os.environ[readiness.TOLD] = "1"  # So that claiming the device does not warn again.

    # Compiling would take longer than the whole check.
    eager = machine.model_copy(update={"compile": False})
    with timings.noting(), hardware.claimed(eager) as device:
        timings.device = hardware.device_name(device)
        timings.is_gpu = device.type == "cuda"
        if machine.compile and not hardware.compiler_problems(device, machine):
            timings.passed.append("Compiler: present. The times are without it.")
        threads = torch.get_num_threads()
        stopwatch = Stopwatch(device, eager)
        for name, kind in kinds.items():
            torch.set_num_threads(min(threads, kind.resources.threads))
            with timings.noting():
                timings.speeds[name] = stopwatch.speed(kind)
    timings.write(output)


class Stopwatch:
    """Times kinds of work on one device."""

    def __init__(self, device: torch.device, machine: Machine) -> None:
        self.device = device
        self.machine = machine
        self.speeds: dict[str, Speed] = {}  # The timings so far, by a digest of the work.

    def speed(self, kind: Kind) -> Speed:
        """Time one kind of work. Raise a UserError if it does not fit the GPU."""
        try:
            if isinstance(kind.work, TimedRun):
                return self._of_run(kind.work, kind.shape)
            return _time_features(kind.work, self.device, self.machine)
        except torch.OutOfMemoryError:
            raise UserError(_too_large_message(kind.work)) from None

    def _of_run(self, run: TimedRun, shape: Shape) -> Speed:
        """Time a run. On a CPU, a trial with a small batch decides how large a batch is timed."""
        batch = run.recipe.batch_size
        # Only small images have a `side`.
        small_batch = TRIAL_SMALL_IMAGES if shape.side else TRIAL_PHOTOGRAPHS
        if self.device.type != "cpu" or batch <= small_batch:
            return self._time(run, shape, batch, FULL)

        trial = self._time_once(run, shape, small_batch, TRIAL)
        if trial.trained * small_batch >= SLOW_STEP_SECONDS:
            return trial

        # The timed steps of this batch take `SECONDS` together.
        affordable_batch = int(SECONDS / FULL.timed_steps / trial.trained)
        speed = self._time_once(run, shape, min(batch, affordable_batch), FULL)
        # The trial came first, and so has paid for most of the warming.
        return speed.model_copy(update={"warming": speed.warming + trial.warming})

    def _time_once(self, run: TimedRun, shape: Shape, batch: int, effort: Effort) -> Speed:
        """Like `_time`, but kinds that differ only in their own batch size share the timing."""
        but_for_recipe = run.model_dump(mode="json", exclude={"recipe"})
        key = files.digest([but_for_recipe, run.recipe.optimizer, shape.side, batch, list(effort)])
        if key not in self.speeds:
            self.speeds[key] = self._time(run, shape, batch, effort)
        return self.speeds[key]

    def _time(self, run: TimedRun, shape: Shape, batch: int, effort: Effort) -> Speed:
        with tempfile.TemporaryDirectory() as scratch:
            stand_in = _stand_in(run, shape, batch, batch * effort.test_batches, Path(scratch))
            engine = start_engine(self.device, self.machine, run.precision, run.deterministic)
            return _time_run(stand_in, engine, effort)


def _start_up_seconds() -> float:
    """Return the processor time that this process has needed to import what a training imports.

    In a forked process this is next to nothing. The report then does not use it, since the
    training jobs will be forked too.
    """
    importlib.import_module("torch._dynamo")  # The optimisers load it with their first step.
    return time.process_time()


def _stand_in(run: TimedRun, shape: Shape, batch: int, test_rows: int, folder: Path) -> Run:
    """Return a one-epoch run of this kind, on a few images of the right form that are repeated."""
    rng = np.random.default_rng(0)
    data = shape.sample or folder / "images.npz"
    if shape.side:
        labels = np.arange(max(256, shape.classes)) % shape.classes
        pixels = rng.integers(256, size=(len(labels), shape.side, shape.side, 3), dtype=np.uint8)
        save_images(data, Images(pixels, labels))
    count = len(files.load(data, "labels"))

    # One file serves as the split and as the scores to learn. Row 0 is kept for the test set alone,
    # since a run refuses test rows that it also trains on.
    split = folder / "split.npz"
    arrays = {
        "train": np.resize(np.arange(1, count), batch * MOST_STEPS),
        "test": np.zeros(test_rows, int),
        "targets": rng.random(count, np.float32),
    }
    files.save(split, arrays)
    targets = None if run.objective.name == "classes" else split

    changes = {
        "seed": 0,
        "augmentation": run.augmentation.model_copy(update={"windowed": 0}),
        "recipe": run.recipe.model_copy(update={"batch_size": batch, "epochs": 1}),
        "train": Examples(data=data, split=split, part="train", targets=targets),
        "tests": {"test": Examples(data=data, split=split, part="test", targets=targets)},
    }
    return Run.model_validate(dict(run) | changes)


def _time_run(run: Run, engine: Engine, effort: Effort) -> Speed:
    """Time the setting up of a run, its steps and its predictions."""
    batch = run.recipe.batch_size
    started = clock()
    training = Training(run, engine)
    steps = _time_steps(training, effort)

    model = training.learner.model
    training.predict(model, lambda: None, sample=batch)  # To warm up.
    prediction_started = clock()
    predictions = training.predict(model, lambda: None)
    prediction_ended = clock()
    test_rows = batch * effort.test_batches

    # Set the run up again, to time that alone. The first time also paid for what a process does
    # only once. That is the warming: what the start took beyond a set-up and ordinary steps.
    Training(run, engine)
    setting_up = clock() - prediction_ended
    expected_until_warm = setting_up + effort.warming_steps * steps.seconds_each
    return Speed(
        warming=max(steps.warm_at - started - expected_until_warm, 0),
        setting_up=setting_up,
        trained=steps.seconds_each / batch,
        predicted=(prediction_ended - prediction_started) / test_rows,
        bytes_per_image=sum(each.nbytes for each in predictions.values()) / test_rows,
        # The weights, and up to two copies' worth of the optimiser's state.
        checkpoint_bytes=3 * sum(each.nbytes for each in model.parameters()),
    )


def _time_steps(training: Training, effort: Effort) -> TimedSteps:
    """Train for a few steps to warm up, and then for a few that are timed."""
    learner = training.learner
    warm = 0.0

    def after_batch() -> None:
        nonlocal warm
        timed_steps = learner.step - effort.warming_steps
        if timed_steps == 0:
            learner.losses.cpu()  # Wait for the device.
            warm = clock()
        elif timed_steps >= effort.timed_steps and clock() - warm >= effort.seconds:
            raise _Enough

    with suppress(_Enough):
        training.fit(after_batch)
    learner.losses.cpu()
    timed_steps = learner.step - effort.warming_steps
    return TimedSteps(warm_at=warm, seconds_each=(clock() - warm) / timed_steps)


def _time_features(work: TimedFeatures, device: torch.device, machine: Machine) -> Speed:
    """Time the loading of a pretrained model, and its passes over random images."""
    started = clock()
    engine = start_engine(device, machine, work.precision, deterministic=True)
    extract = Extractor(work.model, work.size, engine)
    batch = _features_batch(work.size, device)
    images = torch.rand(batch, 3, work.size, work.size, device=device)
    features = extract(images)
    warmed = clock()
    passes = 0
    while not passes or clock() - warmed < SECONDS:
        extract(images)
        passes += 1
    each = (clock() - warmed) / (passes * batch)
    return Speed(warming=warmed - started, predicted=each, bytes_per_image=features[0].nbytes)


def _features_batch(size: int, device: torch.device) -> int:
    """Return a batch size with which one pass over images of this side is short."""
    if device.type == "cuda":
        return 256
    return 8 if size > 100 else 32


def _too_large_message(work: TimedRun | TimedFeatures) -> str:
    if isinstance(work, TimedFeatures):
        return "A pretrained model does not fit the GPU. Use a larger one, or a smaller image size."
    return (
        f"{work.network.name} does not fit the GPU with batches of {work.recipe.batch_size}. "
        "Use a larger GPU, or lower the batch size, which makes it another experiment."
    )
