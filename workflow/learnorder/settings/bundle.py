"""Locate the workflow's folder, and load the settings from the default values in it.

That folder, the *bundle*, holds the Snakefile, a config.yaml and workflow/scales/. It need not be
the working folder, which is where the user gives the command and gets results/.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from learnorder.settings.layers import load_settings, read_yaml
from learnorder.settings.model import Settings


def root() -> Path:
    """Return the folder with the Snakefile: the checkout, or the copy that a wheel installs."""
    above_package = Path(__file__).resolve().parents[2]  # workflow/, or else site-packages/.
    is_checkout = (above_package / "rules").is_dir()
    if is_checkout:
        return above_package.parent
    return above_package / "learnorder_workflow"


def shipped(folder: Path, *overrides: Mapping[str, Any]) -> Settings:
    """Load the shipped settings under `folder`, then apply `overrides`. Read no config.yaml."""
    return load_settings(folder / "workflow" / "scales", *overrides)


def settings(folder: Path, *overrides: Mapping[str, Any]) -> Settings:
    """Load the settings that a command in the working folder gets.

    Each of these overrides those before it: the shipped values, the config.yaml in `folder`, the
    config.yaml in the working folder, and `overrides`.
    """
    config_files = [folder / "config.yaml", Path("config.yaml")]
    configs = [read_yaml(file) for file in config_files if file.exists()]
    return shipped(folder, *configs, *overrides)
