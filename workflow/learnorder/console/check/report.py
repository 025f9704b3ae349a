"""What a check has found, with the hours of the work that is still to do."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from learnorder.console.check.records import Survey, Task, Timings
from learnorder.console.result import aligned, duration
from learnorder.core.files import RESULTS
from learnorder.reporting.text import counted
from learnorder.settings.model import Settings
from learnorder.studies.status import no_gpu
from learnorder.training.gpus import visible_gpus

FORKING_SECONDS, LIGHT_SECONDS = 0.3, 1.5
SPARE_BYTES = 10**8  # For tables, figures and logs.


@dataclass(frozen=True)
class Site:
    """Where the jobs will run."""

    at_once: int
    forks: bool = False
    job_minutes: int | None = None  # On a cluster: a job's time limit, and its attempts.
    attempts: int = 1


def job_seconds(tasks: list[Task], timings: Timings, site: Site) -> float | None:
    if not all(task.kind in timings.speeds for task in tasks):
        return None
    speeds = [timings.speeds[str(task.kind)] for task in tasks]
    start = (FORKING_SECONDS if site.forks else timings.start_up) + speeds[0].warming
    return start + sum(
        speed.setting_up + task.trained * speed.trained + task.predicted * speed.predicted
        for task, speed in zip(tasks, speeds, strict=True)
    )


def on_site(surveyed: Path, timed: Path, site: Site, settings: Settings) -> tuple[str, list[str]]:
    """The report of a check's two files. No more jobs run at once than there are, or GPUs."""
    survey, timings = Survey.read(surveyed), Timings.read(timed)
    room = sum(len(group.jobs) for group in survey.groups.values()) or 1
    if not site.job_minutes:
        room = visible_gpus() if timings.is_gpu else site.at_once
        if settings.device == "cuda" and not visible_gpus():
            timings.problems = [no_gpu(settings)]
    return report(survey, timings, replace(site, at_once=min(site.at_once, room)))


def report(survey: Survey, timings: Timings, site: Site) -> tuple[str, list[str]]:
    """The text, and the problems."""
    problems = list(dict.fromkeys([*survey.problems, *timings.problems]))
    rows, seconds, untimed = [["work", "stored", "to do", "jobs", "job hours"]], [], []
    for name, group in survey.groups.items():
        jobs = [job_seconds(tasks, timings, site) for tasks in group.jobs]
        known = [each for each in jobs if each is not None]
        seconds += known
        untimed += [name] if None in jobs else []
        hours = "unknown" if None in jobs else _hours(sum(known))
        counts = group.stored, sum(map(len, group.jobs)), len(jobs)
        rows.append([name, *(f"{count:,}" for count in counts), hours])
    if survey.packing_seconds:
        rows.append(["packing", "", "", "", _hours(survey.packing_seconds)])
    light = survey.light_jobs * LIGHT_SECONDS + timings.start_up * site.forks
    total = sum(seconds) + survey.packing_seconds + light
    rows.append(
        ["all, with tables and figures", "", "", "", "unknown" if untimed else _hours(total)]
    )
    longest = max(seconds, default=0)
    outlook = [
        f"About {duration(max(total / site.at_once, longest))} with up to "
        f"{counted(site.at_once, 'job')} at once{', and no queue' if site.job_minutes else ''}. "
        f"The longest job takes {duration(longest)}."
    ]
    if not seconds:
        outlook = [] if untimed or survey.untimed else ["No run is left to train."]
    if left_out := [*untimed, *survey.untimed]:
        outlook.append(f"Not counted: {', '.join(left_out)}.")
    if site.job_minutes and longest > 60 * site.job_minutes * site.attempts:
        problems.append(
            f"The longest job needs {duration(longest)}, but gets {site.attempts} times "
            f"{site.job_minutes} minutes. Raise resources.minutes or --retries."
        )
    needed, free = _bytes(survey, timings, site), shutil.disk_usage(RESULTS).free
    about = "at least" if untimed else "about"
    disk = f"Disk: {about} {needed / 1e9:,.1f} GB is needed, and {free / 1e9:,.1f} GB is free."
    passed = [*survey.passed, *([f"Device: {timings.device}."] if timings.device else [])]
    passed += timings.passed
    if needed > free:
        problems.append(f"{disk} Make room, or work in a folder on a larger disk (--directory).")
    else:
        passed.append(disk)
    blocks = [passed, aligned(rows), outlook, [f"Warning: {text}" for text in timings.warnings]]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines), problems


def _hours(seconds: float) -> str:
    return f"{seconds / 3600:,.{3 if seconds < 3600 else 1}f}"


def _bytes(survey: Survey, timings: Timings, site: Site) -> float:
    tasks = [task for group in survey.groups.values() for job in group.jobs for task in job]
    timed = [(task, timings.speeds[task.kind]) for task in tasks if task.kind in timings.speeds]
    checkpoint = max((speed.checkpoint_bytes for _, speed in timed), default=0)
    stored = sum(task.predicted * speed.bytes_per_image for task, speed in timed)
    return survey.data_bytes + stored + 2 * site.at_once * checkpoint + SPARE_BYTES
