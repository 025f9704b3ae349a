"""What the workflow tells the user before and after the jobs."""

from learnorder.data.imagenet_index import LAYOUT
from learnorder.planning.catalogue import DOWNLOADS
from learnorder.planning.experiments import Experiments
from learnorder.planning.steps import RESULTS, Source, Step, walk
from learnorder.settings.model import Settings


def banner(work: Experiments) -> str:
    if work.own:
        listing = work.own.listing
        classes = len({entry.label for entry in listing.images})
        return (
            f"{work.settings.images}: {len(listing.images):,} image files in {classes:,} classes."
        )
    parts = []
    for name in ("cscore", "ordering"):
        runs = [entry["run"] for entry in work.all[name].runs]
        jobs = {work.plan.job_of[run] for run in runs}
        done = sum(run.path.exists() for run in runs)
        parts.append(f"{len(runs)} {name} runs in {len(jobs)} jobs ({done} runs finished)")
    lines = [f"Scale {work.settings.scale}: {', '.join(parts)}."]
    runs = list(work.plan.job_of)
    if outdated := sum(
        not run.path.exists() and any(run.path.parent.glob("*.npz")) for run in runs
    ):
        lines.append(
            f"{outdated} runs exist only as older code made them, and will be trained again when "
            "needed. To keep them, add keep_old_runs=true to --config."
        )
    return "\n".join([*lines, *_data_warnings(work)])


def _data_warnings(work: Experiments) -> list[str]:
    """Faults that need not stop a dry run, or a target that reads other data."""
    settings, warnings = work.settings, []
    sources = [
        s
        for step in work.plan.steps.values()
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


def is_measured(work: Experiments, name: str) -> bool:
    """Whether an extension's results can be had without running a network."""
    call = work.predictors if name == "predictors" else work.all[name].measure
    return all(item.path.exists() for item in walk(call.arguments) if isinstance(item, Step))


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
