"""Run a job in a separate process, so its threads, signals and device do not affect the caller.

The Python functions and `learnorder.measure` start their jobs this way, without Snakemake. The
process is `python -m learnorder.job`. If it fails, its log is all that the caller learns: there a
`UserError` starts a line with "Error: ", and any other error has its traceback.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import learnorder
from learnorder.core.calls import REFUSED
from learnorder.errors import UserError

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def cores() -> int:
    """Return the number of processor cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def refusal(log: Path) -> str:
    """Return the message of the `UserError` that ended a job, or "" if none did."""
    _, _, message = f"\n{_read_log(log)}".partition(f"\n{REFUSED}")
    return message.strip()


def _read_log(log: Path) -> str:
    return log.read_text("utf-8", "replace") if log.is_file() else ""


def launch(
    module: str,
    arguments: Mapping[str, Any],
    folder: Path,
    threads: int,
    call: Callable[..., int] = subprocess.call,
) -> None:
    """Run a module's `main` in a new process, and wait for it.

    Args:
        module: The module's name, without the leading `learnorder.`.
        arguments: The arguments of `main`. They are passed as JSON.
        folder: The process's working folder.
        threads: How many threads its numerical libraries may use.
        call: Runs a command and returns its status, as `subprocess.call` does.

    Raises:
        UserError: If the job raised a `UserError`.
        RuntimeError: If it failed in any other way. The message has the end of its log.
    """
    with tempfile.TemporaryDirectory() as scratch:
        call_file = Path(scratch, "call.json")
        log = Path(scratch, "job.log")
        call_file.write_text(json.dumps({"arguments": arguments}, default=str), encoding="utf-8")
        command = [sys.executable, "-P", "-m", "learnorder.job", module]
        command += ["--call", str(call_file), "--log", str(log)]
        status = call(command, cwd=folder, env=_environment(threads))
        if status == 0:
            return
        if message := refusal(log):
            raise UserError(message)
        raise RuntimeError(f"{module} ended with status {status}.\n{_read_log(log)[-3000:]}")


def _environment(threads: int) -> dict[str, str]:
    """Return this process's environment, with thread limits and this learnorder on the path."""
    search_path = [str(Path(learnorder.__file__).parents[1])]
    if os.getenv("PYTHONPATH"):
        search_path.append(os.environ["PYTHONPATH"])
    limits = dict.fromkeys(THREAD_LIMITS, str(threads))
    return {**os.environ, **limits, "PYTHONPATH": os.pathsep.join(search_path)}
