"""How `check` times each kind of work."""

import pytest
from helpers import CPU, NETWORK

from learnorder.console.check import timing
from learnorder.console.check.records import Kind, Shape, Speed, TimedRun
from learnorder.settings.machine import Machine, Resources


def timed_run(batch_size):
    recipe = {"optimizer": "sgd", "lr": 0.1, "batch_size": batch_size, "epochs": 1}
    return TimedRun(network=NETWORK, objective={"name": "classes"}, recipe=recipe, augmentation={})


@pytest.mark.parametrize(
    ("image_seconds", "batches"), [(1e-4, [16, 256, 512]), (5e-3, [16, 66]), (0.05, [16])]
)
def test_a_cpu_times_a_slow_network_once_and_on_a_small_batch(monkeypatch, image_seconds, batches):
    timed = []

    def time_run(run, engine, effort):
        timed.append(run.recipe.batch_size)
        return Speed(trained=image_seconds)

    monkeypatch.setattr(timing, "_time_run", time_run)
    stopwatch = timing.Stopwatch(CPU, Machine())
    shape = Shape(rows=9, classes=2, side=8)
    for batch_size in (256, 512):
        resources = Resources(threads=1, mem_mb=1, minutes=1)
        kind = Kind(work=timed_run(batch_size), shape=shape, resources=resources)
        assert stopwatch.speed(kind).trained == image_seconds
    assert timed == batches
