"""One side of a comparison, in a process of its own, so that memory and start-up are its own."""

import importlib
import multiprocessing
import resource
import sys
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch

from learnorder.benchmark.cases import Case


def peak_mb(device: torch.device) -> float:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 2**20
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux that figure would include the parent's peak.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10


def rate(steps: Iterator[int], seconds: float, device: torch.device) -> float:
    """Images a second, over at least one step."""
    images, started = 0, time.perf_counter()
    while not images or time.perf_counter() - started < seconds:
        images += next(steps)
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return images / (time.perf_counter() - started)


def convolution_share(steps: Iterator[int], device: torch.device) -> float:
    """The share of a step that the profiler finds in convolutions."""
    cuda = device.type == "cuda"
    with torch.profiler.profile() as profile:
        seconds = -time.perf_counter()
        rate(steps, 0, device)
        seconds += time.perf_counter()
    times = {
        e.key.lower(): e.self_device_time_total if cuda else e.self_cpu_time_total
        for e in profile.key_averages()
    }
    marks = ("fprop", "dgrad", "wgrad", "conv2d") if cuda else ("convolution",)
    return (
        sum(time_ for key, time_ in times.items() if any(m in key for m in marks)) / 1e6 / seconds
    )


def _serve(
    pipe: Connection,
    side: str,
    case: Case,
    folder: Path,
    device: torch.device,
    options: dict[str, Any],
) -> None:
    steps = importlib.import_module(f"learnorder.benchmark.{side}").steps(
        case, folder, device, **options
    )
    for _ in range(5 if device.type == "cuda" else 1):  # CUDA graphs are recorded in the third.
        rate(steps, 0, device)
    pipe.send(None)
    while (request := pipe.recv()) is not None:
        if request == "peak":
            pipe.send(peak_mb(device))
        elif request == "profile":
            pipe.send(convolution_share(steps, device))
        else:
            if device.type == "cuda" or not case.network:
                rate(steps, request / 4, device)  # Use up what was fetched while the others ran.
            pipe.send(rate(steps, request, device))


class Contender:
    """`startup` is the time to the end of the first step: imports, data and compilation."""

    def __init__(
        self, side: str, case: Case, folder: Path, device: torch.device, **options: Any
    ) -> None:
        context, started = multiprocessing.get_context("spawn"), time.perf_counter()
        self.options = options
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(
            target=_serve, args=(theirs, side, case, folder, device, options)
        )
        self.process.start()
        theirs.close()
        self.pipe.recv()
        self.startup = time.perf_counter() - started

    def ask(self, request: float | str) -> float:
        """A number of seconds asks for a rate."""
        self.pipe.send(request)
        return self.pipe.recv()

    def close(self) -> None:
        if self.process.is_alive():
            self.pipe.send(None)
        self.process.join()
