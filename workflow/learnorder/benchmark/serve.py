"""A contender's process, which answers the requests of `contender.Contender`.

It runs as a script, and `learnorder` may be another checkout's. Of that it needs only
`benchmark.cases` and the `steps` of one side, which every release has.
"""

import importlib
import resource
import sys
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch


def peak_mb(device: torch.device) -> float:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 2**20
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux that figure would include the parent's peak.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10


def turn(steps: Iterator[int], seconds: float, device: torch.device) -> tuple[int, float]:
    """The images and the seconds of at least one step."""
    images, started = 0, time.perf_counter()
    while not images or time.perf_counter() - started < seconds:
        images += next(steps)
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return images, time.perf_counter() - started


def convolution_share(steps: Iterator[int], device: torch.device) -> float:
    """The share of a step that the profiler finds in convolutions."""
    cuda = device.type == "cuda"
    with torch.profiler.profile() as profile:
        seconds = -time.perf_counter()
        turn(steps, 0, device)
        seconds += time.perf_counter()
    times = {
        e.key.lower(): e.self_device_time_total if cuda else e.self_cpu_time_total
        for e in profile.key_averages()
    }
    marks = ("fprop", "dgrad", "wgrad", "conv2d") if cuda else ("convolution",)
    return (
        sum(time_ for key, time_ in times.items() if any(m in key for m in marks)) / 1e6 / seconds
    )


class Server:
    def __init__(self, side: str, case: dict[str, Any], folder: Path, device: torch.device) -> None:
        cases = importlib.import_module("learnorder.benchmark.cases")
        self.case = cases.Case(
            **case | {"augmentation": cases.Augmentation(**case["augmentation"])}
        )
        self.side = importlib.import_module(f"learnorder.benchmark.{side}")
        self.folder, self.device = folder, device

    def start(self, options: dict[str, Any]) -> None:
        self.steps = self.side.steps(self.case, self.folder, self.device, **options)
        for _ in range(5 if self.device.type == "cuda" else 1):  # CUDA graphs record in the third.
            self.turn(0)

    def turn(self, seconds: float) -> tuple[int, float]:
        return turn(self.steps, seconds, self.device)

    def peak(self) -> float:
        return peak_mb(self.device)

    def profile(self) -> float:
        return convolution_share(self.steps, self.device)


if __name__ == "__main__":
    pipe = Connection(int(sys.argv[1]))
    server = Server(*pipe.recv())
    while True:
        request, arguments = pipe.recv()
        pipe.send(getattr(server, request)(*arguments))
