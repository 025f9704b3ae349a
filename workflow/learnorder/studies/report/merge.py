"""Measure finished runs, and merge measurements into a folder that is laid out as a reference.

`snakemake add_reference` and `python -m learnorder.measure` both fill such a folder a few runs at a
time. `folder` is one study's: it holds its CSV files and provenance.json. A run is identified there
by its *keys*, such as its setting and seed. Rows always follow the order of the plan, so the files
do not depend on the order in which runs arrived.
"""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from learnorder.core import calls
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make, missing
from learnorder.planning.runs import PlannedRun
from learnorder.planning.steps import encode
from learnorder.reporting import copy, provenance
from learnorder.reporting.provenance import Head, RunRecord
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.studies.experiment import Call, Experiment

RECORD = "provenance.json"


def perform(catalogue: Catalogue, call: Call, folder: Path, **changes: Any) -> None:
    """Run a call in this process, with some arguments changed, and write its outputs to `folder`.

    Missing inputs are prepared first, but nothing is trained.
    """
    arguments = {**call.arguments, **changes}
    untrained = [step for step in missing(arguments) if step in catalogue.plan.training]
    if untrained:
        raise UserError(f"Measuring these runs needs {untrained[0].name}, which is not among them.")
    make(catalogue, arguments)
    outputs = {name: folder / file for name, file in call.outputs.items()}
    calls.call(call.module, encode(arguments) | outputs)


def recorded(experiment: Experiment, folder: Path) -> list[RunRecord]:
    """Return the runs whose measurements `folder` holds.

    Raises:
        UserError: If one of them is not a run of the experiment.
    """
    if not (folder / RECORD).exists():
        return []
    runs = provenance.read(folder / RECORD).runs
    planned = {entry.run.path.parent.name for entry in experiment.runs}
    foreign = {run.name for run in runs} - planned
    if foreign:
        raise UserError(
            f"{folder} holds runs with other settings or data than these, such as {min(foreign)}. "
            "Use the same data, or delete that folder to start it afresh."
        )
    return runs


def add(catalogue: Catalogue, experiment: Experiment, runs: list[PlannedRun], folder: Path) -> int:
    """Measure those of the experiment's `runs` that have finished, and return how many."""
    finished = [entry for entry in runs if entry.run.path.exists()]
    if not finished or not experiment.provenance:
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        for call in (experiment.measure, experiment.provenance):
            perform(catalogue, call, Path(scratch), runs=finished)
        if experiment.summarise:
            perform(catalogue, experiment.summarise, Path(scratch))
        return merge(experiment, Path(scratch), folder)


def merge(experiment: Experiment, source: Path, folder: Path) -> int:
    """Merge the measurements in `source` into those in `folder`, in the order of the plan.

    Return how many runs `source` has. If both have a run, the one in `source` wins.
    """
    earlier = recorded(experiment, folder)
    runs = recorded(experiment, source)
    if not runs:
        return 0
    keys = list(experiment.runs[0].keys)
    # Each run's position in the plan, by the values of its keys.
    places = {tuple(entry.keys.values()): place for place, entry in enumerate(experiment.runs)}

    if experiment.summarise:  # Its files describe the data and not the runs, so they are whole.
        for file in experiment.summarise.outputs.values():
            copy.main(source / file, folder / file)
    # The measuring call may write more than this study keeps, such as curves.csv for `variants`.
    kept = {Path(file).name for file in experiment.study.measurements}
    for file in kept.intersection(experiment.measure.outputs.values()):
        _merge_rows(source / file, folder / file, keys, places)

    by_place = {places[tuple(run.keys.values())]: run for run in earlier + runs}
    merged = [by_place[place] for place in sorted(by_place)]
    head = _merged_head(experiment, source)
    if len(merged) < len(places):
        head = replace(head, partial=provenance.Partial(folder.name, len(merged), len(places)))
    provenance.write(folder / RECORD, head, merged)
    log.info("%s now has %d of its %d runs.", folder.name, len(merged), len(places))
    return len(runs)


def _merged_head(experiment: Experiment, source: Path) -> Head:
    """Return the planned provenance header, with the number of images from `source`.

    The header in `source` is not copied, as it may be from another study with the same runs.
    """
    planned = provenance.head_from_json(encode(experiment.head))
    return replace(planned, images=provenance.read(source / RECORD).head.images)


def _merge_rows(
    source: Path, target: Path, keys: list[str], places: dict[tuple[Any, ...], int]
) -> None:
    """Merge the table `source` into `target`, run by run.

    `keys` are the columns that identify a run, and `places` gives each run's position.
    """
    new = read_csv(source)
    frames = [read_csv(target), new] if target.exists() else [new]
    by_place = {}
    for frame in frames:
        for key_values, rows in frame.groupby(keys, dropna=False):
            by_place[places[key_values]] = rows
    ordered = [by_place[place] for place in sorted(by_place)]
    write_csv(target, pd.concat(ordered) if ordered else new)
