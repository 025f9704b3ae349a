"""What the workflow tells the user about the work that is still to do.

The Snakemake rules print `banner` before any job starts, and use `shortfall` to decide which
studies the report leaves out. A *step* makes one stored file, and a run is a step that trains. A
*job* is one process, which makes a step or several runs. A `Source` is an input from outside, such
as the files of a data set.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from learnorder.data.imagenet.index import LAYOUT
from learnorder.planning import downloads, lock
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import missing
from learnorder.planning.steps import TRAINING, Job, Source, Step, steps_behind, walk
from learnorder.reporting.text import counted
from learnorder.settings.model import Settings
from learnorder.studies import originals
from learnorder.studies.experiment import Experiment

ABSENT = "absent"  # The `Source.content` of an ImageNet folder that does not exist.
# Module prefixes of the quick steps, which run no network. Any other step can take hours.
PREPARING = ("data.", "orders.", "difficulty.estimate")


def banner(catalogue: Catalogue, due: Collection[Job], served: Collection[Step]) -> str:
    """Return the lines that say what a command will train, and what is amiss with its data.

    Args:
        due: The jobs that it will run.
        served: The stored steps that it will read.
    """
    jobs = [job for job in due if job.module == TRAINING]
    runs = [run for job in jobs for run in job.steps if not run.path.exists()]
    headline = _to_train(jobs, runs) if runs else "Nothing to train."
    if stored := sum(step.is_run for step in served):
        headline += f" Stored already: {counted(stored, 'run')}."
    steps = [step for job in due for step in job.steps]
    return "\n".join([headline, *older_runs(runs), *data_warnings(catalogue, steps)])


def _to_train(jobs: Collection[Job], runs: Collection[Step]) -> str:
    runs_by_group = Counter(map(group, runs))
    jobs_by_group = Counter(group(job.steps[-1]) for job in jobs)
    parts = []
    for name in sorted(runs_by_group):
        run_count = counted(runs_by_group[name], f"{name} run")
        job_count = counted(jobs_by_group[name], "job")
        parts.append(f"{run_count} in {job_count}")
    networks = sorted({run.spec.network.label for run in runs})
    return f"To train: {', '.join(parts)}. Networks: {', '.join(networks)}."


def group(run: Step) -> str:
    """Return the name of the run's folder under results/runs/, such as "cscore"."""
    return run.path.parts[2]


def older_runs(runs: Iterable[Step]) -> list[str]:
    """Return lines that count the runs stored only by older code, and list what has changed."""
    # A run's folder is named by its settings, and each file in it by the code that trained it.
    older = [run for run in runs if not run.path.exists() and any(run.path.parent.glob("*.npz"))]
    if not older:
        return []
    headline = (
        f"Older code made {counted(len(older), 'run')}, which will be trained again when needed. "
        "To keep them, add keep_old_runs=true to --config."
    )
    stages = {stage for step in steps_behind(older) for stage in step.stages}
    return [headline, *(f"  {change}" for change in lock.changes(stages))]


def data_warnings(catalogue: Catalogue, steps: Collection[Step]) -> list[str]:
    """Return warnings about the data that these steps will read. They do not stop a dry run."""
    faults = []
    if any(source.content == ABSENT for source in _sources(steps)):
        folder = catalogue.settings.imagenet_dir
        state = f"'{folder}' lacks" if folder else "is not set. It needs"
        faults.append(f"ImageNet's runs cannot start. imagenet_dir {state} {LAYOUT}.")
    faults += unused_data_dir(catalogue, steps)
    faults += originals.warnings(catalogue, steps)
    return [f"Warning: {fault}" for fault in faults]


def unused_data_dir(catalogue: Catalogue, steps: Iterable[Step]) -> list[str]:
    """Return a warning if these steps will download data, and no step finds any in data_dir.

    A data_dir may hold only some data sets. So all planned steps count as finders, due or not.
    """
    data_dir = catalogue.settings.data_dir
    if not data_dir or downloads.FOLDER not in _source_folders(steps):
        return []
    local_folders = _source_folders(catalogue.plan.steps.values()) - {downloads.FOLDER}
    if any(folder.is_relative_to(data_dir) for folder in local_folders):
        return []
    return [
        f"data_dir '{data_dir}' holds none of the files. "
        "It should be the folder that contains cifar-100-python or the like, and the C-scores."
    ]


def _sources(steps: Iterable[Step]) -> list[Source]:
    return [item for step in steps for item in walk(step.arguments) if isinstance(item, Source)]


def _source_folders(steps: Iterable[Step]) -> set[Path]:
    """Return the folders that the steps' source files lie in, or will be downloaded to."""
    folders = set()
    for source in _sources(steps):
        for each in source.inputs:
            path = each.path if isinstance(each, Step) else each
            folders.add(path.parent)
    return folders


def shortfall(experiment: Experiment) -> str | None:
    """Say what an experiment still lacks, or return None if only quick steps remain."""
    runs = {each.run for each in experiment.runs}
    stored = sum(run.path.exists() for run in runs)
    if stored < len(runs):
        return f"{stored:,} of its {counted(len(runs), 'run')} stored"
    if all(step.module.startswith(PREPARING) for step in missing(experiment.measure.arguments)):
        return None
    return "its scores or predictions are not all stored"


def no_gpu(settings: Settings) -> str:
    """Return the error for settings that need a GPU, on a machine that has none."""
    return (
        f"a GPU is asked for (scale={settings.scale}, device=cuda), but this machine shows none. "
        "Use a cluster with --workflow-profile slurm, or add device=cpu to --config."
    )
