"""Run commands until a fixed time, and then stop them in a way that they can resume from."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


class OutOfTime(Exception):
    pass


class TimeLimit:
    """At the `deadline` a command gets SIGTERM, and `grace` seconds later SIGKILL."""

    def __init__(self, deadline: float, grace: float) -> None:
        self.deadline, self.grace = deadline, grace

    def end(self, *_: object) -> None:
        """Make it the deadline now. It also serves as a signal's handler."""
        self.deadline = time.monotonic()

    def call(self, command: Sequence[Any], **options: Any) -> int:
        """As `subprocess.call`. Several threads can use it at once."""
        if time.monotonic() >= self.deadline:
            raise OutOfTime
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0, **options) as job:
            while time.monotonic() < self.deadline:
                with suppress(subprocess.TimeoutExpired):
                    return job.wait(0.2)
            for number in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(job.pid, number)
                    job.wait(self.grace)
        raise OutOfTime
