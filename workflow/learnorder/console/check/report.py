"""What a check has found, with the hours of the work that is still to do.

The `Survey` lists the jobs that are left, each as tasks: runs, or passes for features, with their
numbers of images. The `Timings` give the seconds for an image, for each kind of task. This module
multiplies the two. "Job hours" add up all jobs, and the time by the clock allows for those that run
side by side. A job has no estimate if its data is not at hand, or its kind could not be timed.
"""

import shutil
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from learnorder.console.check.records import Survey, Task, Timings
from learnorder.console.layout import aligned, duration, paragraphs
from learnorder.core.files import RESULTS
from learnorder.reporting.text import counted
from learnorder.settings.machine import Resources
from learnorder.settings.model import Settings
from learnorder.studies.status import no_gpu
from learnorder.training.gpus import visible_gpus

FORKING_SECONDS = 0.3  # To start a job from a warm process: one that has imported torch already.
LIGHT_SECONDS = 1.5  # To run a job that trains nothing.
SPARE_BYTES = 10**8  # For tables, figures and logs.


@dataclass(frozen=True)
class Site:
    """Where the jobs will run: on this machine, or on a cluster."""

    at_once: int  # The most jobs side by side.
    cores: int | None = None  # This machine's cores. None for a cluster.
    forks: bool = False  # Whether this machine forks its jobs from a warm process.
    attempts: int | None = None  # How often a cluster starts a job that has run out of time.

    @property
    def is_cluster(self) -> bool:
        return self.attempts is not None

    def room_for(self, threads: int) -> int:
        """Return how many jobs with this many threads run at once."""
        if self.cores is None:
            return self.at_once
        return min(self.at_once, max(self.cores // threads, 1))


class Estimate(NamedTuple):
    """How long one job will take, and what it asks for."""

    seconds: float
    resources: Resources


@dataclass
class Work:
    """The estimates for all that is left."""

    other_seconds: float  # For packing photographs, and for the jobs that train nothing.
    jobs: list[Estimate] = field(default_factory=list)
    seconds_by_group: dict[str, float] = field(default_factory=dict)
    untimed_groups: list[str] = field(default_factory=list)  # Some of their jobs have no estimate.


class Outcome(NamedTuple):
    """What to print, and the problems that make the check fail."""

    text: str
    problems: list[str]


def on_site(surveyed: Path, timed: Path, site: Site, settings: Settings) -> Outcome:
    """Report on a check's two files. No more jobs run at once than there are jobs, or GPUs."""
    survey = Survey.read(surveyed)
    timings = Timings.read(timed)
    at_once = site.at_once
    if site.is_cluster:
        jobs = sum(len(group.jobs) for group in survey.groups.values())
        at_once = min(at_once, max(jobs, 1))
    elif timings.is_gpu:  # Jobs that share a GPU also share its speed, so they count as one.
        at_once = min(at_once, visible_gpus())
    elif settings.device == "cuda" and not visible_gpus():
        # The timing job has failed for this reason too, but this message names the remedies.
        timings.problems = [no_gpu(settings)]
    return report(survey, timings, replace(site, at_once=at_once))


def report(survey: Survey, timings: Timings, site: Site) -> Outcome:
    """Put what was found into words, and list the problems."""
    work = _estimate_work(survey, timings, site)

    passed = list(survey.passed)
    if timings.device:
        passed.append(f"Device: {timings.device}.")
    passed += timings.passed
    problems = list(dict.fromkeys([*survey.problems, *timings.problems]))
    problems += _time_limit_problems(work.jobs, site)

    needed = _bytes_needed(survey, timings, site)
    free = shutil.disk_usage(RESULTS).free
    about = "at least" if work.untimed_groups else "about"
    disk = f"Disk: {about} {needed / 1e9:,.1f} GB is needed, and {free / 1e9:,.1f} GB is free."
    if needed > free:
        problems.append(f"{disk} Make room, or work in a folder on a larger disk (--directory).")
    else:
        passed.append(disk)

    outlook = []
    if work.jobs:
        outlook.append(_time_by_the_clock(work.jobs, work.other_seconds, site))
    if left_out := [*work.untimed_groups, *survey.untimed]:
        outlook.append(f"Not counted: {', '.join(left_out)}.")
    if not outlook:
        outlook.append("No run is left to train.")

    warnings = [f"Warning: {text}" for text in [*survey.warnings, *timings.warnings]]
    return Outcome(paragraphs([passed, _table(survey, work), outlook, warnings]), problems)


def _estimate_work(survey: Survey, timings: Timings, site: Site) -> Work:
    work = Work(other_seconds=survey.packing_seconds + survey.light_jobs * LIGHT_SECONDS)
    for name, group in survey.groups.items():
        timed = [job for job in group.jobs if _is_timed(job, timings)]
        estimates = [_estimate(job, survey, timings, site) for job in timed]
        work.jobs += estimates
        work.seconds_by_group[name] = sum(job.seconds for job in estimates)
        if len(timed) < len(group.jobs):
            work.untimed_groups.append(name)
    return work


def _is_timed(job: list[Task], timings: Timings) -> bool:
    return all(task.kind in timings.speeds for task in job)


def _estimate(job: list[Task], survey: Survey, timings: Timings, site: Site) -> Estimate:
    """Return a job's estimate: one start, and then its tasks in turn. All their kinds are timed."""
    first_kind = str(job[0].kind)
    seconds = FORKING_SECONDS if site.forks else timings.start_up
    seconds += timings.speeds[first_kind].warming
    for task in job:
        speed = timings.speeds[str(task.kind)]
        seconds += speed.setting_up
        seconds += task.trained * speed.trained + task.predicted * speed.predicted
    return Estimate(seconds, survey.kinds[first_kind].resources)


def _table(survey: Survey, work: Work) -> list[str]:
    """Return the lines of the table: for each group, what is stored and what is left."""
    rows = [["work", "stored", "to do", "jobs", "job hours"]]
    for name, group in survey.groups.items():
        to_do = sum(len(job) for job in group.jobs)
        hours = "unknown" if name in work.untimed_groups else _hours(work.seconds_by_group[name])
        rows.append([name, f"{group.stored:,}", f"{to_do:,}", f"{len(group.jobs):,}", hours])
    if survey.packing_seconds:
        rows.append(["packing", "", "", "", _hours(survey.packing_seconds)])

    total_seconds = sum(work.seconds_by_group.values()) + work.other_seconds
    total_hours = "unknown" if work.untimed_groups else _hours(total_seconds)
    rows.append(["all, with tables and figures", "", "", "", total_hours])
    return aligned(rows)


def _time_by_the_clock(estimates: list[Estimate], other_seconds: float, site: Site) -> str:
    """Say how long the user will wait, with jobs side by side."""
    longest = max(job.seconds for job in estimates)
    at_once = max(site.room_for(job.resources.threads) for job in estimates)
    seconds = other_seconds / at_once
    seconds += sum(job.seconds / site.room_for(job.resources.threads) for job in estimates)
    queue = ", and no queue" if site.is_cluster else ""
    return (
        f"About {duration(max(seconds, longest))} with up to {counted(at_once, 'job')} at "
        f"once{queue}. The longest job takes {duration(longest)}."
    )


def _time_limit_problems(estimates: list[Estimate], site: Site) -> list[str]:
    """Return a problem if a job cannot finish within all its attempts on a cluster.

    Each attempt goes on from the last one's checkpoint, so their minutes add up.
    """
    if not site.attempts or not estimates:
        return []
    tightest = max(estimates, key=lambda job: job.seconds / job.resources.minutes)
    minutes = tightest.resources.minutes
    if tightest.seconds <= 60 * minutes * site.attempts:
        return []
    return [
        f"A job needs {duration(tightest.seconds)}, but gets {site.attempts} times "
        f"{minutes} minutes. Raise resources.minutes or --retries."
    ]


def _hours(seconds: float) -> str:
    digits = 3 if seconds < 3600 else 1
    return f"{seconds / 3600:,.{digits}f}"


def _bytes_needed(survey: Survey, timings: Timings, site: Site) -> float:
    """Return the room for the data, the results, and two checkpoints of each running job."""
    results = 0.0
    checkpoint = 0
    at_once = 1
    for group in survey.groups.values():
        for task in chain.from_iterable(group.jobs):
            if task.kind in timings.speeds:
                speed = timings.speeds[task.kind]
                results += task.predicted * speed.bytes_per_image
                checkpoint = max(checkpoint, speed.checkpoint_bytes)
                at_once = max(at_once, site.room_for(survey.kinds[task.kind].resources.threads))
    return survey.data_bytes + results + 2 * at_once * checkpoint + SPARE_BYTES
