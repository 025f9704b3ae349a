"""Where the workflow's own files are, and the settings that they give in the working folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from learnorder.settings.layers import load_settings, read_yaml
from learnorder.settings.model import Settings


def root() -> Path:
    """The folder with the Snakefile: the checkout, or the copy that a wheel installs."""
    parent = Path(__file__).resolve().parents[2]
    return parent.parent if (parent / "rules").is_dir() else parent / "learnorder_workflow"


def shipped(folder: Path, *overrides: Mapping[str, Any]) -> Settings:
    return load_settings(folder / "config.yaml", folder / "workflow" / "scales", *overrides)


def settings(folder: Path, overrides: Mapping[str, Any]) -> Settings:
    """Away from the checkout, a config.yaml in the working folder comes before `overrides`."""
    own = Path("config.yaml")
    is_users = own.exists() and not own.samefile(folder / "config.yaml")
    return shipped(folder, read_yaml(own) if is_users else {}, overrides)
