"""Try a few steps of a run before many like it start: are they right, and how long is a run?

`measure.runs` starts this as a process of its own, once for each network and batch size. The trial
is thrown away, and only its `Verdict` is kept.

Compiled steps are compared with eager float32 steps on the same batches and weights. Sixteen-bit
arithmetic alone moves a gradient, so the eager steps at the run's own precision set the tolerance.
"""

import copy
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from learnorder.core import files
from learnorder.measure.verdict import Verdict
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision, Run
from learnorder.training import hardware
from learnorder.training.engine import start_engine
from learnorder.training.run import Training

COMPARED_STEPS = 4  # A CUDA graph that replays a stale batch is wrong from the second on.
WINDOWS = 7  # The speed of a step is the median over this many stretches of time.
WINDOW_SECONDS = 0.3
# A compiled gradient's relative error may be ERROR_FACTOR times the eager one's, plus ERROR_FLOOR.
ERROR_FACTOR = 3
ERROR_FLOOR = 0.02
PREDICTION_SHARE = 0.5  # A predicted batch costs this share of a step. It is never compiled.


class Sample(NamedTuple):
    """The weights before a step, and the gradient that the step found."""

    weights: dict[str, Tensor]
    gradient: Tensor


def _start(run: Run, device: torch.device, machine: Machine, precision: Precision) -> Training:
    return Training(run, start_engine(device, machine, precision, run.deterministic))


def _gradient(training: Training) -> Tensor:
    parameters = training.learner.model.parameters()
    return torch.cat([each.grad.flatten() for each in parameters if each.grad is not None])


def _first_samples(training: Training, steps: Iterator[None]) -> list[Sample]:
    """Take the first steps. `steps` is `training.steps()`, of which each `next` takes one."""
    learner = training.learner
    samples = []
    for _ in range(min(COMPARED_STEPS, learner.total_steps)):
        weights = copy.deepcopy(learner.model.state_dict())
        next(steps)
        samples.append(Sample(weights, _gradient(training)))
    return samples


def _gradients_at(training: Training, samples: list[Sample]) -> list[Tensor]:
    """Repeat the sampled steps, each from the weights that it had."""
    steps = training.steps()
    gradients = []
    for sample in samples:
        training.learner.model.load_state_dict(sample.weights)
        next(steps)
        gradients.append(_gradient(training))
    return gradients


def _relative_error(found: Tensor, exact: Tensor) -> float:
    return float((found - exact).norm() / exact.norm())


def _disagreement(run: Run, device: torch.device, machine: Machine, samples: list[Sample]) -> str:
    """Say how the compiled steps differ from eager ones, or nothing if they agree."""
    eager = machine.model_copy(update={"compile": False})
    exact = _gradients_at(_start(run, device, eager, "float32"), samples)
    rounded = _gradients_at(_start(run, device, eager, run.precision), samples)
    for step, sample in enumerate(samples):
        if not rounded[step].isfinite().all():  # float16 overflows until its scale has settled.
            continue
        error = _relative_error(sample.gradient, exact[step])
        tolerance = ERROR_FACTOR * _relative_error(rounded[step], exact[step]) + ERROR_FLOOR
        if not error <= tolerance:  # Also if the error is NaN.
            return (
                f"The compiled gradient of step {step + 1} is {error:.1%} off the eager float32 "
                f"one, and rounding explains {tolerance:.1%} at most."
            )
    return ""


def _seconds_per_step(training: Training, steps: Iterator[None]) -> float:
    """Return the median over some time windows. One may stall, as at the first short batch."""
    learner = training.learner
    learner.losses.cpu()  # Wait for the device.
    windows: list[float] = []
    while len(windows) < WINDOWS:
        started = time.monotonic()
        first_step = learner.step
        for _ in steps:
            if time.monotonic() - started > WINDOW_SECONDS:
                break
        learner.losses.cpu()
        if learner.step == first_step:  # The whole run was shorter.
            break
        windows.append((time.monotonic() - started) / (learner.step - first_step))
    return statistics.median(windows or [0])


def _predicted_batches(training: Training) -> float:
    """Count the batches that the run predicts, along its curves and at its end."""
    run = training.run
    rows = 0
    for test in training.tests.values():
        rows += len(test.rows)
        if run.curves:
            points = run.recipe.epochs // run.curves.every
            rows += points * min(run.curves.rows, len(test.rows))
    return rows / training.learner.recipe.batch_size


def main(run: Run, machine: Machine, output: Path) -> None:
    """Try the run's first steps, and write the `Verdict` to `output`."""
    with hardware.claimed(machine) as device:
        started = time.monotonic()
        training = _start(run, device, machine, run.precision)
        set_up_seconds = time.monotonic() - started
        steps = training.steps()
        samples = _first_samples(training, steps)
        step_seconds = _seconds_per_step(training, steps)
        is_compiled = training.learner.compiled is not None
        fault = _disagreement(run, device, machine, samples) if is_compiled else ""

    steps_worth = training.learner.total_steps + PREDICTION_SHARE * _predicted_batches(training)
    verdict = Verdict(
        is_compiled=is_compiled,
        fault=fault,
        run_seconds=steps_worth * step_seconds,
        set_up_seconds=set_up_seconds,
    )
    files.write_text(output, verdict.model_dump_json())
