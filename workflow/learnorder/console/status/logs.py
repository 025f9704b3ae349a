"""What a job's log says of its runs.

A job trains its runs in turn, and writes one log under results/logs/. Each line about a run names
the run's folder, `run.path.parent.name`. `status` asks no process and no scheduler, so the log's
text and age are all that tell a running job from one that has stopped or failed.
"""

import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from learnorder.core.calls import CRASHED
from learnorder.core.files import RESULTS
from learnorder.core.launch import refusal
from learnorder.planning.steps import Job, Step

LOGS = RESULTS / "logs"
QUIET_SECONDS = 120  # A training job writes a line every 10 s, or after each step that is slower.
STOPPED = "Stopped by SIGTERM"  # As `Checkpoint` writes it.
# As `Progress` writes it: "NAME:  25% 50/200 [00:10<00:30,  5.00step/s]".
METER = r": +\d+% (?P<done>\d+)/(?P<total>\d+) \[[\d:]+<(?P<left>[\d:]+)"


class Meter(NamedTuple):
    """How far a run had come at its last line, and how long it expected the rest to take."""

    share: float
    seconds_left: float


@dataclass(frozen=True)
class JobLog:
    """The text of a job's log, as it was when it was read."""

    path: Path
    text: str
    age: float  # The seconds since its last line.

    def is_running(self) -> bool:
        """Guess from the log's age. A killed job still seems to run for `QUIET_SECONDS`."""
        return self.age < QUIET_SECONDS and STOPPED not in self.text

    def failure(self) -> str | None:
        """Return the first line of the message with which the job failed, if it did."""
        if message := refusal(self.path):  # It ended with a `UserError`.
            return message.splitlines()[0]
        if CRASHED in self.text:
            return self.text.strip().splitlines()[-1]  # The exception, below its traceback.
        return None

    def has_finished(self, run: Step) -> bool:
        return f"{run.path.parent.name}: done in" in self.text

    def meter(self, run: Step) -> Meter | None:
        """Return the run's last line of progress, or None if it has none."""
        lines = list(re.finditer(re.escape(run.path.parent.name) + METER, self.text))
        if not lines:
            return None
        last = lines[-1]
        seconds = 0
        for part in last["left"].split(":"):
            seconds = 60 * seconds + int(part)
        return Meter(int(last["done"]) / int(last["total"]), seconds)


def read_log(job: Job) -> JobLog | None:
    """Return the log of the job's latest attempt, or None if the workflow has not started it."""
    stem = LOGS / f"{job.label}.{job.digest}"
    try:
        # A log is named after its job's ticket: the file that Snakemake sees as the job's output.
        # If an earlier command left that ticket, the next gets a longer name with the same start.
        attempts = [path for path in stem.parent.iterdir() if path.name.startswith(stem.name)]
        if not attempts:
            return None
        path = max(attempts, key=lambda attempt: attempt.stat().st_mtime)
        age = time.time() - path.stat().st_mtime
        return JobLog(path, path.read_text("utf-8", "replace"), age)
    except FileNotFoundError:  # Snakemake removes a log as its job starts again.
        return None
