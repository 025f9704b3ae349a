"""Where the workflow's own files are, and the settings that they give in the working folder."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from learnorder.settings.layers import TEXTS, load_settings, read_yaml
from learnorder.settings.model import Settings


def root() -> Path:
    """The folder with the Snakefile: the checkout, or the copy that a wheel installs."""
    parent = Path(__file__).resolve().parents[2]
    return parent.parent if (parent / "rules").is_dir() else parent / "learnorder_workflow"


def key_value(text: str) -> tuple[str, object]:
    """A word after the --config of a plain command."""
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form KEY=VALUE")
    try:
        return key, value if key in TEXTS else yaml.load(value, yaml.BaseLoader)
    except yaml.YAMLError:
        return key, value


def shipped(folder: Path, *overrides: Mapping[str, Any]) -> Settings:
    return load_settings(folder / "config.yaml", folder / "workflow" / "scales", *overrides)


def settings(folder: Path, overrides: Mapping[str, Any]) -> Settings:
    """Away from the checkout, a config.yaml in the working folder comes before `overrides`."""
    own = Path("config.yaml")
    is_users = own.exists() and not own.samefile(folder / "config.yaml")
    return shipped(folder, read_yaml(own) if is_users else {}, overrides)
