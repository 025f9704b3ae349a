"""The optional parts of an install: which work needs each, and how to get one that is missing.

A command calls `require_for` before its first job, so that it does not fail hours later at an
import. `EXTRAS` repeats pyproject.toml, which an installed package does not have. A test compares
the two.
"""

import shlex
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from typing import NamedTuple

from packaging.requirements import Requirement

from learnorder.errors import UserError
from learnorder.planning.steps import Step
from learnorder.settings import bundle


class Package(NamedTuple):
    module: str  # The name under which it is imported.
    requirement: str  # As in pyproject.toml.
    is_essential: bool = True  # False if the work can do without it.


class Extra(NamedTuple):
    purpose: str
    packages: list[Package]


EXTRAS = {
    "images": Extra(
        "your own images, pretrained models and the search for copies",
        [
            Package("bs4", "beautifulsoup4>=4.13"),
            Package("faiss", "faiss-cpu>=1.10"),
            Package("huggingface_hub", "huggingface-hub>=1.0"),
            Package("cv2", "opencv-python-headless>=4.10.0.84"),
            Package("openpyxl", "openpyxl>=3.1"),
            Package("pyarrow", "pyarrow>=19"),
            Package("timm", "timm>=1.0.16"),
            Package("transformers", "transformers>=5"),
        ],
    ),
    "imagenet": Extra(
        "training on large photographs, such as ImageNet's",
        [
            Package("simplejpeg", "simplejpeg>=1.9"),
            Package("torchcodec", "torchcodec>=0.16; sys_platform == 'linux'", is_essential=False),
        ],
    ),
    "benchmark": Extra(
        "the comparisons with other tools",
        [
            Package("cleanlab", "cleanlab>=2.9"),
            Package("spdl", "spdl>=0.8", is_essential=False),
        ],
    ),
}
# For each extra, the name prefixes of learnorder's modules that need it.
NEEDED_BY = {
    "images": (
        "benchmark.",
        "difficulty.split_support",
        "difficulty.support",
        "features.copies",
        "own.",
        "training.download_model",
    ),
    "imagenet": ("benchmark.", "training.photos."),
}


class MissingExtra(UserError):
    """The work needs an extra that is not installed. The message has the line that installs it."""


def require(*names: str) -> None:
    """Raise `MissingExtra` unless all these extras are installed."""
    missing = [name for name in names if not is_installed(name)]
    if not missing:
        return
    lines = []
    for name in missing:
        extra = EXTRAS[name]
        lacking = ", ".join(package.requirement for package in _essentials_lacking(name))
        lines.append(f"This needs the extra [{name}], for {extra.purpose}. Missing: {lacking}.")
    lines.append(f"To install it, run:\n    {_install_line(missing)}")
    raise MissingExtra("\n".join(lines))


def require_for(steps: Iterable[Step], programs: Iterable[str] = ()) -> None:
    """Raise `MissingExtra` unless the extras that these steps and programs need are installed.

    Args:
        steps: The steps that are still to be made.
        programs: Other modules that will be run, such as "benchmark.run".
    """
    needed = set()
    modules = set(programs)
    for step in steps:
        modules.update(step.stages)  # The step's module, and the plug-ins that it loads.
        if _loads_pretrained_model(step):
            needed.add("images")
    for name, prefixes in NEEDED_BY.items():
        if any(module.startswith(prefixes) for module in modules):
            needed.add(name)
    require(*sorted(needed))


def is_installed(name: str) -> bool:
    """Return whether the work that needs this extra can be done."""
    return not _essentials_lacking(name)


def _loads_pretrained_model(step: Step) -> bool:
    if step.is_run:
        return step.spec.pretrained is not None
    # Without a model, the features are just the pixels.
    return step.module == "features.frozen" and step.arguments.get("model") is not None


def _essentials_lacking(name: str) -> list[Package]:
    return [each for each in EXTRAS[name].packages if each.is_essential and _is_lacking(each)]


def _is_lacking(package: Package) -> bool:
    """Return whether the package is absent or too old. It is not imported."""
    if not find_spec(package.module):
        return True
    requirement = Requirement(package.requirement)
    try:
        installed = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return False  # Another distribution provides the module, such as faiss-gpu.
    return not requirement.specifier.contains(installed, prereleases=True)


def _install_line(names: list[str]) -> str:
    """Return the command that installs these extras for this Python, from any folder."""
    pip = [sys.executable, "-m", "pip", "install"]
    is_clone = (bundle.root() / "pyproject.toml").exists()
    if is_clone:
        return shlex.join([*pip, "-e", f"{bundle.root()}[{','.join(names)}]"])

    # learnorder is not on PyPI, so pip is asked for the extras' own packages.
    requirements = []
    for name in names:
        requirements += [each.requirement for each in EXTRAS[name].packages if _is_lacking(each)]
    return shlex.join([*pip, *requirements])
