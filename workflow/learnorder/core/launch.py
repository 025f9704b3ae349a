"""Run a job in a process of its own, where its threads, signals and device touch no caller."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import learnorder
from learnorder.errors import UserError

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def launch(
    module: str,
    arguments: Mapping[str, Any],
    folder: Path,
    threads: int,
    call: Callable[..., int] = subprocess.call,
) -> None:
    search = filter(None, [str(Path(learnorder.__file__).parents[1]), os.getenv("PYTHONPATH")])
    limits = dict.fromkeys(THREAD_LIMITS, str(threads))
    environment = {**os.environ, **limits, "PYTHONPATH": os.pathsep.join(search)}
    with tempfile.TemporaryDirectory() as scratch:
        file, log = Path(scratch, "call.json"), Path(scratch, "job.log")
        file.write_text(json.dumps(arguments, default=str), encoding="utf-8")
        command = [sys.executable, "-P", "-m", "learnorder.job", module, file, "--log", log]
        if status := call(list(map(str, command)), cwd=folder, env=environment):
            said = log.read_text("utf-8", "replace") if log.exists() else ""
            _, mark, message = f"\n{said}".partition("\nError: ")
            if mark:
                raise UserError(message.strip())
            raise RuntimeError(f"{module} ended with status {status}.\n{said[-3000:]}")
