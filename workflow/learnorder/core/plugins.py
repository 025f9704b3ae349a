"""Find and load plug-ins: data sets, networks, objectives, orders and predictors.

A shipped plug-in is one module, and has that module's name. A user's plug-in is named
`package.module:function`. The parameter `folder` is the kind of plug-in, such as "networks": one of
the keys of `PACKAGES`.
"""

import difflib
import importlib
import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from learnorder.errors import UserError

PACKAGES = {
    "datasets": "data.datasets",
    "networks": "training.networks",
    "objectives": "training.objectives",
    "orders": "orders.kinds",
    "predictors": "difficulty.predictors",
}
# The name of the function that a shipped plug-in's module defines, for each kind. Shipped networks
# and objectives are not called through `function`.
FUNCTIONS = {"datasets": "read", "orders": "arrange", "predictors": "predict"}


class UsersFunction(NamedTuple):
    module: str
    name: str


def users_function(name: str) -> UsersFunction | None:
    """Parse `package.module:function`. Return None for any other name, such as a shipped one."""
    found = re.fullmatch(r"(\w+(?:\.\w+)*):(\w+)", name)
    return UsersFunction(*found.groups()) if found else None


@cache
def names(folder: str) -> list[str]:
    """Return the names of the shipped plug-ins of a kind."""
    path = Path(__file__).parents[1].joinpath(*PACKAGES[folder].split("."))
    modules = pkgutil.iter_modules([str(path)])
    return sorted(module.name for module in modules if not module.name.startswith("_"))


def known(folder: str, name: str) -> str:
    """Return `name` if it is a shipped plug-in or names a function, or raise `ValueError`."""
    shipped = names(folder) if folder in PACKAGES else []  # "comparisons" are all a user's.
    if name in shipped or users_function(name):
        return name
    if ":" in name or not shipped:
        raise ValueError(f"'{name}' is not of the form package.module:function")
    raise ValueError(f"'{name}' is not among the {folder}. {suggestion(name, shipped)}")


def stage(folder: str, name: str) -> str:
    """Return the name under which the plug-in's code is digested, to name a stored file.

    That is a shipped one's module, such as "orders.kinds.spread", or a user's name as it is typed.
    """
    return name if users_function(name) else f"{PACKAGES[folder]}.{name}"


def load(folder: str, name: str) -> ModuleType:
    """Import a plug-in's module. A user's module may be in the working folder."""
    users = users_function(name)
    if not users:
        return importlib.import_module(f"learnorder.{stage(folder, name)}")
    # The working folder comes last, so that a file such as `random.py` cannot break a library.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return importlib.import_module(users.module)


def function(folder: str, name: str) -> Callable[..., Any]:
    """Import a plug-in, and return its function."""
    users = users_function(name)
    return getattr(load(folder, name), users.name if users else FUNCTIONS[folder])


def declared(folder: str, name: str, key: str) -> Any:
    """Return the constant named `key` of a plug-in's module, or None if it has none."""
    return getattr(load(folder, name), key, None)


def asked(function: Callable[..., Any], /, **offered: Any) -> dict[str, Any]:
    """Return those of the offered arguments that the function has parameters for.

    So a plug-in asks for an optional input, such as `batch_size`, by naming it in its signature.
    """
    parameters = inspect.signature(function).parameters
    return {name: value for name, value in offered.items() if name in parameters}


def check_options(
    name: str,
    function: Callable[..., Any],
    options: Mapping[str, Any],
    leading: int,
    other_keys: Iterable[str] = (),
) -> None:
    """Raise a `UserError` for an option that is not a parameter of the function.

    Its first `leading` parameters are passed by position, and are not options. `other_keys` are
    further names to suggest for a misspelt one.
    """
    parameters = list(inspect.signature(function).parameters.values())
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        return
    valid = [parameter.name for parameter in parameters[leading:]]
    unknown = sorted(options.keys() - valid)
    if unknown:
        choices = [*valid, *other_keys]
        hint = suggestion(unknown[0], choices) if choices else "It takes none."
        raise UserError(f"{name} has no option '{unknown[0]}'. {hint}")


@contextmanager
def blaming(fault: str, advice: str = "") -> Iterator[None]:
    """Turn any error from a user's code into a `UserError` that says what happened, and where.

    Its message starts with `fault` and ends with `advice`.
    """
    try:
        yield
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        is_ours = Path(last.filename).is_relative_to(Path(__file__).parents[1])
        # A line of learnorder would not help the user, nor one of "<frozen importlib...>".
        omits_place = is_ours or last.filename.startswith("<")
        place = "" if omits_place else f" ({last.filename}, line {last.lineno})"
        message = f"{fault}: {type(error).__name__}: {error}{place}. {advice}"
        raise UserError(message.strip()) from None


def nearest(word: str, valid: Iterable[str]) -> str | None:
    """Return the valid word that is most like `word`, if any is much like it."""
    choices = {choice.lower(): choice for choice in valid}
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return choices[close[0]] if close else None


def suggestion(word: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the nearest valid word, or else all of them."""
    choices = list(dict.fromkeys(valid))
    near = nearest(word, choices)
    return f"Did you mean '{near}'?" if near else f"Choose from: {', '.join(choices)}."
