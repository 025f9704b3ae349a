"""Add finished runs, from this machine or another, to the committed reference of a scale."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import missing
from learnorder.planning.steps import Step, encode
from learnorder.reporting import copy
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.settings import bundle
from learnorder.studies import reference
from learnorder.studies.experiment import Call
from learnorder.studies.report import merge, parcel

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
        if step in data.plan.training:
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


def add_predictors(data: Catalogue, call: Call, folder: Path) -> None:
    """Measure the stored predictions, and keep the other rows that `folder` has."""
    table, record = (folder / call.outputs[key] for key in ("table", "provenance"))
    planned, about = call.arguments["predictions"], call.arguments["about"]
    stored = [item for item in planned if not missing(item)]
    finished = [entry for entry in call.arguments["runs"] if not missing(entry)]
    if not missing(call.arguments) or (stored and finished and not table.exists()):
        merge.perform(data, call, folder, predictions=stored, runs=finished)
    elif stored and table.exists():
        rows, had = read_csv(table), files.read_json(record)
        paper = had["settings"]["cscore"]
        about = about | {"settings": about["settings"] | {"cscore": paper}}
        merge.perform(data, call, folder, predictions=stored, runs=[], about=about)
        rows = pd.concat([rows, read_csv(table)]).drop_duplicates(KEYS, keep="last")
        names = dict.fromkeys(["class-mean", *paper["methods"], *(p["name"] for p in planned)])
        wanted = pd.MultiIndex.from_product([call.arguments["tests"], names], names=KEYS)
        write_csv(table, wanted.to_frame(index=False).merge(rows)[rows.columns], digits=6)
        now = files.read_json(record)
        steps = {Path(step).parent: step for step in had["steps"] + now["steps"]}
        files.write_json(record, now | {"steps": sorted(steps.values())})


def add_runs(data: Catalogue, source: Path, folder: Path) -> None:
    reference.plan_all(before := Catalogue(data.settings))
    refused, scale = fetch(before, source), data.settings.scale
    experiments = reference.plan_all(data)
    added = sum(
        merge.add(data, each, each.runs, folder / name) for name, each in experiments.items()
    )
    add_predictors(data, experiments["predictors"].measure, folder / "cscore")
    lines = [f"{len(refused)} runs are refused: they do not match scale {scale}.", *refused[:5]]
    if not added:
        nothing = f"No finished run of scale {scale} is under {source}."
        raise UserError("\n  ".join(lines) if refused else nothing)
    if refused:
        log.warning("\n  ".join(lines))


def add_parcel(data: Catalogue, source: Path, folder: Path) -> None:
    experiments, scale = reference.plan_all(data), data.settings.scale
    with tempfile.TemporaryDirectory() as name:
        parcel.unpack(source, scratch := Path(name))
        found = {path.parts[-3] for path in scratch.glob(f"*/*/{merge.RECORD}")}
        if found and scale not in found:
            raise UserError(f"{source} holds runs of another scale. Add scale={min(found)}.")
        try:
            runs = sum(
                merge.merge(each, scratch / scale / study, folder / study)
                for study, each in experiments.items()
            )
        except UserError as error:
            raise UserError(str(error).replace(name, str(source))) from None
        cases = parcel.merge_benchmark(
            scratch / parcel.BENCHMARK, reference.FOLDER / parcel.BENCHMARK
        )
    if not runs and not cases:
        raise UserError(f"{source} holds no measurement yet.")
    log.info("Runs added: %d. Cases of the benchmark added: %d.", runs, cases)


def main(root: Path, given: dict[str, Any]) -> None:
    kept = {key: given[key] for key in WHEREABOUTS if key in given} | {"keep_old_runs": True}
    settings = bundle.shipped(root, kept)
    source, folder = settings.runs_from, reference.FOLDER / settings.scale
    if not source.exists():
        raise UserError(f"runs_from: there is no folder or file '{source}'.")
    for file in reference.packaged(root):
        if Path(file).parts[0] == settings.scale:
            copy.main(root / reference.FOLDER / file, reference.FOLDER / file)
    (add_runs if source.is_dir() else add_parcel)(Catalogue(settings), source, folder)
    log.info("`snakemake reference` now rebuilds the tables under %s.", folder)
