"""Find out why this machine cannot use its GPU or compile a network, and what would help.

It imports no torch, so a command can ask before any job starts.

`announce` is called before a command's jobs, and again by each job that claims a device. The target
`check` lists the `problems`. A GPU is usable if the installed *build* of torch has kernels for its
compute capability, and NVIDIA's driver is new enough for that build's CUDA.

A problem is fatal only if the settings insist, with device=cuda or compile=true. Under "auto", the
jobs go on without the GPU or the compiler.
"""

import os
import platform
import runpy
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from learnorder.errors import UserError
from learnorder.settings.machine import Machine
from learnorder.training import gpus
from learnorder.training.gpus import Gpu


class Capabilities(NamedTuple):
    """A range of compute capabilities."""

    oldest: tuple[int, int]
    newest: tuple[int, int]


# The GPUs that each build of PyTorch supports, from its `PYTORCH_RELEASES_CODE_CC`. We recommend
# the first build that fits. (99, 0) stands for no upper limit.
CAPABILITIES = {
    "cu130": Capabilities((7, 5), (99, 0)),
    "cu126": Capabilities((5, 0), (9, 9)),
    "cu132": Capabilities((7, 5), (99, 0)),
    "cu134": Capabilities((7, 5), (99, 0)),
}
DRIVERS = {12: 525, 13: 580}  # NVIDIA's oldest driver for each major version of CUDA.
COMPILES_FROM = (7, 5)  # The oldest compute capability that `torch.compile` supports.
# This environment variable is set once the user is warned. Jobs inherit it, and do not warn again.
TOLD = "LEARNORDER_DEVICE_TOLD"


@dataclass(frozen=True)
class Problem:
    what: str
    remedy: str
    fatal: bool = False  # Whether it stops a run under these settings, or only slows it.

    def __str__(self) -> str:
        return f"{self.what} {self.remedy}"


@dataclass(frozen=True)
class Build:
    """A build of torch."""

    tag: str  # Such as cu130, for one of PyTorch's own.
    cuda: int | None  # The major version.

    def has_kernels_for(self, gpu: Gpu) -> bool:
        """Return whether this build supports the GPU. An unknown build is assumed to."""
        if self.tag not in CAPABILITIES:
            return True
        oldest, newest = CAPABILITIES[self.tag]
        return oldest <= gpu.capability <= newest


def problems(machine: Machine) -> list[Problem]:
    """Return the problems of the device and of the compiler, under these settings."""
    lowest_capability = None
    if machine.device != "cpu":
        usable = [gpu for gpu in gpus.driver().gpus if not _why_unusable(gpu)]
        lowest_capability = min((gpu.capability for gpu in usable), default=None)
    return device_problems(machine) + compiler_problems(machine, lowest_capability)


def announce(machine: Machine) -> list[str]:
    """Return the warnings about the device, unless this command has given them already.

    Raises:
        UserError: If a problem is fatal.
    """
    fatal = [str(problem) for problem in problems(machine) if problem.fatal]
    if fatal:
        raise UserError("\n".join(fatal))
    found = device_problems(machine)
    if not found or os.getenv(TOLD):
        return []
    os.environ[TOLD] = "1"
    return [f"Warning: {problem}" for problem in found]


# The device.


def device_problems(machine: Machine) -> list[Problem]:
    """Return why GPUs go unused, and what the jobs do instead under these settings."""
    if machine.device == "cpu":
        return []
    has_usable_gpu = len(unusable_gpus()) < len(gpus.driver().gpus)
    found = []
    for fault in _gpu_faults():
        if has_usable_gpu:
            problem = Problem(f"{fault.what} Jobs use the other GPUs.", fault.remedy)
        elif machine.device == "cuda":
            remedy = f"Set device=cpu to do without it. {fault.remedy}"
            problem = Problem(fault.what, remedy, fatal=True)
        else:
            what = f"{fault.what} Jobs run on the CPU (device=cpu hides this warning)."
            problem = Problem(what, fault.remedy)
        found.append(problem)
    return found


def _gpu_faults() -> list[Problem]:
    """Return why this machine's GPUs cannot be used, once for each kind of GPU."""
    if sys.platform == "darwin":
        return [Problem("A Mac's GPU is not used.", "Training on a GPU needs one of NVIDIA's.")]
    driver = gpus.driver()
    if driver.error:
        what = f"NVIDIA's driver is installed, but does not start (CUDA error {driver.error})."
        return [Problem(what, "See what nvidia-smi says. An updated driver needs a reboot.")]
    faults = []
    for gpu in dict.fromkeys(driver.gpus):
        reason = _why_unusable(gpu)
        if reason:
            faults.append(Problem(reason, _remedy(gpu)))
    return faults


def unusable_gpus() -> list[int]:
    """Return the indices of the GPUs that the installed torch cannot use."""
    return [index for index, gpu in enumerate(gpus.driver().gpus) if _why_unusable(gpu)]


@cache
def installed_build() -> Build | None:
    """Return the build of torch. Running its version.py alone avoids the slow import."""
    spec = find_spec("torch")
    if not spec or not spec.origin:
        return None
    constants = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    _, _, tag = constants["__version__"].partition("+")
    if not constants["cuda"]:
        return Build(tag, None)
    major, _, _ = constants["cuda"].partition(".")
    return Build(tag, int(major))


def _why_unusable(gpu: Gpu) -> str | None:
    build = installed_build()
    if not build:
        return None
    if not build.cuda:
        return f"The installed torch has no CUDA, so it cannot use the {gpu.name}."
    if not build.has_kernels_for(gpu):
        major, minor = gpu.capability
        return (
            f"The installed torch ({build.tag}) has no kernels for the {gpu.name}, "
            f"of compute capability {major}.{minor}."
        )
    if gpus.driver().cuda < build.cuda:
        return (
            f"The installed torch needs a driver for CUDA {build.cuda}, "
            f"and that of the {gpu.name} is for CUDA {gpus.driver().cuda}."
        )
    return None


def _remedy(gpu: Gpu) -> str:
    """Say which build of torch, and which driver, would use this GPU."""
    suitable = [tag for tag in CAPABILITIES if _build(tag).has_kernels_for(gpu)]
    if not suitable:
        return "No build of this torch supports that GPU."

    steps = []
    with_this_driver = [tag for tag in suitable if _cuda_of(tag) <= gpus.driver().cuda]
    if with_this_driver:
        tag = with_this_driver[0]
    else:
        tag = suitable[0]
        steps.append(f"Update NVIDIA's driver to {DRIVERS[_cuda_of(tag)]} or later.")
    if _build(tag) != installed_build():
        steps.append(f"Install the build that suits it:\n    {_install_line(tag)}")
    return " ".join(steps)


def _cuda_of(tag: str) -> int:
    """Return the major version of CUDA in a tag: 12 for cu126."""
    return int(tag.removeprefix("cu")) // 10


def _build(tag: str) -> Build:
    return Build(tag, _cuda_of(tag))


def _install_line(tag: str) -> str:
    """Return the command that installs another build of the same versions.

    It uninstalls first, because pip would take the present build to be good enough.
    """
    names = [name for name in ("torch", "torchvision", "torchcodec") if find_spec(name)]
    pins = []
    for name in names:
        release, _, _ = version(name).partition("+")
        pins.append(f"{name}=={release}")
    return (
        f"pip uninstall -y {' '.join(names)} && "
        f"pip install {' '.join(pins)} --index-url https://download.pytorch.org/whl/{tag}"
    )


# The compiler.


def compiler_problems(machine: Machine, capability: tuple[int, int] | None) -> list[Problem]:
    """Return what `torch.compile` lacks on a GPU of this capability. None stands for the CPU."""
    if not machine.compile:
        return []

    def problem(what: str, remedy: str) -> Problem:
        return Problem(
            f"Networks cannot be compiled: {what}.",
            f"{remedy}, or set compile=false.",
            fatal=machine.compile is True,  # Under "auto", a run goes on uncompiled.
        )

    found = []
    compiler = os.getenv("CXX", "clang++" if sys.platform == "darwin" else "g++")
    if not shutil.which(compiler):
        what = f"there is no C++ compiler ({compiler})"
        found.append(problem(what, "Install g++, or name one in CXX"))
    if not _has_python_headers():
        major, minor, _ = platform.python_version_tuple()
        remedy = f"Install Python's headers (python{major}.{minor}-dev on Debian)"
        found.append(problem("Python.h is missing", remedy))
    if capability and capability < COMPILES_FROM:
        found.append(problem("the GPU's compute capability is below 7.5", "Use a newer GPU"))
    return found


def _has_python_headers() -> bool:
    """Look for Python.h where torch does."""
    usual = Path(sysconfig.get_path("include"))
    of_mac_framework = Path(sysconfig.get_path("stdlib")).parent.parent / "Headers"
    return any((folder / "Python.h").exists() for folder in (usual, of_mac_framework))
