"""Networks, objectives, orders, data sets and predictors: one file each, found by name."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGES = {
    "datasets": "data.datasets",
    "networks": "training.networks",
    "objectives": "training.objectives",
    "orders": "orders.kinds",
    "predictors": "difficulty.predictors",
}


def names(folder: str) -> list[str]:
    path = Path(__file__).parents[1].joinpath(*PACKAGES[folder].split("."))
    modules = pkgutil.iter_modules([str(path)])
    return sorted(module.name for module in modules if not module.name.startswith("_"))


def load(folder: str, name: str) -> ModuleType:
    return importlib.import_module(f"learnorder.{PACKAGES[folder]}.{name}")


def declared(folder: str, name: str, key: str) -> Any:
    """What a plug-in says about itself, or None."""
    return getattr(load(folder, name), key, None)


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
