"""What is still to do for some part of a plan, and a plain runner that does it without Snakemake.

The runner serves the Python functions, `learnorder.train` and `learnorder.measure`.

A `value` here is a step, or any list, mapping or dataclass that holds steps. A step's arguments
hold the steps that it reads, so following them walks the graph. A job makes one step, or trains
several runs in turn.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from learnorder.core import calls
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import TRAINING, Arguments, Job, Step, ancestry, encode, needs
from learnorder.settings.machine import Resources
from learnorder.settings.model import Settings

PACKED_PHOTOGRAPHS = "data.imagenet.store"
Perform = Callable[[str, Arguments], None]  # It calls a module's `main`.


def resources_for(steps: Iterable[Step], settings: Settings) -> Resources:
    """Return the larger resources if a step builds on packed photographs, and else the usual."""
    modules = {each.module for step in steps for each in ancestry(step)}
    return settings.photo_resources if PACKED_PHOTOGRAPHS in modules else settings.resources


def missing(value: Any) -> list[Step]:
    """Return the steps that must still be made before `value` can be read, each after its inputs.

    The inputs of a step that is already stored are not needed, even if they have been deleted.
    """
    steps = []
    for step in _not_stored(value):
        steps += [*missing(step.arguments), step]
    return list(dict.fromkeys(steps))


def make(catalogue: Catalogue, value: Any, perform: Perform = calls.call, at_once: int = 1) -> None:
    """Make every stored file that `value` needs.

    Args:
        value: A step, or anything that holds steps.
        perform: Runs one job. By default it does so in this process.
        at_once: How many jobs may train side by side, if `perform` starts processes.
    """
    jobs = list(dict.fromkeys(map(catalogue.plan.job, _not_stored(value))))
    if not jobs:
        return
    make(catalogue, [job.arguments for job in jobs], perform, at_once)  # First, what they read.

    def run(job: Job) -> None:
        if _not_stored(job.steps):  # It may have been made since, as the input of another.
            perform(job.module, encode(job.arguments | {"machine": catalogue.settings.machine}))

    if at_once > 1 and all(job.module == TRAINING for job in jobs):
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(run, jobs))
    else:
        for job in jobs:  # In the main thread, which alone can catch SIGTERM.
            run(job)


def _not_stored(value: Any) -> list[Step]:
    return [item for item in needs(value) if isinstance(item, Step) and not item.is_stored()]
