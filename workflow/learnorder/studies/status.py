"""What the workflow tells the user before and after the jobs."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from learnorder.data.imagenet.index import LAYOUT
from learnorder.planning import lock
from learnorder.planning.catalogue import DOWNLOADS, Catalogue
from learnorder.planning.steps import Plan, Source, Step, TrainingJob, ancestry, walk
from learnorder.settings.model import Settings
from learnorder.studies.experiment import Experiment


def banner(
    data: Catalogue, wanted: Collection[TrainingJob], due: Collection[Step | TrainingJob]
) -> str:
    """What a command will train. Its targets rest on `wanted`, and it will run `due`."""
    jobs = [work for work in due if isinstance(work, TrainingJob) and not work.is_stored()]
    runs = [run for job in jobs for run in job.runs if not run.path.exists()]
    counts, owners = Counter(map(group, runs)), Counter(group(job.runs[0]) for job in jobs)
    parts = [
        f"{counted(counts[name], f'{name} run')} in {counted(owners[name], 'job')}"
        for name in sorted(counts)
    ]
    head = f"To train: {', '.join(parts)}." if runs else "Nothing to train."
    if stored := sum(run.path.exists() for job in wanted for run in job.runs):
        head += f" Stored already: {counted(stored, 'run')}."
    if not data.settings.images:
        head = f"Scale {data.settings.scale}. {head}"
    steps = [*runs, *(work for work in due if isinstance(work, Step))]
    return "\n".join([head, *older_runs(data.plan, runs), *data_warnings(data, steps)])


def group(run: Step) -> str:
    """The folder under results/runs/."""
    return run.path.parts[2]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def older_runs(plan: Plan, among: Iterable[Step] | None = None) -> list[str]:
    """How many runs another version made, and what has changed since."""
    runs = list(plan.job_of if among is None else among)
    runs = [run for run in runs if not run.path.exists() and any(run.path.parent.glob("*.npz"))]
    stages = {stage for run in runs for step in ancestry(run) for stage in step.stages}
    head = (
        f"Older code made {counted(len(runs), 'run')}, which will be trained again when needed. "
        "To keep them, add keep_old_runs=true to --config."
    )
    return [head, *(f"  {change}" for change in lock.changes(stages))] if runs else []


def data_warnings(data: Catalogue, steps: Iterable[Step] | None = None) -> list[str]:
    """Faults in what these steps, or all, will read. They need not stop a dry run."""
    settings, warnings = data.settings, []
    steps = list(data.plan.steps.values() if steps is None else steps)
    if any(source.content == "absent" for source in _sources(steps)):
        given = (
            f"'{settings.imagenet_dir}' lacks" if settings.imagenet_dir else "is not set. It needs"
        )
        warnings.append(f"Warning: ImageNet's runs cannot start. imagenet_dir {given} {LAYOUT}.")
    return warnings + [f"Warning: {text}" for text in unused_data_dir(data, steps)]


def unused_data_dir(data: Catalogue, steps: Iterable[Step]) -> list[str]:
    def folders(among: Iterable[Step]) -> set[Path]:
        return {path.parent for source in _sources(among) for path in source.inputs}

    given, every = data.settings.data_dir, folders(data.plan.steps.values()) - {DOWNLOADS}
    if not given or any(f.is_relative_to(given) for f in every) or DOWNLOADS not in folders(steps):
        return []
    return [
        f"data_dir '{given}' holds none of the files. "
        "It should be the folder that contains cifar-100-python or the like, and the C-scores."
    ]


def _sources(steps: Iterable[Step]) -> list[Source]:
    return [item for step in steps for item in walk(step.arguments) if isinstance(item, Source)]


def is_measured(experiment: Experiment) -> bool:
    """Whether an experiment's results can be had without running a network."""
    return all(s.path.exists() for s in walk(experiment.measure.arguments) if isinstance(s, Step))


def failure(log: Path) -> str | None:
    """The message with which a job refused its input, if it did."""
    said = log.read_text("utf-8", "replace") if log.is_file() else ""
    _, mark, message = f"\n{said}".partition("\nError: ")
    return f"Error: {message.strip()}" if mark else None


def no_gpu(settings: Settings) -> str:
    return (
        f"a GPU is asked for (scale={settings.scale}, device=cuda), but this machine shows none. "
        "Use a cluster with --workflow-profile slurm, or add device=cpu to --config."
    )
