"""A job that is forked from a warm process behaves like one that is not."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import ROOT, wait_for

from learnorder.warm import ADDRESS

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]

PROBE = """
import json, os, signal, sys
from learnorder.errors import UserError
LOADED_BY, THREADS = os.getpid(), os.getenv("OMP_NUM_THREADS")
def main(then: str) -> None:
    if then == "trap":
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    seen = {"pid": os.getpid(), "loaded_by": LOADED_BY, "threads": THREADS, "folder": os.getcwd()}
    seen |= {"environment": dict(os.environ), "open": sorted(os.listdir("/proc/self/fd"))}
    print(json.dumps(seen | {"blocked": list(signal.pthread_sigmask(0, []))}), flush=True)
    if then == "refuse":
        raise UserError("not so")
    if then == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if then in ("wait", "trap"):
        print(sys.stdin.read())
"""
WORKFLOW = f"""
import os, sys
from learnorder.warm import dispatcher
dispatcher.start()
print(os.environ["{ADDRESS}"], flush=True)
sys.stdin.read()
"""
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | {"text": True}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    shutil.copytree(ROOT / "workflow/learnorder", folder / "learnorder")
    (folder / "learnorder/probe.py").write_text(PROBE)
    (folder / "learnorder/broken.py").write_text("import no_such_library")
    return folder


@contextmanager
def workflow(library):
    """Yield a process with a dispatcher, and a function that starts a job of it."""
    environment = os.environ | {"PYTHONPATH": str(library), "LEARNORDER_NO_FORK": ""}
    with subprocess.Popen([sys.executable, "-c", WORKFLOW], env=environment, **PIPES) as process:
        environment[ADDRESS] = process.stdout.readline().strip()

        def job(then, module="probe", **variables):
            command = [sys.executable, "-m", "learnorder.job", module, f"then={then}"]
            started = subprocess.Popen(command, cwd=library, env=environment | variables, **PIPES)
            return started, json.loads(started.stdout.readline() or "null")

        yield process, job


@pytest.fixture(scope="module")
def job(library):
    with workflow(library) as (_, start):
        yield start


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def ending(process):
    _, errors = process.communicate(timeout=60)
    return process.returncode, errors


def test_jobs_share_an_import_only_with_their_own_environment(job):
    def seen(**variables):
        process, seen = job("end", **variables)
        assert ending(process) == (0, "")
        return seen

    first, second = seen(OMP_NUM_THREADS="3"), seen(OMP_NUM_THREADS="3")
    other, cold = seen(OMP_NUM_THREADS="2"), seen(OMP_NUM_THREADS="3", **{ADDRESS: ""})
    assert first["loaded_by"] == second["loaded_by"] != other["loaded_by"]
    assert cold["loaded_by"] == cold["pid"] and other["threads"] == "2"
    for key in ("threads", "folder", "environment", "open", "blocked"):
        assert second[key] == cold[key]


@pytest.mark.parametrize(
    ("then", "number", "status"),
    [
        ("refuse", None, 1),
        ("crash", None, -signal.SIGKILL),
        ("trap", signal.SIGTERM, 143),
        ("wait", signal.SIGTERM, -signal.SIGTERM),
        ("trap", signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_signals_reach_the_job_and_its_end_comes_back(job, then, number, status):
    process, seen = job(then)
    assert seen["pid"] != process.pid
    if number:
        process.send_signal(number)
    wait_for(lambda: not is_alive(seen["pid"]), seconds=30)
    assert ending(process) == (status, "Error: not so\n" if then == "refuse" else "")


def test_a_job_that_cannot_be_imported_says_so_itself_and_spoils_no_other(job):
    status, errors = ending(job("end", "broken")[0])
    assert status == 1 and "The job failed" in errors and "no_such_library" in errors
    process, seen = job("end")
    assert ending(process) == (0, "") and seen["pid"] != process.pid


def test_after_kill_9_the_warm_process_goes_and_its_job_finishes(library):
    with workflow(library) as (owner, job):
        process, seen = job("wait")
        owner.kill()
        wait_for(lambda: not is_alive(seen["loaded_by"]), seconds=30)
        assert process.communicate("still here", timeout=60) == ("still here\n", "")
        assert process.returncode == 0
        process, seen = job("end")
        assert ending(process) == (0, "") and seen["pid"] == process.pid


AFTER_PRELOADING = """
import sys
from pathlib import Path
from learnorder.warm import server
assert server._import_program("training.jobs")
from helpers import toy_run
from learnorder.settings.machine import Machine
from learnorder.training import jobs
run = dict(toy_run(Path.cwd()), output=Path("results/runs/toy/first/run.npz"))
before = set(sys.modules)
jobs.main([run], Machine(device="cpu", tensorboard=True))
libraries = {name.partition(".")[0] for name in sys.modules.keys() - before}
print(*sorted(libraries - {name.partition(".")[0] for name in before}))
"""


def test_a_forked_training_has_no_library_left_to_import(tmp_path):
    environment = os.environ | {"PYTHONPATH": f"{ROOT / 'workflow'}{os.pathsep}{ROOT / 'tests'}"}
    command = [sys.executable, "-c", AFTER_PRELOADING]
    imported = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert list(tmp_path.glob("results/tensorboard/toy/first/events.*"))
    assert imported.split() == []
