"""Rearrange the words of a `learnorder` command into the order and form that Snakemake takes.

`learnorder` takes targets, KEY=VALUE settings and Snakemake's options in any order. Snakemake needs
the settings after --config, and takes a target after some options for their value. We do not know
how many values each option has. So a word stays behind its option, as in `--cores 2` and
`-n figures`, unless it is one of our settings or the option is known to swallow targets.
"""

import json
import re
from collections.abc import Sequence

from learnorder.errors import UserError
from learnorder.settings.layers import read_value
from learnorder.settings.model import Settings

PROGRAM = "LEARNORDER_PROGRAM"  # `learnorder` sets this variable, so that messages can name it.
SETTING = re.compile(r"(?P<key>[\w.-]+)=.*", re.DOTALL)
VALID_KEY = re.compile(r"[a-zA-Z_][\w-]*\w(\.[\w-]+)*", re.ASCII)

# Snakemake's options that would swallow a target which follows them.
CONFIG = ("--config", "-C")
CONFIG_FILES = ("--configfile", "--configfiles")
GRAPHS = ("--dag", "--rulegraph")
GRAPH_FORMS = ("dot", "mermaid-js")


def arranged(words: Sequence[str]) -> list[str]:
    """Return the targets, then the options, then one --config with all the settings.

    Example:
        >>> arranged(["-n", "scale=cpu", "--dag", "figures"])
        ['figures', '-n', '--dag', '--config', 'scale=cpu']
    """
    targets: list[str] = []
    options: list[str] = []
    settings: list[str] = []
    option = None  # The latest option other than --config, to which the next words may belong.
    is_first_value = False  # Whether the word comes straight after `option`.
    for position, word in enumerate(words):
        if word == "--":  # All that follows is a target.
            targets += words[position + 1 :]
            break
        if word in CONFIG:  # Dropped here, and added once at the end.
            option = None
            continue
        if word.startswith("--config="):
            option = None
            word = word.removeprefix("--config=")

        if word.startswith("-"):
            option = word
            options.append(word)
        elif _is_setting(word, option):
            settings.append(_checked_setting(word))
        elif option and _belongs_to(option, word, is_first_value):
            options.append(word)
        else:
            targets.append(word)
        is_first_value = word == option

    if settings:
        options += ["--config", *settings]
    return [*targets, *options]


def nested(setting: str) -> str:
    """Return `a.b=1` as `a={b: 1}`, since Snakemake refuses a dot in a key."""
    key, _, value = setting.partition("=")
    section, *inner_keys = key.split(".")
    if inner_keys and not _reads_the_same_within_braces(value):
        # Values are YAML, of which JSON is a form that quotes all text.
        value = json.dumps(read_value(value), ensure_ascii=False)
    for name in reversed(inner_keys):
        value = f"{{{name}: {value}}}"
    return f"{section}={value}"


def _reads_the_same_within_braces(value: str) -> bool:
    """Whether a value parses the same inside `{key: ...}`. Text with a comma or brace may not."""
    return read_value(f"{{key: {value}}}") == {"key": read_value(value)}


def _is_setting(word: str, option: str | None) -> bool:
    """Tell our settings from the KEY=VALUE words of an option, as in --resources gpu=1."""
    setting = SETTING.fullmatch(word)
    if not setting:
        return False
    if not option:
        return True
    if option.startswith("--set-"):  # Its keys are rules, some of which are named like a setting.
        return False
    section = setting["key"].split(".")[0]
    return section in Settings.model_fields


def _checked_setting(word: str) -> str:
    """Return a setting as Snakemake takes it. Refuse a key that its parser could not read."""
    key = word.partition("=")[0]
    if not VALID_KEY.fullmatch(key):
        raise UserError(f"'{key}' is not a setting. `learnorder --help` has some.")
    return nested(word)


def _belongs_to(option: str, word: str, is_first_value: bool) -> bool:
    """Return whether a word stays behind the option. If not, it is a target, and must go first."""
    if option in GRAPHS:
        return word in GRAPH_FORMS
    if option in CONFIG_FILES:
        return is_first_value or word.endswith((".yaml", ".yml", ".json"))
    return True
