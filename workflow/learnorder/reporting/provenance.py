"""A study's provenance: the file beside its measurements that says what determined its runs.

The file has a `Head`, which describes the data and the settings, and a `RunRecord` for each run.
This module writes and reads it, and turns it into sentences for captions. The workflow runs `main`
once a study's runs are stored. Tables and figures then need only the measurements and this file, so
they can be built from the committed reference, which has no runs.

A function that returns sentences "to append" begins them with a space, or returns "".
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from learnorder.core import files
from learnorder.reporting import changed_settings, names
from learnorder.settings.spec import Strict
from learnorder.training.record import RunMachine, read_record

# The column values that identify a run in a table, such as {"setting": "bpr", "seed": 0}.
Keys = dict[str, Any]


class Entry(Strict):
    """A stored run. This is the form in which a job receives a `planning.runs.PlannedRun`."""

    keys: Keys
    run: Path
    older_code: bool = False  # Whether an older version of the code made it. See `keep_old_runs`.
    # The files of the steps that computed the scores that the run needed.
    scoring: tuple[Path, ...] = ()


@dataclass(frozen=True)
class StoredFiles:
    """The files from which `learnorder.results` learns about a data set's rows.

    In a plan they are steps or paths. Once read from a file, they are paths as text.
    """

    key: str  # The name by which the runs know the data set.
    listing: Any = None  # This and `images` give the paths of a user's images.
    images: Any = None
    scores: Any = None  # The true C-scores.


@dataclass(frozen=True)
class Design:
    """How a comparison's runs are compared with each other.

    A comparison is a study of several arms, such as `orders`. A case is one setting in which all
    arms are trained, such as a number of epochs.
    """

    cases: list[str]  # The columns that tell its cases apart. Arms are compared within a case.
    base: Keys  # The arm that all others are compared with, by the columns that name an arm.
    opening: str  # The start of its captions: the question, the legend and the networks.
    # Each arm is also compared with a control arm: the one that has these values, and agrees with
    # it in the other columns.
    control: Keys
    lrs: list[float]  # The rates that each arm was tried at, if any.


@dataclass(frozen=True)
class Partial:
    """How many of a study's planned runs a reference holds."""

    study: str
    runs: int
    planned: int


@dataclass(frozen=True, kw_only=True)
class Head:
    """The provenance's header: a study's data and settings. The file keeps the fields' order."""

    scale: str
    # The values that are not the scale's own, by their dotted keys.
    changes: dict[str, Any] = field(default_factory=dict)
    datasets: dict[str, str]  # Each test set's title, by its name in tables.
    comparable: list[str]  # The rows of Table 1 that were trained just as in the paper.
    settings: dict[str, Any]  # The sections that apply, with the study's own first.
    stored: dict[str, StoredFiles] = field(default_factory=dict)  # By the test sets' names.
    comparison: Design | None = None
    # What each of the user's predictors is, from its docstring.
    described: dict[str, str] = field(default_factory=dict)
    images: int | None = None  # The number of images in the training data, before any split.
    partial: Partial | None = None
    # The stored files that were measured. Only the predictors list them, since they have no runs.
    steps: list[str] = field(default_factory=list)

    @property
    def first_dataset(self) -> str:
        """The name of the data set that was trained on."""
        return next(iter(self.datasets))


@dataclass(frozen=True)
class RunRecord:
    """What is kept about one finished run."""

    keys: Keys
    name: str  # The name of the run's folder, which ends with its identity.
    older_code: bool  # Whether an older version of the code made it.
    code: str  # The stem of its file: a digest of the versions of its stages.
    fingerprints: dict[str, str]  # Digests of the data that the run saw.
    diverged: bool
    seconds: float
    machines: list[RunMachine]  # Hardware and versions. A resumed run may have several.
    scoring_seconds: float = 0  # The time to compute the scores that the run needed.


class Provenance(NamedTuple):
    head: Head
    runs: list[RunRecord]


def describe(entry: Entry) -> RunRecord:
    """Return the record of a stored run."""
    stored = read_record(entry.run)
    return RunRecord(
        keys=entry.keys,
        name=entry.run.parent.name,
        older_code=entry.older_code,
        code=stored["code"],
        fingerprints=stored["fingerprints"],
        diverged=has_diverged(entry.run),
        seconds=stored["seconds"],
        machines=stored["machines"],
        scoring_seconds=sum(files.load_record(path).get("seconds", 0) for path in entry.scoring),
    )


def has_diverged(run: Path) -> bool:
    """Return whether a run diverged in training, or predicts one score for every image.

    The second test is needed because outputs that explode can stay finite.
    """
    for name, values in files.load_all(run, "final/").items():
        is_score = name.endswith(("/score", "/expected"))
        if is_score and len(values) > 1 and (values == values[0]).all():
            return True
    return read_record(run)["diverged"]


def machines(runs: Sequence[RunRecord]) -> list[RunMachine]:
    """Return each machine that the runs used, once."""
    distinct = {}
    for run in runs:
        for machine in run.machines:
            distinct[json.dumps(machine)] = machine
    return list(distinct.values())


def write(path: Path, head: Head, runs: Sequence[RunRecord]) -> None:
    """Write a provenance file. Each machine is listed once, and each run takes one line."""
    used = machines(runs)
    lines = []
    for run in runs:
        fields = asdict(run) | {"machines": [used.index(machine) for machine in run.machines]}
        if not run.scoring_seconds:
            del fields["scoring_seconds"]
        lines.append(json.dumps(fields))
    listed = ",\n  ".join(lines)
    opening = {"format": files.FORMAT, **head_as_json(head), "machines": used}
    # `json.dumps` has one indent for all, so the runs are spliced in before the closing brace.
    unclosed = json.dumps(opening, indent=1).removesuffix("\n}")
    files.write_text(path, f'{unclosed},\n "runs": [\n  {listed}\n ]\n}}\n')


def read(path: Path) -> Provenance:
    """Read a provenance file, of this release or an earlier one. predictors.json lists no runs."""
    content = files.read_json(path)
    runs = []
    for fields in content.get("runs", []):
        used = [content["machines"][number] for number in fields["machines"]]
        runs.append(RunRecord(**fields | {"machines": used}))
    return Provenance(head_from_json(content), runs)


def head_as_json(head: Head) -> dict[str, Any]:
    """Return a head as it is stored: without the fields that are at their defaults."""
    return _head_adapter().dump_python(head, exclude_defaults=True)


def head_from_json(content: Any) -> Head:
    return _head_adapter().validate_python(content)


# Building an adapter is slow, so it is done once, on first use.
@cache
def _head_adapter() -> TypeAdapter[Head]:
    return TypeAdapter(Head)


def scope(head: Head) -> str:
    """Return the sentences that say which scale and data a table or figure shows."""
    titles = " and ".join(map(names.title, head.datasets.values()))
    return f"Scale: {head.scale}. Data: {titles}.{caveats(head)}"


def caveats(*heads: Head) -> str:
    """Return sentences to append to a caption: on the demo, changed settings and missing runs."""
    text = ""
    if heads[0].scale == "demo":
        text += " A demonstration, not a reproduction."
    changes: dict[str, Any] = {}
    for head in heads:
        changes |= head.changes
    for sentence in changed_settings.sentences(changes):
        text += f" {sentence}"
    return text + "".join(unfinished(head) for head in heads)


def unfinished(head: Head) -> str:
    """Return a sentence to append, if a reference holds only a part of the study's runs."""
    part = head.partial
    if not part:
        return ""
    return f" Runs of {part.study} so far: {part.runs:,} of the planned {part.planned:,}."


def warnings(runs: Sequence[RunRecord]) -> list[str]:
    """Return what the reader of a table that is built on these runs must be told."""
    notes = []
    if diverged := sum(run.diverged for run in runs):
        notes.append(f"{diverged} of {len(runs)} runs diverged")
    if older := sum(run.older_code for run in runs):
        notes.append(f"{older} of {len(runs)} runs were made by older code")
    return notes


def divergence(runs: Sequence[RunRecord]) -> str:
    """Return a sentence to append to a caption, if any run diverged."""
    count = sum(run.diverged for run in runs)
    return f" {count} of {len(runs)} runs diverged and are left out." if count else ""


def footnote(path: Path) -> str:
    """Return a caption's last sentences: the scope of a study, and how many runs are left out."""
    head, runs = read(path)
    return scope(head) + divergence(runs)


def mixed_machines(runs: Sequence[RunRecord]) -> list[str]:
    """Return a warning, if the folds of a setting and seed were trained on different machines.

    The ordering study compares those runs, which should differ in nothing but their order.
    """
    groups: dict[tuple[str | None, int], list[RunRecord]] = {}
    for run in runs:
        groups.setdefault((run.keys.get("setting"), run.keys["seed"]), []).append(run)
    mixed = [str(seed) for (_, seed), group in groups.items() if len(machines(group)) > 1]
    if not mixed:
        return []
    seeds = ", ".join(dict.fromkeys(mixed))
    return [
        f"warning: hardware, threads or versions differ within seed {seeds}, "
        "which can pass for a fold's effect"
    ]


def main(runs: list[Entry], about: Head, data: Path, output: Path) -> None:
    """Write the provenance of these runs, which were trained on the prepared images `data`."""
    head = replace(about, images=len(files.load(data, "labels")))
    write(output, head, [describe(entry) for entry in runs])
