"""Make steps one after another in this process, for machines that have no Snakemake."""

import importlib
import inspect
from typing import Any

from learnorder import job
from learnorder.planning.catalogue import DOWNLOADS
from learnorder.planning.experiments import Experiments
from learnorder.planning.steps import Step, walk


def missing(value: Any) -> list[Step]:
    """The steps that must still be made before `value` can be read, each after its inputs."""
    wanted = [item for item in walk(value) if isinstance(item, Step) and not item.path.exists()]
    return list(dict.fromkeys(s for step in wanted for s in (*missing(step.arguments), step)))


def make(work: Experiments, value: Any) -> None:
    machine = {"machine": work.settings.machine}
    for step in missing(value):
        if step.path.exists():  # An earlier job trained it along with its other runs.
            continue
        if training := work.plan.job_of.get(step):
            make(work, [run.arguments for run in training.runs])
            job.call("training.jobs", training.call() | machine)
            continue
        for path in work.plan.needs(step.arguments)[0]:
            if path.parent == DOWNLOADS and not path.exists():
                job.call("data.download", work.data.download(path.name) | {"output": path})
        main = importlib.import_module(f"learnorder.{step.module}").main
        on_device = "machine" in inspect.signature(main).parameters
        job.call(step.module, step.call() | (machine if on_device else {}))
