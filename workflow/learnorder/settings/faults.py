"""Turn pydantic's validation errors into a message that names each key and what to do about it.

A *fault* is one of those errors, and `values` is the nested mapping that failed to validate: the
defaults with the user's settings on top. Most of the code is for a key that does not exist. If it
is misspelt, the message offers the right spelling. If it is only in the wrong place, as `lr` is in
`cscore={lr: 0.1}`, the message gives the word to type instead: `cscore={recipe: {lr: 0.1}}`.
"""

import difflib
import shlex
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from learnorder.core.plugins import suggestion
from learnorder.settings.model import Settings

# Sections and targets of release 0.1.0, each with the study that it was merged into.
MERGED = {
    "paper_recipe": "variants",
    "curriculum_controls": "curriculum",
    "order_controls": "orders",
    "order_study": "orders",
}


def explain(error: ValidationError, values: Mapping) -> str:
    """Return a message with one line for each key of `values` that is not valid."""
    problems: dict[str, str] = {}
    # A key that takes `auto` or a number gets an error for each. The one about the number is more
    # useful, so it is sorted first, and `setdefault` keeps it.
    for fault in sorted(error.errors(), key=_is_about_auto):
        path = _key_path(fault)
        if path and path[0] in MERGED:
            path = path[:1]  # One line for the whole section.
        problems.setdefault(".".join(path), _problem(fault, path, values))

    lines = ["The configuration is not valid."]
    for key, problem in problems.items():
        lines.append(f"  {key}: {problem}" if key else f"  {problem}")
    return "\n".join(lines)


def _is_about_auto(fault: ErrorDetails) -> bool:
    return fault["loc"][-1:] == ("literal['auto']",)


def _key_path(fault: ErrorDetails) -> list[str]:
    """Return the keys that lead to a fault, without the names of the types that pydantic tried."""
    path = []
    for part in map(str, fault["loc"]):
        is_type = part in ("bool", "constrained-int") or "[" in part
        if not is_type:
            path.append(part)
    return path


def _problem(fault: ErrorDetails, path: list[str], values: Mapping) -> str:
    """Say what is wrong with the key at `path`."""
    key = ".".join(path)
    given = fault["input"]
    if key in MERGED:
        return f"it is now part of {MERGED[key]}. CHANGELOG.md has the steps."
    if key in ("difficulty.trainings", "difficulty.rounds"):  # Keys of an earlier release.
        return "effort=standard now always trains once. CHANGELOG.md has the steps."
    if fault["type"] == "extra_forbidden":
        return f"there is no such key. {_suggest_key(path, given, values)}"
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if fault["type"] == "missing":
        return "a value is required"
    if fault["type"] == "model_type":
        return f"give keys and values, as in {{key: value}}, not {given!r}"
    if key == "keep":
        return f"give a share above 0 and up to 1, such as 0.5 for half, not {given!r}"
    if key == "compile":
        return f"should be auto, true or false, not {given!r}"
    return f"{fault['msg'].removeprefix('Input ')}, not {given!r}"


def _suggest_key(path: list[str], given: Any, values: Mapping) -> str:
    """Suggest what an unknown key may mean: a similar key beside it, or the same key elsewhere."""
    *parents, name = path
    # `pathvars` is Snakemake's own key, and not one to suggest.
    siblings = [key for key in _section_at(parents).model_fields if key != "pathvars"]
    is_misspelt = bool(difflib.get_close_matches(name, siblings, cutoff=0.8))
    elsewhere = _same_key_elsewhere(parents, name)
    if is_misspelt or not elsewhere:
        return suggestion(name, siblings)

    offer = f"Did you mean {' or '.join(map(repr, elsewhere))}?"
    if len(elsewhere) > 1:
        return offer
    section, *keys = elsewhere[0].split(".")
    override = _override(values.get(section), keys, given)
    word = f"{section}={_as_flow_yaml(override)}"
    return f"{offer} After --config, write:\n    {shlex.quote(word)}"


def _same_key_elsewhere(parents: list[str], name: str) -> list[str]:
    """Return the dotted keys that end in `name`: those below `parents`, or else all of them.

    Below `parents` its plural counts too, so that `batch_size` finds `batch_sizes`.
    """
    if parents:
        below = []
        for key in _dotted_keys(_section_at(parents)):
            if key.split(".")[-1] in (name, f"{name}s"):
                below.append(".".join([*parents, key]))
        if below:
            return below
    return [key for key in _dotted_keys(Settings) if key.endswith(f".{name}")]


def _override(current: Any, keys: list[str], value: Any) -> Any:
    """Return the override that sets `value` at the `keys` inside `current`, and nothing else.

    `current` is what the settings now hold at that place. For the keys ["recipe", "lr"], the result
    is {"recipe": {"lr": value}}. But an override replaces a whole list, so for a list it repeats
    every item, each with the new value.
    """
    if not keys:
        needs_brackets = isinstance(current, list) and not isinstance(value, list)
        return [value] if needs_brackets else value
    if isinstance(current, list):
        return [_updated(item, keys, value) for item in current]
    first, *rest = keys
    inner = current.get(first) if isinstance(current, Mapping) else None
    return {first: _override(inner, rest, value)}


def _updated(item: Any, keys: list[str], value: Any) -> dict:
    """Return a list's item with `value` set. An item that is a name alone becomes a mapping."""
    mapping = item if isinstance(item, Mapping) else {"name": item}
    return {**mapping, **_override(mapping, keys, value)}


def _as_flow_yaml(value: Any) -> str:
    """Write a value on one line, as in `{a: [1, 2]}`. No text is quoted."""
    if isinstance(value, Mapping):
        pairs = [f"{key}: {_as_flow_yaml(item)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_flow_yaml, value)) + "]"
    return str(value)


def section_model(annotation: Any) -> type[BaseModel] | None:
    """Return the model in a field's type, such as `Sample` in `list[Sample] | None`, if any."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    for argument in get_args(annotation):
        if model := section_model(argument):
            return model
    return None


def _section_at(path: list[str]) -> type[BaseModel]:
    """Return the model of the section at `path`, skipping list indexes and user-chosen names."""
    model: type[BaseModel] = Settings
    for key in path:
        if key in model.model_fields:
            model = section_model(model.model_fields[key].annotation) or model
    return model


def _dotted_keys(model: type[BaseModel]) -> list[str]:
    """Return all of a model's keys that take a plain value, such as `recipe.lr`."""
    keys = []
    for name, field in model.model_fields.items():
        section = section_model(field.annotation)
        if section:
            keys += [f"{name}.{key}" for key in _dotted_keys(section)]
        else:
            keys.append(name)
    return keys
