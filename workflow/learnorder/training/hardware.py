"""Finding, claiming and describing the device.

Snakemake may start several jobs at once, and does not tell them which GPU to take. So each job
claims a *slot* for itself, of which every GPU has `jobs_per_gpu`. `readiness.py` knows why a GPU or
the compiler cannot be used.
"""

import ctypes
import importlib.metadata
import os
import platform
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from learnorder import __version__
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.settings.machine import Machine
from learnorder.training import readiness
from learnorder.training.record import Versions

# Options of glibc's `mallopt`, from malloc.h.
M_TRIM_THRESHOLD = -1
M_MMAP_THRESHOLD = -3


@contextmanager
def claimed(machine: Machine) -> Iterator[torch.device]:
    """Yield the device for a job. On a GPU, wait for a free slot and hold it until the job ends."""
    for warning in readiness.announce(machine):
        log.warning(warning)
    gpus = {} if machine.device == "cpu" else _usable_gpus()
    if machine.device == "cuda" and not gpus:
        raise UserError("device is 'cuda', but PyTorch finds no GPU here. Set device=cpu.")
    if not gpus:
        yield torch.device("cpu")
        return
    with free_slot(list(gpus), machine.jobs_per_gpu, Path(tempfile.gettempdir())) as slot:
        index = list(gpus.values())[slot]
        torch.cuda.set_device(index)
        yield torch.device("cuda", index)


def _usable_gpus() -> dict[str, int]:
    """Return the index of each GPU that torch can use, by its UUID."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    usable = [index for index in range(count) if index not in readiness.unusable_gpus()]
    return {str(torch.cuda.get_device_properties(index).uuid): index for index in usable}


@contextmanager
def free_slot(gpus: list[str], per_gpu: int, folder: Path) -> Iterator[int]:
    """Wait for a free slot on one of the GPUs, and yield that GPU's position in `gpus`.

    A slot is a lock file in `folder`. The job goes to the first of the GPUs with the fewest jobs.
    """
    # Each SLURM job has slots of its own: if SLURM shares a GPU, its jobs need not wait.
    prefix = f"learnorder-{os.getuid()}-{os.getenv('SLURM_JOB_ID', '')}"
    waiting = False
    while True:
        # One job chooses at a time, since trying a slot makes it look taken to the others.
        with FileLock(folder / f"{prefix}-choosing.lock"):
            free = [_free_locks(folder, f"{prefix}-{gpu}", per_gpu) for gpu in gpus]
            most_free = max(free, key=len)
            if most_free:
                lock = most_free[0]
                lock.acquire()
                break
        if not waiting:
            log.info("Waiting for a free GPU. jobs_per_gpu lets several jobs share one.")
        waiting = True
        time.sleep(1)
    try:
        yield free.index(most_free)
    finally:
        lock.release()


def _free_locks(folder: Path, stem: str, count: int) -> list[BaseFileLock]:
    """Return the locks of those of one GPU's slots that no job holds."""
    free: list[BaseFileLock] = []
    for slot in range(count):
        lock = FileLock(folder / f"{stem}-{slot}.lock")
        with suppress(Timeout), lock.acquire(blocking=False):
            free.append(lock)
    return free


def has_native_bfloat16(device: torch.device) -> bool:
    """Return whether the device has instructions for bfloat16."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    # oneDNN also claims support where it only emulates bfloat16, more slowly than float32.
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def compiler_problems(device: torch.device, machine: Machine) -> list[readiness.Problem]:
    """Return what `torch.compile` lacks for this device."""
    capability = torch.cuda.get_device_capability(device) if device.type == "cuda" else None
    return readiness.compiler_problems(machine, capability)


def can_compile(device: torch.device) -> bool:
    return not compiler_problems(device, Machine())


def keep_freed_memory() -> None:
    """Make glibc keep freed memory. Otherwise each step's activations cost new page faults."""
    library, _ = platform.libc_ver()
    if library == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(M_MMAP_THRESHOLD, 2**30)


def device_name(device: torch.device) -> str:
    """Return the GPU's name, or the processor's with the instructions that torch uses on it."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    name = model[1] if model else platform.machine()
    return f"{name} ({torch.backends.cpu.get_cpu_capability()})"


def versions() -> Versions:
    return {
        "learnorder": __version__,
        "python": platform.python_version(),
        "torch": str(torch.__version__),
        "numpy": importlib.metadata.version("numpy"),
        "torchvision": importlib.metadata.version("torchvision"),
    }
