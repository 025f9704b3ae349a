"""Networks, objectives, orders, data sets and predictors: one file each, found by name."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType


def names(folder: str) -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent / folder)])
    return sorted(module.name for module in modules if not module.name.startswith("_"))


def load(folder: str, name: str) -> ModuleType:
    return importlib.import_module(f"learnorder.{folder}.{name}")


def suggestion(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid word, or else all of them."""
    choices = {choice.lower(): choice for choice in valid}
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return f"Did you mean '{choices[nearest[0]]}'?"
    return f"Choose from: {', '.join(choices.values())}."


def known(folder: str, name: str) -> str:
    """Return `name` if there is such a plug-in; for use in validators."""
    if name not in names(folder):
        raise ValueError(f"'{name}' is not among the {folder}. {suggestion(name, names(folder))}")
    return name
