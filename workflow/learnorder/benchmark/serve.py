"""A contender's process, which answers the requests of `contender.Contender`.

It runs as a script, and `learnorder` may be another checkout's. From there it needs only
`benchmark.cases` and the `steps` of one side, which every release has.

A side is a module such as `ours` or `stock`. Its `steps` is an endless generator, which takes one
step of training at each `next`, and yields that step's number of images.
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


def memory_field(table: Path, name: str) -> float:
    """A field of one of Linux's tables under /proc, in MB."""
    _, _, after_name = table.read_text().partition(f"{name}:")
    kilobytes = int(after_name.split()[0])
    return kilobytes / 2**10


def peak_mb(device: torch.device) -> float:
    """The most memory that this process has held on the device."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 2**20
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, `ru_maxrss` would include the parent's peak.
    return memory_field(Path("/proc/self/status"), "VmHWM")


def turn(steps: Iterator[int], seconds: float, device: torch.device) -> tuple[int, float]:
    """Take steps for `seconds`, but at least one. Return the images and the seconds taken."""
    images = 0
    started = time.perf_counter()
    while not images or time.perf_counter() - started < seconds:
        images += next(steps)
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return images, time.perf_counter() - started


def convolution_share(steps: Iterator[int], device: torch.device) -> float:
    """The share of a step that the profiler finds in convolutions."""
    cuda = device.type == "cuda"
    with torch.profiler.profile() as profile:
        started = time.perf_counter()
        turn(steps, 0, device)
        seconds = time.perf_counter() - started
    times = {
        e.key.lower(): e.self_device_time_total if cuda else e.self_cpu_time_total
        for e in profile.key_averages()
    }
    # Parts of the names of convolutions: cuDNN's kernels on a GPU, and torch's operators on a CPU.
    marks = ("fprop", "dgrad", "wgrad", "conv2d") if cuda else ("convolution",)
    microseconds = 0
    for operation, taken in times.items():
        if any(mark in operation for mark in marks):
            microseconds += taken
    return microseconds / 1e6 / seconds


class Server:
    """Runs one side's loop. Each of its methods is a request."""

    def __init__(self, side: str, case: dict[str, Any], folder: Path, device: torch.device) -> None:
        cases = importlib.import_module("learnorder.benchmark.cases")
        augmentation = cases.Augmentation(**case["augmentation"])
        self.case = cases.Case(**{**case, "augmentation": augmentation})
        self.side = importlib.import_module(f"learnorder.benchmark.{side}")
        self.folder = folder
        self.device = device

    def start(self, options: dict[str, bool | int | str]) -> None:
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
