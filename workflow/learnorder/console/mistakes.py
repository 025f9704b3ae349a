"""Refuse a mistaken command, and suggest the command that the user probably meant.

Snakemake's own message for an unknown target would not help, and it would ignore a setting that no
target reads. So the Snakefile calls `refuse` before any job starts. Each check below finds one
kind of mistake, edits a copy of the `Command`, and puts its `line` into the error.
"""

import difflib
import os
import re
import shlex
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, get_args

from learnorder.console.words import CONFIG, PROGRAM, SETTING, nested
from learnorder.errors import UserError
from learnorder.settings.faults import MERGED
from learnorder.settings.model import Scale, Settings
from learnorder.studies import reference

SCALES = get_args(Scale)
ANALYSES = ["difficulty", "curate", "evaluate", "order_effect"]
READ_IMAGES = {*ANALYSES, "predict", "check", "status"}  # The targets that read images=.
# Settings that only a few targets read, each with those targets.
READERS_OF_KEY = {"export": {"curate"}, "keep": {"curate", "evaluate"}}
RESULT_FOLDER = re.compile(r"results/(?P<scale>[^/]+)/(tags/(?P<tag>[^/]+)/)?")


@dataclass(frozen=True)
class Command:
    """A command line, in its three parts."""

    targets: Sequence[str]
    config: Sequence[str] = ()  # The KEY=VALUE words after --config.
    # A suggestion keeps these. Without -n or a cluster's profile, it could start to train here.
    options: Sequence[str] = ()

    @classmethod
    def from_words(
        cls, words: Sequence[str], targets: Sequence[str], config: Sequence[str]
    ) -> Self:
        """Take Snakemake's arguments, among which it has found these targets and settings."""
        if os.getenv(PROGRAM):  # The user typed `learnorder`, and not `snakemake`.
            words = words[2:]  # `learnorder` has put --snakefile and its path first.
        options = [word for word in words if word not in (*targets, *config, *CONFIG)]
        return cls(targets, config, options)

    def sets(self, key: str) -> bool:
        """Return whether this key is among the words after --config."""
        return any(word.startswith(f"{key}=") for word in self.config)

    def with_targets(self, *targets: str) -> Self:
        """Return the same command for other targets."""
        return replace(self, targets=targets)

    def with_settings(self, *words: str) -> Self:
        """Return the same command with more words after --config."""
        return replace(self, config=[*self.config, *words])

    def without_setting(self, key: str) -> Self:
        """Return the same command without this key after --config."""
        return replace(self, config=[w for w in self.config if not w.startswith(f"{key}=")])

    def line(self) -> str:
        """Return the command as an indented line, ready to paste into a shell."""
        words = [os.getenv(PROGRAM, "snakemake"), *self.targets, *self.options]
        if self.config:
            # `nested` writes a.b=1 as a={b: 1}, which both programs take.
            words += ["--config", *map(nested, self.config)]
        return f"  {shlex.join(words)}"


def refuse(
    command: Command,
    settings: Settings,
    named_targets: Collection[str],
    can_be_made: Callable[[str], bool],
) -> None:
    """Raise a UserError if the command has a mistake.

    Args:
        command: What the user typed.
        settings: The settings that result from it.
        named_targets: The targets that are not files, from which one is suggested.
        can_be_made: Says whether a rule makes a target under these settings.
    """
    _refuse_settings_among_targets(command)
    _refuse_unread_images(command, settings)
    _refuse_unread_settings(command)
    for target in command.targets:
        if not can_be_made(target):
            _refuse_file_of_other_settings(target, command, settings)
            raise UserError(_unknown_target_message(target, command, settings, named_targets))


def _refuse_settings_among_targets(command: Command) -> None:
    """Refuse a command like `snakemake scale=cpu`."""
    stray = [word for word in command.targets if SETTING.fullmatch(word)]
    if stray:
        targets = [word for word in command.targets if word not in stray]
        meant = command.with_targets(*targets).with_settings(*stray)
        raise UserError(f"{stray[0]} is a setting, so it goes after --config:\n{meant.line()}")


def _refuse_unread_images(command: Command, settings: Settings) -> None:
    """Refuse a command like `snakemake figures --config images=PATH`."""
    # If `images` comes from config.yaml, the same file may serve the papers' targets too.
    if not settings.images or not command.sets("images"):
        return
    for target in command.targets:
        if target in READ_IMAGES or "results/own/" in os.path.relpath(target):
            return
    choices = ["predict"] if settings.model else ANALYSES
    lines = "\n".join(command.with_targets(choice).line() for choice in choices)
    cause = f"{command.targets[0]} does not read images=, so " if command.targets else ""
    raise UserError(f"{cause}say what to do with the images:\n{lines}")


def _refuse_unread_settings(command: Command) -> None:
    """Refuse `snakemake difficulty --config export=DIR`, or a bare `export=` (an unset $DIR)."""
    for key, readers in READERS_OF_KEY.items():
        if command.sets(key) and readers.isdisjoint(command.targets):
            raise UserError(f"{key}= is for curate:\n{command.with_targets('curate').line()}")
        if f"{key}=" in command.config:
            raise UserError(f"{key}= has no value. Give one, or leave it out.")


def _refuse_file_of_other_settings(target: str, command: Command, settings: Settings) -> None:
    """Refuse a command like `snakemake results/cpu/table1.csv` without `scale=cpu`."""
    folder = RESULT_FOLDER.match(os.path.relpath(target))
    if not folder or folder["scale"] not in SCALES:
        return
    needed = []
    meant = command
    for key, value in folder.groupdict().items():
        if value and value != getattr(settings, key):
            needed.append(f"{key}={value}")
            meant = meant.without_setting(key).with_settings(f"{key}={value}")
    if needed:
        raise UserError(f"{target} needs --config {' '.join(needed)}:\n{meant.line()}")


def _unknown_target_message(
    target: str, command: Command, settings: Settings, named_targets: Collection[str]
) -> str:
    if target in MERGED:  # A target of an earlier release.
        return f"{target} is now part of {MERGED[target]}. CHANGELOG.md has the steps."
    others = [word for word in command.targets if word != target]
    if target in SCALES:
        meant = command.with_targets(*others).with_settings(f"scale={target}")
        return f"'{target}' is a scale, not a target:\n{meant.line()}"
    if nearest := _nearest_target(target, settings, named_targets):
        meant = command.with_targets(nearest, *others)
        return f"there is no target '{target}'. Did you mean this?\n{meant.line()}"
    choices = ", ".join(["results/table1.csv", *sorted(named_targets)])
    return f"there is no target '{target}'. Choose from: {choices}."


def _nearest_target(target: str, settings: Settings, named_targets: Collection[str]) -> str | None:
    """Return a result that has this file name, or else a target that is spelled much like it."""
    results = reference.contents(f"results/{settings.place}", reference.STUDIES)
    paths = ["results/table1.csv", *results]
    for path in paths:
        if target in (Path(path).name, Path(path).stem):
            return path
    similar = difflib.get_close_matches(target, [*named_targets, *paths], n=1, cutoff=0.7)
    return similar[0] if similar else None
