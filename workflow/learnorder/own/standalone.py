"""Make the scores without Snakemake, in the working folder: the job behind `scoring`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from learnorder import bundle, files
from learnorder.own.difficulty_tables import columns
from learnorder.own.launch import cores, launch
from learnorder.own.plan import Own
from learnorder.own.rows import Joined
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import Plan, TrainingJob, ancestry, encode
from learnorder.training.gpus import visible_gpus


def main(given: dict[str, Any], output: Path) -> None:
    """Each step is the workflow's own job, with as many threads, so the bits are the same."""
    settings = bundle.shipped(bundle.root(), given)
    plan = Plan(settings.keep_old_runs)
    wanted = Own(Catalogue(plan, settings)).difficulty
    here, resources = cores(), settings.own_resources
    machine, reading = {"machine": encode(settings.machine)}, min(resources.reading_threads, here)
    extras = {"own.prepare": {"threads": reading}, "own.features": machine, "own.judge": machine}
    *inputs, last = ancestry(wanted["scores"])
    waiting = [step for step in inputs if not step.path.exists()]
    for step in waiting:
        if step not in plan.job_of:
            launch(step.module, step.call() | extras.get(step.module, {}), Path(), reading)

    def train(job: TrainingJob) -> None:
        launch("training.jobs", job.call() | machine, Path(), min(resources.threads, here))

    gpus = visible_gpus() * settings.jobs_per_gpu if settings.device != "cpu" else 0
    with ThreadPoolExecutor(gpus or max(here // resources.threads, 1)) as pool:
        list(pool.map(train, dict.fromkeys(plan.job_of[s] for s in waiting if s in plan.job_of)))
    launch(last.module, last.call(), Path(), 1)
    joined = Joined(wanted["listing"], wanted["data"].path)
    features = files.load(wanted["features"].path, "features")[joined.rows]
    skipped = {entry.path: entry.fault for entry in joined.skipped}
    files.save(output, {"features": features}, columns(joined, last.path) | {"skipped": skipped})
