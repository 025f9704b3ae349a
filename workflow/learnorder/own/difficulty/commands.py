"""What the review page must know of the command that asked for it.

The page prints the commands that follow a review, with the user's settings filled in. It also
needs the keys under which a browser keeps the decisions.

A *round* of review is: `difficulty` writes the page, the user saves decisions.csv from it, `curate`
adds those to the record and writes curated.csv, and `difficulty` scores that table. All rounds
share one results folder.
"""

import json
import shlex
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from learnorder.core.files import digest
from learnorder.own.ingest.plan import Input
from learnorder.settings import bundle
from learnorder.settings.model import Settings


class BrowserStore(BaseModel):
    """Where a browser keeps the decisions, and which of them it may forget."""

    key: str  # The key in the browser's storage, which all rounds of review share.
    older: str  # The key under which the releases before 0.2.0 kept decisions.
    taken: list[str]  # The times of the decisions that are in the record already.


class AfterReview(BaseModel):
    """The three commands that follow a review, and where its decisions are kept."""

    curate: str
    evaluate: str
    again: str  # The command that scores the cleaned set.
    folder: Path  # The input's results folder.
    store: BrowserStore


def after_review(own: Input) -> AfterReview:
    settings = own.settings
    assert settings.images
    folder = own.results.folder
    shared = _shared_settings(settings)
    same_input = [f"images={settings.images}", *shared, *_reading_settings(settings)]
    cleaned = [f"images={folder / 'curated.csv'}", *shared, f"effort={settings.effort}"]
    return AfterReview(
        curate=_command("curate", [*same_input, "decisions=decisions.csv"]),
        evaluate=_command("evaluate", same_input),
        again=_command("difficulty", cleaned),
        folder=folder,
        store=_browser_store(own, settings.images.resolve()),
    )


def _command(target: str, config: list[str]) -> str:
    # Plain `snakemake` works only in the folder that has the Snakefile.
    program = "snakemake" if Path.cwd() == bundle.root() else "learnorder"
    return shlex.join([program, target, "--config", *config])


def _shared_settings(settings: Settings) -> list[str]:
    """Return the settings that every command must repeat.

    They give it the same results folder and pairs. `evaluate` also trains as `difficulty` does.
    """
    defaults = bundle.shipped(bundle.root()).difficulty
    changes = _changes(settings.difficulty.model_dump(), defaults.model_dump())

    words = []
    if settings.name:
        words.append(f"name={settings.name}")
    if changes:
        words.append(f"difficulty={json.dumps(changes, ensure_ascii=False)}")
    if not settings.group_near_copies:
        words.append("group_near_copies=false")
    if settings.class_names:
        words.append(f"class_names={settings.class_names}")
    return words


def _changes(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """Return the values that differ from the defaults, at any depth."""
    changes = {}
    for key, value in values.items():
        if key in defaults and value == defaults[key]:
            continue
        is_section = isinstance(value, dict) and key in defaults
        changes[key] = _changes(value, defaults[key]) if is_section else value
    return changes


def _reading_settings(settings: Settings) -> list[str]:
    """Return the settings that say how the input is read. curated.csv needs none."""
    words = []
    columns = settings.columns.model_dump(exclude_none=True)
    if columns:
        words.append(f"columns={json.dumps(columns, ensure_ascii=False)}")
    if settings.class_folder:
        words.append(f"class_folder={settings.class_folder}")
    return words


def _browser_store(own: Input, source: Path) -> BrowserStore:
    folder = own.results.folder
    # The older key differed by round, so for a table such as curated.csv it covers the content.
    is_our_table = source.parent == folder.resolve()
    round_of_table = own.source.content if is_our_table else False
    return BrowserStore(
        key=digest(str(folder.resolve())),
        older=digest([str(source), str(folder), round_of_table]),
        taken=own.history.record.intake.times(),
    )
