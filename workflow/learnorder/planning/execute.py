"""The plain runner: for the Python function, and for machines that have no Snakemake."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from learnorder.core import calls
from learnorder.planning.catalogue import DOWNLOADS, Catalogue
from learnorder.planning.steps import Step, encode, walk

Perform = Callable[[str, Mapping[str, Any]], None]


def missing(value: Any) -> list[Step]:
    """The steps that must still be made before `value` can be read, each after its inputs."""
    wanted = [item for item in walk(value) if isinstance(item, Step) and not item.is_stored()]
    return list(dict.fromkeys(s for step in wanted for s in (*missing(step.arguments), step)))


def make(data: Catalogue, value: Any, perform: Perform = calls.call, at_once: int = 1) -> None:
    """Make what `value` needs. If `perform` starts processes, several jobs can train `at_once`."""
    plan, machine = data.plan, {"machine": encode(data.settings.machine)}
    wanted = [item for item in walk(value) if isinstance(item, Step) and not item.is_stored()]
    jobs = list(dict.fromkeys(plan.job_of[step] for step in wanted if step in plan.job_of))
    untrained = [run for job in jobs for run in job.runs if not run.is_stored()]
    if untrained:
        make(data, [run.arguments for run in untrained], perform, at_once)
    assignments = [job.call() | machine for job in jobs if not job.is_stored()]
    with ThreadPoolExecutor(at_once) as pool:
        each: Any = pool.map if at_once > 1 else map  # Only the main thread can catch SIGTERM.
        list(each(partial(perform, "training.jobs"), assignments))
    for step in wanted:
        if not step.is_stored():
            make(data, step.arguments, perform, at_once)
            for path in plan.needs(step.arguments):
                if path.parent == DOWNLOADS and not path.exists():
                    perform("data.download", data.download(path.name) | {"output": path})
            perform(step.module, step.call() | machine)
