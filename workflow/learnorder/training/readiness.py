"""What stands between this machine and its GPU or compiler, and the remedies. Imports no torch."""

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

from learnorder.errors import UserError
from learnorder.settings.machine import Machine
from learnorder.training import gpus
from learnorder.training.gpus import Gpu

# The compute capabilities that PyTorch's builds run on, from its `PYTORCH_RELEASES_CODE_CC`.
CAPABILITIES = {
    "cu130": ((7, 5), (99, 0)),
    "cu126": ((5, 0), (9, 9)),
    "cu132": ((7, 5), (99, 0)),
    "cu134": ((7, 5), (99, 0)),
}
DRIVERS = {12: 525, 13: 580}  # NVIDIA's oldest driver for each major version of CUDA.
COMPILES_FROM = (7, 5)
TOLD = "LEARNORDER_DEVICE_TOLD"  # Set once the user is warned, so that no job repeats it.


@dataclass(frozen=True)
class Problem:
    what: str
    remedy: str
    fatal: bool = False

    def __str__(self) -> str:
        return f"{self.what} {self.remedy}"


@dataclass(frozen=True)
class Build:
    """A build of torch."""

    tag: str  # Such as cu130, for one of PyTorch's own.
    cuda: int | None  # The major version.

    def has_kernels_for(self, gpu: Gpu) -> bool:
        """Another maker's build gets the benefit of the doubt."""
        oldest, newest = CAPABILITIES.get(self.tag, (gpu.capability, gpu.capability))
        return oldest <= gpu.capability <= newest


def problems(machine: Machine) -> list[Problem]:
    """Those of the device and the compiler. A `fatal` one stops a run under these settings."""
    cards = () if machine.device == "cpu" else gpus.driver().gpus
    capability = min((gpu.capability for gpu in cards if not _obstacle(gpu)), default=None)
    return device_problems(machine) + compiler_problems(machine, capability)


def announce(machine: Machine) -> list[str]:
    """Raise a fatal problem, or return the warnings about the device that are still to give."""
    if fatal := [str(problem) for problem in problems(machine) if problem.fatal]:
        raise UserError("\n".join(fatal))
    found = device_problems(machine)
    if not found or os.getenv(TOLD):
        return []
    os.environ[TOLD] = "1"
    return [f"Warning: {problem}" for problem in found]


def device_problems(machine: Machine) -> list[Problem]:
    if machine.device == "cpu":
        return []
    if sys.platform == "darwin":
        found = [("A Mac's GPU is not used.", "Training on a GPU needs one of NVIDIA's.")]
    elif error := gpus.driver().error:
        what = f"NVIDIA's driver is installed, but does not start (CUDA error {error})."
        found = [(what, "See what nvidia-smi says. An updated driver needs a reboot.")]
    else:
        cards = gpus.driver().gpus
        unusable = dict.fromkeys(cards[index] for index in unusable_gpus())
        found = [(_obstacle(gpu), _remedy(gpu)) for gpu in unusable]
        if len(unusable_gpus()) < len(cards):
            return [Problem(f"{what} Jobs use the other GPUs.", remedy) for what, remedy in found]
    if machine.device == "cuda":
        return [
            Problem(what, f"Set device=cpu to do without it. {remedy}", True)
            for what, remedy in found
        ]
    return [
        Problem(f"{what} Jobs run on the CPU (device=cpu hides this warning).", remedy)
        for what, remedy in found
    ]


def unusable_gpus() -> list[int]:
    return [index for index, gpu in enumerate(gpus.driver().gpus) if _obstacle(gpu)]


@cache
def installed_build() -> Build | None:
    """torch's version.py holds only constants."""
    if not (spec := find_spec("torch")) or not spec.origin:
        return None
    constants = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    cuda = constants["cuda"] and int(constants["cuda"].partition(".")[0])
    return Build(constants["__version__"].partition("+")[2], cuda)


def _obstacle(gpu: Gpu) -> str:
    if not (build := installed_build()):
        return ""
    if not build.cuda:
        return f"The installed torch has no CUDA, so it cannot use the {gpu.name}."
    if not build.has_kernels_for(gpu):
        return (
            f"The installed torch ({build.tag}) has no kernels for the {gpu.name}, "
            f"of compute capability {gpu.capability[0]}.{gpu.capability[1]}."
        )
    if gpus.driver().cuda < build.cuda:
        return (
            f"The installed torch needs a driver for CUDA {build.cuda}, "
            f"and that of the {gpu.name} is for CUDA {gpus.driver().cuda}."
        )
    return ""


def _remedy(gpu: Gpu) -> str:
    builds = [Build(tag, int(tag[2:4])) for tag in CAPABILITIES]
    needs = {build: build.cuda or 0 for build in builds if build.has_kernels_for(gpu)}
    if not needs:
        return "No build of this torch supports that GPU."
    build = min(needs, key=lambda each: needs[each] > gpus.driver().cuda)
    steps = []
    if needs[build] > gpus.driver().cuda:
        steps.append(f"Update NVIDIA's driver to {DRIVERS[needs[build]]} or later.")
    if build != installed_build():
        steps.append(f"Install the build that suits it:\n    {_install_line(build.tag)}")
    return " ".join(steps)


def _install_line(tag: str) -> str:
    """Unless it is removed first, pip takes another build of the same version to be good enough."""
    names = [name for name in ("torch", "torchvision", "torchcodec") if find_spec(name)]
    pins = [f"{name}=={version(name).partition('+')[0]}" for name in names]
    return (
        f"pip uninstall -y {' '.join(names)} && "
        f"pip install {' '.join(pins)} --index-url https://download.pytorch.org/whl/{tag}"
    )


def compiler_problems(machine: Machine, capability: tuple[int, int] | None) -> list[Problem]:
    """What `torch.compile` lacks on a GPU of this capability, or with None on the CPU."""
    if not machine.compile:
        return []
    found = []
    compiler = os.getenv("CXX", "clang++" if sys.platform == "darwin" else "g++")
    if not shutil.which(compiler):
        found.append((f"there is no C++ compiler ({compiler})", "Install g++, or name one in CXX"))
    if not any((folder / "Python.h").exists() for folder in _header_folders()):
        package = "python{}.{}-dev".format(*platform.python_version_tuple())
        found.append(("Python.h is missing", f"Install Python's headers ({package} on Debian)"))
    if capability and capability < COMPILES_FROM:
        found.append(("the GPU's compute capability is below 7.5", "Use a newer GPU"))
    return [
        Problem(
            f"Networks cannot be compiled: {what}.",
            f"{remedy}, or set compile=false.",
            fatal=machine.compile is True,
        )
        for what, remedy in found
    ]


def _header_folders() -> list[Path]:
    """Where torch looks. The second is a Mac's framework's."""
    standard_library = Path(sysconfig.get_path("stdlib"))
    return [Path(sysconfig.get_path("include")), standard_library.parent.parent / "Headers"]
