"""Read the layers of the configuration, merge them, and validate the result.

A layer is a nested mapping, as YAML gives it. The layers are scales/defaults.yaml, the chosen
scale's file, and then the user's files and command line. A later layer overrides an earlier one.

Mappings merge key by key, so `cscore: {seeds: 2}` changes that one value. There are two exceptions.
A layer that names a recipe, as in `recipe: adamw`, replaces all of the earlier recipe. And one that
names another plug-in drops the earlier plug-in's options.

Values are read as text, and stay so until pydantic converts each to the type of its key.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from learnorder.core.plugins import suggestion, users_function
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.settings.choice import typed_option
from learnorder.settings.faults import explain
from learnorder.settings.model import Scale, Settings
from learnorder.settings.recipes import with_recipes_spelt_out
from learnorder.settings.studies import ByEpochs

# On the command line, the values of these keys are plain text and are never read as YAML.
TEXT_KEYS = {
    "class_names",
    "data_dir",
    "decisions",
    "export",
    "figure_style",
    "imagenet_dir",
    "images",
    "model",
    "name",
    "runs_from",
    "tag",
}
# The keys whose value names a plug-in. See `_replaces_plug_in`.
PLUG_IN_KEYS = {"network", "source", "unseen", "dataset", "better_order"}
NETWORKS_WITHOUT_WIDTH = ("resnet18", "stock_resnet18", "densenet121", "inception")
NULL_WORDS = ("null", "Null", "NULL", "None", "")


def load_settings(scales: Path, *overrides: Mapping[str, Any]) -> Settings:
    """Merge the defaults, the chosen scale's values and the user's `overrides`, and validate them.

    `scales` is the folder of defaults.yaml and the scales' files. A `UserError` lists each key that
    is not valid.
    """
    defaults = read_yaml(scales / "defaults.yaml")
    users_layers = [_without_empty_sections(_undotted(layer), defaults) for layer in overrides]
    users_values = merge(*users_layers)

    scale = users_values.get("scale", defaults.get("scale"))
    if scale not in get_args(Scale):
        raise UserError(f"'{scale}' is not a scale. {suggestion(str(scale), get_args(Scale))}")
    scales_values = read_yaml(scales / f"{scale}.yaml")

    layers = [defaults, scales_values, *users_layers]
    # Any layer may define a recipe that another one names. So a first merge collects them all.
    recipes = merge(*layers)["recipes"]
    merged = merge(*(with_recipes_spelt_out(layer, recipes) for layer in layers))
    merged["comparisons"] = _completed_comparisons(merged["comparisons"], merged["orders"])
    try:
        settings = Settings.model_validate(_with_typed_options(merged))
    except ValidationError as error:
        raise UserError(explain(error, merged)) from None

    for key, network in _ignored_widths(users_values, merged):
        log.warning("Warning: %s is ignored: %s always has its published size.", key, network)
    return _with_shared_resources(settings, changed=merge(scales_values, users_values))


def _without_empty_sections(layer: Mapping, defaults: Mapping) -> dict:
    """Drop null sections. YAML reads a section as null when all its keys are commented out."""
    sections = {key for key, value in defaults.items() if isinstance(value, dict)}
    empty = {key for key in sections & layer.keys() if layer[key] is None}
    return {key: value for key, value in layer.items() if key not in empty}


def _completed_comparisons(comparisons: Any, orders: Any) -> Any:
    """Give each of a user's comparisons the values of the `orders` study for the keys it omits."""
    if not isinstance(comparisons, Mapping) or not isinstance(orders, Mapping):
        return comparisons  # Validation will say what is wrong.
    # `ByEpochs` has the keys that both kinds of section share: the data set, the network and so on.
    inherited = {key: orders.get(key) for key in ByEpochs.model_fields}
    completed = dict(comparisons)
    for name, comparison in comparisons.items():
        if isinstance(comparison, Mapping):
            completed[name] = merge(inherited, comparison)
    return completed


def _with_typed_options(value: Any) -> Any:
    """Parse the options that a user wrote under `options`, and not beside the plug-in's name."""
    if isinstance(value, list):
        return [_with_typed_options(item) for item in value]
    if not isinstance(value, Mapping):
        return value
    if "options" in value and "name" in value:
        return {**value, "options": typed_option(value["options"])}
    return {key: _with_typed_options(item) for key, item in value.items()}


def _ignored_widths(given: Any, merged: Any, place: str = "") -> Iterator[tuple[str, str]]:
    """Yield the dotted key and the network for each `width` that is `given` but has no effect.

    `given` holds only the user's values, so a width that is left over from the scale's network is
    not reported. `place` is the dotted path to `given`.
    """
    if isinstance(given, list):
        for index, item in enumerate(given):
            yield from _ignored_widths(item, merged[index], f"{place}{index}.")
    elif isinstance(given, Mapping):
        if given.get("width") and merged.get("name") in NETWORKS_WITHOUT_WIDTH:
            yield f"{place}width", merged["name"]
            return
        for key, item in given.items():
            # `merged` lacks a recipe's `name`, and the keys of a plug-in that was replaced.
            if key in merged:
                yield from _ignored_widths(item, merged[key], f"{place}{key}.")


def _with_shared_resources(settings: Settings, changed: Mapping) -> Settings:
    """Let `photo_resources` inherit each key that `changed` sets only under `resources`.

    `photo_resources` is what jobs on ImageNet ask for. `changed` is all but the default layer.
    """
    shared = set(changed.get("resources", ())) - set(changed.get("photo_resources", ()))
    values = settings.resources.model_dump(include=shared)
    photo_resources = settings.photo_resources.model_copy(update=values)
    return settings.model_copy(update={"photo_resources": photo_resources})


class _Loader(yaml.SafeLoader):
    """A YAML loader that refuses a repeated key. PyYAML would silently keep the last."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = []
        for key, _ in node.value:
            if key.value in seen:
                line = key.start_mark.line + 1
                raise yaml.YAMLError(f"'{key.value}' is given again on line {line}.")
            seen.append(key.value)
        return node


# YAML would read the name `007` as 7, and `no` as false. So such values stay text here, and
# validation converts those whose key takes a number or a truth value.
for _kind in ("int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)


@cache
def _parsed(text: bytes) -> Any:
    """Parse YAML only once. That is slow, and one command loads the shipped files several times."""
    return yaml.load(text, _Loader)


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML file as a layer. Numbers and truth values stay text."""
    try:
        content = deepcopy(_parsed(path.read_bytes())) or {}
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read as YAML: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold lines of the form `key: value`.")
    return content


def read_configfile(path: Path) -> dict[str, Any]:
    """Read a file of --configfile as a layer. Snakemake has checked that it holds a mapping."""
    if path.suffix == ".json":  # Not all JSON is YAML: it may be indented with tabs.
        with suppress(ValueError):  # Snakemake takes YAML under that suffix too.
            return json.loads(path.read_bytes())
    return read_yaml(path)


def as_typed(words: Iterable[str] | None) -> dict[str, Any]:
    """Read a command line's KEY=VALUE words as a layer.

    Snakemake parses them too, but its result is not used, as it turns a name such as `001` into 1.
    """
    layers = []
    for word in words or ():
        if "=" not in word:
            raise UserError(f"'{word}' is not of the form KEY=VALUE.")
        key, text = word.split("=", 1)
        value = _unquoted(text) if key in TEXT_KEYS else read_value(text)
        layers.append(_undotted({key: value}))
    return merge(*layers)


def _unquoted(text: str) -> str:
    return re.sub(r"^(['\"])(.*)\1$", r"\2", text)


def read_value(text: str) -> Any:
    """Read the VALUE of a KEY=VALUE word as YAML, or as plain text if it is not valid YAML."""
    if not text:
        return ""
    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return text


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merge layers, each over those before it.

    Mappings merge key by key. Anything else, a list too, is replaced whole.
    """
    merged: dict = {}
    for layer in layers:
        for key, later in layer.items():
            earlier: Any = merged.get(key)
            are_mappings = isinstance(earlier, Mapping) and isinstance(later, Mapping)
            if are_mappings and not _replaces_plug_in(key, earlier, later):
                merged[key] = merge(earlier, later)
            else:
                merged[key] = _with_nulls(later)
    return merged


def _replaces_plug_in(key: str, earlier: Mapping, later: Mapping) -> bool:
    """Whether `later` names another plug-in, which must not inherit the options of `earlier`."""
    if key not in PLUG_IN_KEYS or "name" not in earlier or "name" not in later:
        return False
    old_name = str(earlier["name"])
    new_name = str(later["name"])
    are_shipped = not users_function(old_name) and not users_function(new_name)
    if key == "network" and are_shipped:
        return False  # The shipped networks share `width`.
    return old_name != new_name


def _with_nulls(value: Any) -> Any:
    """Replace each word that means null by None. On a command line, null arrives as a word."""
    if isinstance(value, Mapping):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_nulls(item) for item in value]
    return None if value in NULL_WORDS else value


def _undotted(layer: Mapping) -> dict:
    """Turn each top-level key such as `a.b: 1` into `a: {b: 1}`."""
    nested_layers = []
    for dotted_key, value in layer.items():
        nested = value
        for key in reversed(str(dotted_key).split(".")):
            nested = {key: nested}
        nested_layers.append(nested)
    return merge(*nested_layers)
