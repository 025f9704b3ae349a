"""Add finished runs, from this machine or another, to the committed reference of a scale."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from learnorder.core import calls, files
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make, missing
from learnorder.planning.steps import Step, encode
from learnorder.reporting import copy, provenance
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.settings import bundle
from learnorder.studies import reference
from learnorder.studies.experiment import Call, Experiment

# Only these of the user's settings apply. The rest must be the scale's own.
WHEREABOUTS = ("scale", "data_dir", "imagenet_dir", "runs_from", "download")
BULKY = ("data.images", "data.imagenet.pack")
KEYS = ["dataset", "predictor"]


def _flat(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """A run's settings by dotted key, with each stored input reduced to its identity."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _flat(item, f"{key}.{name}" if key else name)
    elif key == "orders":
        yield key, [Path(order).parent.name for order in value]
    elif key != "pretrained":  # Its place may differ, and its content is in the run's name.
        yield key, Path(value).parent.name if str(value).endswith(".npz") else value


def difference(run: Step, file: Path) -> str | None:
    wanted = dict(_flat(encode(run.arguments["spec"])))
    found = dict(_flat(files.load_record(file)["settings"]))
    keys = [key for key in wanted | found if wanted.get(key) != found.get(key)]
    if not keys:
        return None if file.parent.name == run.path.parent.name else "its pretrained model differs"
    key = min(keys, key=lambda key: key.startswith(("train.", "tests.", "order")))
    return f"{key} is {found.get(key, 'off')}, not {wanted.get(key, 'off')}"


def fetch(data: Catalogue, source: Path) -> list[str]:
    """Copy what the plan asks for from `source` to the store, and say which runs are refused."""
    offered: dict[str, list[Path]] = {}
    for file in sorted(source.rglob("*.npz")):
        offered.setdefault(file.parent.name.rpartition("-")[0], []).append(file)
    refused = []
    for step in data.plan.steps.values():
        candidates = offered.get(step.name, [])
        if step in data.plan.job_of:
            # A curriculum's order has the same name as its run.
            candidates = [file for file in candidates if "settings" in files.load_record(file)]
            faults = {file: difference(step, file) for file in candidates}
            accepted = [file for file in candidates if not faults[file]]
            if candidates and not accepted:
                refused.append(f"{candidates[0].parent.name}: {faults[candidates[0]]}")
        else:
            accepted = [f for f in candidates if f.parent.name == step.path.parent.name]
        for file in accepted if step.module not in BULKY else []:
            if not (target := step.path.with_name(file.name)).exists():
                copy.main(file, target)
    return refused


def _perform(data: Catalogue, call: Call, folder: Path, **changes: Any) -> None:
    arguments = {**call.arguments, **changes}
    if untrained := [step for step in missing(arguments) if step in data.plan.job_of]:
        raise UserError(f"Measuring these runs needs {untrained[0].name}, which is not among them.")
    make(data, arguments)
    calls.call(call.module, encode(arguments) | {k: folder / v for k, v in call.outputs.items()})


def add(data: Catalogue, experiment: Experiment, folder: Path) -> int:
    """Measure the finished runs, and merge them into `folder` in the order of the plan."""
    finished = [entry for entry in experiment.runs if entry["run"].path.exists()]
    if not finished or not experiment.provenance:
        return 0
    record = folder / "provenance.json"
    had = provenance.read(record)[1] if record.exists() else []
    if foreign := {run["name"] for run in had} - {
        e["run"].path.parent.name for e in experiment.runs
    }:
        raise UserError(
            f"{folder} holds runs with other settings or data than these, such as {min(foreign)}. "
            "Use the same data, or delete that folder to start it afresh."
        )
    keys = list(finished[0]["keys"])
    places = {tuple(entry["keys"].values()): i for i, entry in enumerate(experiment.runs)}

    def place(cells: Any) -> int:
        return places[
            tuple(c.removesuffix("+fresh-norm") if isinstance(c, str) else c for c in cells)
        ]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for call in (experiment.measure, experiment.provenance):
            _perform(data, call, scratch, runs=finished)
        if experiment.summarise:
            _perform(data, experiment.summarise, folder)
        about, runs = provenance.read(scratch / "provenance.json")
        merged = {place(run["keys"].values()): run for run in had + runs}
        for file in experiment.measure.outputs.values():
            rows: dict[int, pd.DataFrame] = {}
            for path in filter(Path.exists, [folder / file, scratch / file]):
                frame = read_csv(path)
                rows |= dict(
                    iter(frame.groupby(pd.Series(map(place, frame[keys].to_numpy()), dtype=int)))
                )
            write_csv(folder / file, pd.concat([rows[i] for i in sorted(rows)] or [frame]))
        provenance.write(record, about, [merged[i] for i in sorted(merged)])
    log.info("%s: %d runs added; it has %d of %d.", folder, len(runs), len(merged), len(places))
    return len(runs)


def add_predictors(data: Catalogue, call: Call, folder: Path) -> None:
    """Measure the stored predictions, and keep the other rows that `folder` has."""
    table, record = (folder / call.outputs[key] for key in ("table", "provenance"))
    planned, about = call.arguments["predictions"], call.arguments["about"]
    stored = [item for item in planned if not missing(item)]
    if not missing(call.arguments):
        _perform(data, call, folder)
    elif stored and table.exists():
        rows, had = read_csv(table), files.read_json(record)
        paper = had["settings"]["cscore"]
        about = about | {"settings": about["settings"] | {"cscore": paper}}
        _perform(data, call, folder, predictions=stored, runs=[], about=about)
        rows = pd.concat([rows, read_csv(table)]).drop_duplicates(KEYS, keep="last")
        names = dict.fromkeys(["class-mean", *paper["methods"], *(p["name"] for p in planned)])
        wanted = pd.MultiIndex.from_product([call.arguments["tests"], names], names=KEYS)
        write_csv(table, wanted.to_frame(index=False).merge(rows)[rows.columns], digits=6)
        now = files.read_json(record)
        steps = {Path(step).parent: step for step in had["steps"] + now["steps"]}
        files.write_json(record, now | {"steps": sorted(steps.values())})


def main(root: Path, given: dict[str, Any]) -> None:
    kept = {key: given[key] for key in WHEREABOUTS if key in given} | {"keep_old_runs": True}
    settings = bundle.shipped(root, kept)
    if not settings.runs_from.is_dir():
        raise UserError(f"runs_from: '{settings.runs_from}' is not a folder.")
    reference.plan_all(before := Catalogue(settings))
    refused = fetch(before, settings.runs_from)
    data, folder = Catalogue(settings), reference.FOLDER / settings.scale
    experiments = reference.plan_all(data)
    for file in reference.packaged(root):
        if Path(file).parts[0] == settings.scale:
            copy.main(root / reference.FOLDER / file, reference.FOLDER / file)
    added = sum(add(data, experiment, folder / name) for name, experiment in experiments.items())
    add_predictors(data, experiments["predictors"].measure, folder / "cscore")
    lines = [
        f"{len(refused)} runs are refused: they do not match scale {settings.scale}.",
        *refused[:5],
    ]
    if not added:
        nothing = f"No finished run of scale {settings.scale} is under {settings.runs_from}."
        raise UserError("\n  ".join(lines) if refused else nothing)
    if refused:
        log.warning("\n  ".join(lines))
    log.info("`snakemake reference` now rebuilds the tables under %s.", folder)
