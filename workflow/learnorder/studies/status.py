"""What the workflow tells the user before and after the jobs."""

from learnorder.core.files import RESULTS
from learnorder.data.imagenet.index import LAYOUT
from learnorder.planning import lock
from learnorder.planning.catalogue import DOWNLOADS, Catalogue
from learnorder.planning.steps import Plan, Source, Step, ancestry, walk
from learnorder.settings.model import Settings
from learnorder.studies.experiment import Experiment
from learnorder.studies.reference import PAPERS


def banner(data: Catalogue, experiments: dict[str, Experiment]) -> str:
    parts = []
    for name in PAPERS:
        runs = [entry["run"] for entry in experiments[name].runs]
        jobs = {data.plan.job_of[run] for run in runs}
        done = sum(run.path.exists() for run in runs)
        parts.append(f"{len(runs)} {name} runs in {len(jobs)} jobs ({done} runs finished)")
    head = f"Scale {data.settings.scale}: {', '.join(parts)}."
    return "\n".join([head, *older_runs(data.plan), *_data_warnings(data)])


def older_runs(plan: Plan) -> list[str]:
    """How many runs another version made, and what has changed since."""
    runs = [r for r in plan.job_of if not r.path.exists() and any(r.path.parent.glob("*.npz"))]
    stages = {stage for run in runs for step in ancestry(run) for stage in step.stages}
    head = (
        f"{len(runs)} runs exist only as older code made them, and will be trained again when "
        "needed. To keep them, add keep_old_runs=true to --config."
    )
    return [head, *(f"  {change}" for change in lock.changes(stages))] if runs else []


def _data_warnings(data: Catalogue) -> list[str]:
    """Faults that need not stop a dry run, or a target that reads other data."""
    settings, warnings = data.settings, []
    sources = [
        s
        for step in data.plan.steps.values()
        for s in walk(step.arguments)
        if isinstance(s, Source)
    ]
    if any(source.content == "absent" for source in sources):
        given = (
            f"'{settings.imagenet_dir}' lacks" if settings.imagenet_dir else "is not set. It needs"
        )
        warnings.append(f"Warning: ImageNet's runs cannot start. imagenet_dir {given} {LAYOUT}.")
    folders = [path.parent for source in sources for path in source.inputs]
    used = settings.data_dir and any(
        f.is_relative_to(settings.data_dir) and f != DOWNLOADS for f in folders
    )
    if settings.data_dir and not used and DOWNLOADS in folders:
        warnings.append(
            f"Warning: data_dir '{settings.data_dir}' holds none of the files. "
            "It should be the folder that contains cifar-100-python or the like, and the C-scores."
        )
    return warnings


def is_measured(experiment: Experiment) -> bool:
    """Whether an experiment's results can be had without running a network."""
    return all(s.path.exists() for s in walk(experiment.measure.arguments) if isinstance(s, Step))


def failures(since: float) -> list[str]:
    """The messages of the jobs that have failed, each of them once."""
    messages = []
    for log in sorted((RESULTS / "logs").rglob("*.log")):
        if log.stat().st_mtime >= since:
            _, mark, message = f"\n{log.read_text('utf-8', 'replace')}".partition("\nError: ")
            messages += [f"Error: {message.strip()}"] if mark else []
    return list(dict.fromkeys(messages))


def no_gpu(settings: Settings) -> str:
    return (
        f"a GPU is asked for (scale={settings.scale}, device=cuda), but this machine shows none. "
        "Use a cluster with --workflow-profile slurm, or add device=cpu to --config."
    )
