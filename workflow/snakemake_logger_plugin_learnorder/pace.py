"""How far a command's jobs have come, and how long the rest will take."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

LIGHT_SECONDS = 2  # Assumed of a job that trains nothing, until one of its kind has finished.
TELLING_SHARE, TELLING_SECONDS = 0.1, 300  # Before either, a job has mostly been starting up.


@dataclass(eq=False)
class Job:
    """Jobs of one `kind` are expected to take equally long for each of their runs."""

    kind: str
    runs: list[Path] = field(default_factory=list)  # Those that are not stored yet.
    started: float | None = None
    ended: float | None = None
    stored: int = 0
    share: float = 0  # Of the run, or the other work, that is under way.

    @property
    def size(self) -> int:
        return len(self.runs) or 1

    @property
    def done(self) -> float:
        return self.size if self.ended is not None else min(self.stored + self.share, self.size)

    def seconds(self, now: float) -> float:
        return 0 if self.started is None else (self.ended or now) - self.started

    def look_for_runs(self) -> None:
        while self.stored < len(self.runs) and self.runs[self.stored].exists():
            self.stored, self.share = self.stored + 1, 0


def seconds_left(jobs: Iterable[Job], now: float, at_once: int) -> float | None:
    """Only training gives a pace. A kind that has not been seen counts as an average job."""
    jobs = list(jobs)
    spent: dict[str, float] = defaultdict(float)
    done: dict[str, float] = defaultdict(float)
    for job in jobs:
        if job.done >= TELLING_SHARE or (job.done and job.seconds(now) >= TELLING_SECONDS):
            spent[job.kind] += job.seconds(now)
            done[job.kind] += job.done
    seen = [spent[j.kind] / done[j.kind] * j.size for j in jobs if j.runs and j.kind in done]
    if not seen or all(job.ended for job in jobs if job.runs):
        return None
    left = []
    for job in jobs:
        if job.kind in done:
            left.append(spent[job.kind] / done[job.kind] * (job.size - job.done))
        else:
            left.append(sum(seen) / len(seen) if job.runs else LIGHT_SECONDS)
    return max(sum(left) / at_once, *left)
