"""Run the CUDA tests and the benchmark. Their output is packed, and a failure stops nothing.

`learnorder.measure` runs these two parts as subprocesses, within its time limit. Each returns its
outcome as words for the user. A part that passes leaves a marker under `passed/` in the `Output`.
The markers travel in the ZIP file, so the next command skips that part, on any such device.
"""

import os
import sys
import tempfile
from pathlib import Path

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.core.time_limit import TimeLimit
from learnorder.measure.output import Output, file_name
from learnorder.settings import bundle
from learnorder.studies.report import parcel
from learnorder.training.gpus import driver


def device_name(device: str) -> str:
    """Return the device's name for marker files, so that work is repeated on another device."""
    gpus = driver().gpus
    if device == "cpu" or not gpus:
        return "cpu"
    return file_name(gpus[0].name)


def run_tests(output: Output, limit: TimeLimit, device: str) -> str:
    """Run the CUDA tests, unless they have passed on this kind of device. Return the outcome."""
    name = f"tests-{device_name(device)}"
    marker = output.folder / "passed" / f"{name}.txt"
    if marker.exists():
        return marker.read_text(encoding="utf-8")

    tests = bundle.root() / "tests/test_cuda.py"
    if not tests.exists():
        return "not run, since only a clone has them"
    log.info("Running the CUDA tests.")
    # With -v, each test's outcome is there even if the time ends before the last.
    command = [sys.executable, "-m", "pytest", "-v", "--tb=short", str(tests)]
    status, printed = _call(command, name, output, limit)
    last_line = printed.strip().rpartition("\n")[2]
    outcome = last_line.strip("= ")  # Such as "12 passed in 80s".
    if status:
        return f"FAILED ({outcome}). The file holds their output, as logs/{name}.txt"
    files.write_text(marker, outcome)
    return outcome


def run_benchmark(output: Output, limit: TimeLimit, device: str, options: list[str]) -> str:
    """Run the benchmark, unless it has run with these options on this kind of device."""
    name = f"benchmark-{device_name(device)}-{files.digest(options)}"
    marker = output.folder / "passed" / f"{name}.txt"
    if marker.exists():
        return "finished"

    # The benchmark's record of unfinished work is packed too, so that a new machine can resume.
    folder = output.folder / name
    log.info("Running the benchmark.")
    command = [sys.executable, "-m", "learnorder.benchmark", "--device", device, *options]
    try:
        status, _ = _call([*command, "--folder", str(folder)], name, output, limit)
    finally:  # Even after a stop, the finished cases join the table that `add_reference` reads.
        for table in [*folder.glob("*_unfinished.csv"), *folder.glob("*_details.csv")]:
            parcel.merge_benchmark(table, output.folder / parcel.BENCHMARK)
        # The figures would only make the ZIP file larger.
        for figure in [*folder.glob("*.png"), *folder.glob("*.pdf")]:
            figure.unlink()
    if status:
        return f"FAILED. The file holds its output, as logs/{name}.txt"
    files.write_text(marker, " ".join(options))
    return "finished"


def _call(command: list[str], name: str, output: Output, limit: TimeLimit) -> tuple[int, str]:
    """Return the command's status and all that it printed."""
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        transcript = Path(scratch, "transcript")
        try:
            with transcript.open("wb") as file:
                status = limit.call(command, stdout=file, stderr=file, env=environment)
        finally:
            printed = transcript.read_text("utf-8", "replace")
            if printed:
                log.info("%s", printed.rstrip())
                output.keep_log(name, printed)
    return status, printed
