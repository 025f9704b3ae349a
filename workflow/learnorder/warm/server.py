"""A warm process. It imports what each job needs, computes nothing itself, and forks the job.

The job's parent is a watcher, and not the server. So the server can end with the workflow, while a
running job goes on and reports its end, as one that Snakemake had started would.
"""

import ctypes
import gc
import importlib
import json
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from typing import NoReturn

from learnorder.core import calls
from learnorder.planning import commands
from learnorder.warm import LONGEST_MESSAGE, RELAYED, STANDARD_STREAMS

# Slow modules to preload, which a program would import only as it runs, and so in every job:
# torch's optimisers load its compiler, and a run's live log loads SciPy and TensorBoard.
IMPORTED_LATE = {"training.jobs": ["torch._dynamo", "scipy.stats", "torch.utils.tensorboard"]}
PR_SET_PDEATHSIG = 1  # Linux's request for a signal when the parent dies.


def main() -> NoReturn:
    """Fork each job that arrives on standard input, a socket, until the dispatcher closes that."""
    gc.set_threshold(calls.RARE_SWEEPS)
    # A signal to the whole process group is meant for the jobs, whose ends must still be reported.
    signal.pthread_sigmask(signal.SIG_BLOCK, RELAYED)
    channel = socket.socket(fileno=0)
    while True:
        message, descriptors, _, _ = socket.recv_fds(
            channel, LONGEST_MESSAGE, maxfds=1 + len(STANDARD_STREAMS)
        )
        if not message:
            break
        arguments = json.loads(message)
        stand_in, *streams = descriptors
        if _import_program(arguments[0]):
            is_child = os.fork() == 0
            if is_child:
                channel.detach()  # The job's own standard input will take its number.
                _start_job(arguments, stand_in, streams)
        for descriptor in descriptors:
            os.close(descriptor)
        _collect_ended_watchers(patience=0)
    _collect_ended_watchers(patience=0.5)
    os._exit(0)


def _import_program(module: str) -> bool:
    """Import a job's module, and return whether that worked."""
    try:
        importlib.import_module(f"learnorder.{module}")
        for name in IMPORTED_LATE.get(module, []):
            with suppress(ImportError):  # TensorBoard need not be installed.
                importlib.import_module(name)
    except Exception:
        return False  # The stand-in then runs the job itself, and reports the fault in its log.
    gc.freeze()  # A garbage collection would copy every page that a job shares with this process.
    return True


def _start_job(arguments: list[str], stand_in: int, streams: list[int]) -> NoReturn:
    """Take over the stand-in's streams, and split into the watcher and the job."""
    for standard, stream in zip(STANDARD_STREAMS, streams, strict=True):
        os.dup2(stream, standard)
        os.close(stream)

    with socket.socket(fileno=stand_in) as connection:
        try:
            connection.send(b"+")  # This tells the stand-in that its job is taken.
        except OSError:  # The stand-in was stopped while it waited.
            os._exit(0)
        job_pid = os.fork()
        if job_pid:
            _watch(job_pid, connection)

    # Only the job gets here. It must not outlive its watcher.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, RELAYED)
    commands.run(arguments)


def _watch(job_pid: int, stand_in: socket.socket) -> NoReturn:
    """Wait for the job, and send its exit status to the stand-in."""
    threading.Thread(target=_relay_signals, args=[job_pid, stand_in], daemon=True).start()
    _, wait_status = os.waitpid(job_pid, 0)
    status = os.waitstatus_to_exitcode(wait_status)
    with suppress(OSError):
        stand_in.send(str(status).encode())
    os._exit(0)


def _relay_signals(job_pid: int, stand_in: socket.socket) -> None:
    """Give the job each signal whose number the stand-in sends, as one byte."""
    with suppress(OSError):
        while message := stand_in.recv(1):
            os.kill(job_pid, message[0])
    # The stand-in is gone. Only SIGKILL ends it before its job, so the job gets that too.
    with suppress(ProcessLookupError):
        os.kill(job_pid, signal.SIGKILL)


def _collect_ended_watchers(patience: float) -> None:
    """Reap the watchers that have ended, or that do within `patience` seconds."""
    deadline = time.monotonic() + patience
    with suppress(ChildProcessError):  # No watcher is left.
        while True:
            ended_pid, _ = os.waitpid(-1, os.WNOHANG)
            if not ended_pid and time.monotonic() >= deadline:
                return
            time.sleep(0.002)


if __name__ == "__main__":
    main()
