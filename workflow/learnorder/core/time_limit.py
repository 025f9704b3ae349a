"""Run commands until a deadline, and then stop them so that they can be resumed later.

`learnorder.measure` uses this to keep within the minutes that it was given. A training job that
gets SIGTERM saves a checkpoint, and the grace period is the time that it has for that.
"""

import math
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


class OutOfTime(Exception):
    """The deadline has passed."""


class TimeLimit:
    """At the `deadline` a command gets SIGTERM, and `grace` seconds later SIGKILL.

    The deadline is a value of `time.monotonic()`.
    """

    def __init__(self, deadline: float, grace: float) -> None:
        self.deadline = deadline
        self.grace = grace

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def end(self, *_: object) -> None:
        """Move the deadline to now. Arguments are ignored, so it can be a signal handler."""
        self.deadline = time.monotonic()

    def call(self, command: Sequence[Any], timeout: float = math.inf, **options: Any) -> int:
        """Run a command and return its status. Several threads can do so at once.

        A command that outlasts its own `timeout` is stopped, and counts as failed. One that
        reaches the deadline is stopped too, and raises `OutOfTime`.
        """
        if self.seconds_left() <= 0:
            raise OutOfTime
        own_deadline = time.monotonic() + timeout
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0, **options) as job:
            while time.monotonic() < min(self.deadline, own_deadline):
                with suppress(subprocess.TimeoutExpired):
                    return job.wait(0.2)
            self._stop(job)
        if self.seconds_left() <= 0:
            raise OutOfTime
        return -signal.SIGTERM

    def _stop(self, job: subprocess.Popen) -> None:
        """End a command and all processes that it started, first gently and then by force."""
        # SIGKILL follows even if the command has ended, since it may have left workers behind.
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(job.pid, number)
                job.wait(self.grace)
