"""Measure finished runs, and merge measurements into a folder that is laid out as a reference."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from learnorder.core import calls
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make, missing
from learnorder.planning.steps import encode
from learnorder.reporting import copy, provenance
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.studies.experiment import Call, Experiment

RECORD = "provenance.json"


def perform(data: Catalogue, call: Call, folder: Path, **changes: Any) -> None:
    arguments = {**call.arguments, **changes}
    if untrained := [step for step in missing(arguments) if step in data.plan.training]:
        raise UserError(f"Measuring these runs needs {untrained[0].name}, which is not among them.")
    make(data, arguments)
    calls.call(call.module, encode(arguments) | {k: folder / v for k, v in call.outputs.items()})


def recorded(experiment: Experiment, folder: Path) -> list[dict[str, Any]]:
    """The runs whose measurements `folder` holds. All must be the experiment's."""
    runs = provenance.read(folder / RECORD)[1] if (folder / RECORD).exists() else []
    planned = {entry["run"].path.parent.name for entry in experiment.runs}
    if foreign := {run["name"] for run in runs} - planned:
        raise UserError(
            f"{folder} holds runs with other settings or data than these, such as {min(foreign)}. "
            "Use the same data, or delete that folder to start it afresh."
        )
    return runs


def add(data: Catalogue, experiment: Experiment, runs: list[dict[str, Any]], folder: Path) -> int:
    """Measure those of the experiment's `runs` that have finished, and return how many."""
    finished = [entry for entry in runs if entry["run"].path.exists()]
    if not finished or not experiment.provenance:
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        for call in (experiment.measure, experiment.provenance):
            perform(data, call, Path(scratch), runs=finished)
        if experiment.summarise:
            perform(data, experiment.summarise, Path(scratch))
        return merge(experiment, Path(scratch), folder)


def merge(experiment: Experiment, source: Path, folder: Path) -> int:
    """Put the runs of `source` among those of `folder`, in the order of the plan."""
    had, runs = recorded(experiment, folder), recorded(experiment, source)
    if not runs:
        return 0
    keys = list(experiment.runs[0]["keys"])
    places = {tuple(entry["keys"].values()): i for i, entry in enumerate(experiment.runs)}

    def place(cells: Any) -> int:
        return places[tuple(cells)]

    for file in experiment.summarise.outputs.values() if experiment.summarise else ():
        copy.main(source / file, folder / file)
    kept = {Path(file).name for file in experiment.study.measurements}
    for file in kept.intersection(experiment.measure.outputs.values()):
        rows: dict[int, pd.DataFrame] = {}
        for path in filter(Path.exists, [folder / file, source / file]):
            frame = read_csv(path)
            by_run = frame.groupby(pd.Series(map(place, frame[keys].to_numpy()), dtype=int))
            rows |= dict(iter(by_run))
        write_csv(folder / file, pd.concat([rows[i] for i in sorted(rows)] or [frame]))
    merged = {place(run["keys"].values()): run for run in had + runs}
    about = provenance.read(source / RECORD)[0]
    provenance.write(folder / RECORD, about, [merged[i] for i in sorted(merged)])
    log.info("%s: %d runs added; it has %d of %d.", folder, len(runs), len(merged), len(places))
    return len(runs)
