"""Add finished runs, from this machine or another, to the committed reference of a scale.

This is `snakemake add_reference`. The reference keeps measurements (CSV files and provenance), and
no runs. `runs_from` names one of two things:

- A folder of stored runs. Those that the settings plan are copied to this folder's results/, and
  measured. The *store* is those files under results/.
- A *parcel*: the zip file of measurements that `python -m learnorder.measure` wrote elsewhere.

Either way, the new rows are merged with those that the reference has, so a study can be filled a
few runs at a time. The study `predictors` has a row for each predictor rather than for each run, so
it has functions of its own.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import missing
from learnorder.planning.steps import Step
from learnorder.reporting import copy, provenance
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.reporting.text import counted
from learnorder.settings import bundle, variation
from learnorder.settings.model import Settings
from learnorder.studies import reference
from learnorder.studies.experiment import Call, Experiment
from learnorder.studies.predictors.knowledge import Knowledge, needs_labels
from learnorder.studies.report import merge, parcel
from learnorder.studies.report.fetch_runs import fetch

# Without a tag, only these of the user's settings apply. The rest must be the scale's own.
USER_SETTINGS = ("scale", "data_dir", "imagenet_dir", "runs_from", "download")
PREDICTOR_KEYS = ["dataset", "predictor"]
SHOWN_REFUSALS = 5


def _with_knowledge(rows: pd.DataFrame, call: Call) -> pd.DataFrame:
    """Add the columns on what each predictor knows, if the table is from 0.2.0 or earlier."""
    if "knows" in rows:
        return rows
    knowledge: dict[str, Knowledge] = {"class-mean": "label"}
    is_pretrained = {"class-mean": False}
    for prediction in call.arguments["predictions"]:
        knowledge[prediction.name] = prediction.knows
        is_pretrained[prediction.name] = prediction.pretrained

    # The other rows are the paper's methods.
    levels = [knowledge.get(name, "image") for name in rows["predictor"]]
    is_papers_pretrained = call.arguments["about"].settings["cscore"]["pretrained"]
    return rows.assign(
        needs_labels=[needs_labels(level) for level in levels],
        pretrained=[is_pretrained.get(name, is_papers_pretrained) for name in rows["predictor"]],
        knows=levels,
    )


def _replace_predictor_rows(
    catalogue: Catalogue, call: Call, folder: Path, stored: Sequence[object]
) -> None:
    """Measure the `stored` predictions into an existing table, and keep its other rows.

    Only rows of predictors and data sets that are no longer planned are dropped.
    """
    table = folder / call.outputs["table"]
    provenance_file = folder / call.outputs["provenance"]
    old_rows = _with_knowledge(read_csv(table), call)
    old_head = provenance.read(provenance_file).head

    # The old rows of the paper's methods are kept, so keep the settings that they were run with.
    cscore = old_head.settings["cscore"]
    head = call.arguments["about"]
    head = replace(head, settings=head.settings | {"cscore": cscore})
    # This overwrites both files, with the new rows alone.
    merge.perform(catalogue, call, folder, predictions=stored, runs=[], about=head)

    rows = pd.concat([old_rows, read_csv(table)]).drop_duplicates(PREDICTOR_KEYS, keep="last")
    planned = [prediction.name for prediction in call.arguments["predictions"]]
    predictors = dict.fromkeys(["class-mean", *cscore["methods"], *planned])
    datasets = [truth.name for truth in call.arguments["truth"].values()]
    order = pd.MultiIndex.from_product([datasets, predictors], names=PREDICTOR_KEYS)
    in_planned_order = order.to_frame(index=False).merge(rows)
    write_csv(table, in_planned_order[rows.columns], digits=6)

    # If a stored file has an old and a new version, list only the one that was just measured.
    written = files.read_json(provenance_file)
    steps = {Path(step).parent: step for step in old_head.steps + written["steps"]}
    files.write_json(provenance_file, written | {"steps": sorted(steps.values())})


def add_predictors(catalogue: Catalogue, call: Call, folder: Path) -> int:
    """Measure the stored predictions, and keep the other rows that `folder` has.

    `call` is the study's measuring call. Its `predictions` are the predictors' scores, and its
    `runs` are those of the paper's methods. Return the number of predictions that were measured.
    """
    stored = [each for each in call.arguments["predictions"] if not missing(each)]
    finished = [each for each in call.arguments["runs"] if not missing(each)]
    is_complete = not missing(call.arguments)
    has_table = (folder / call.outputs["table"]).exists()
    can_start_table = bool(stored and finished) and not has_table
    if is_complete or can_start_table:
        merge.perform(catalogue, call, folder, predictions=stored, runs=finished)
    elif stored and has_table:
        _replace_predictor_rows(catalogue, call, folder, stored)
    else:
        return 0
    return len(stored)


def plan(catalogue: Catalogue) -> dict[str, Experiment]:
    """Plan the shipped studies. Under a tag, keep those that differ from the scale's own."""
    planned = reference.plan_all(catalogue)
    experiments = {name: planned[name] for name in reference.STUDIES}
    if not catalogue.settings.tag:
        return experiments
    plain = plan_plain(catalogue)
    differing = {
        name: experiment
        for name, experiment in experiments.items()
        if reference.differ(experiment, plain[name])
    }
    if not differing:
        raise UserError(
            f"A tag is only a name, and no setting differs from those of scale "
            f"{catalogue.settings.scale}. Give the settings that the runs of "
            f"tag={catalogue.settings.tag} were trained with."
        )
    return differing


def plan_plain(catalogue: Catalogue) -> dict[str, Experiment]:
    """Plan the studies with the scale's own settings, on the same data."""
    return reference.plan_all(Catalogue(variation.plain(catalogue.settings), catalogue.plan))


def borrowed_runs(catalogue: Catalogue) -> set[Step]:
    """Return the runs of the papers and, under a tag, those of the scale's own settings.

    Another study may reuse some of these runs, so finding them does not mean that it was started.
    """
    planned = reference.plan_all(catalogue)
    lenders = [planned[name] for name in reference.PAPERS]
    if catalogue.settings.tag:
        lenders += plan_plain(catalogue).values()
    runs: set[Step] = set()
    for experiment in lenders:
        runs.update(entry.run for entry in experiment.runs)
    return runs


def add_runs(catalogue: Catalogue, source: Path, folder: Path) -> None:
    """Add the runs that lie under the folder `source`."""
    # A plan uses the runs of older code only if they are in the store. So a first plan says what
    # to copy, and a second one, made after the copying, says what to measure.
    first = Catalogue(catalogue.settings)
    refused = fetch(first, plan(first).values(), source)
    experiments = plan(catalogue)
    borrowed = borrowed_runs(catalogue)
    found = 0
    for name, experiment in experiments.items():
        finished = {entry.run for entry in experiment.runs if entry.run.path.exists()}
        has_started = bool(finished - borrowed) or (folder / name / merge.RECORD).exists()
        if name in reference.PAPERS or has_started:
            found += merge.add(catalogue, experiment, experiment.runs, folder / name)
    if "predictors" in experiments:
        found += add_predictors(catalogue, experiments["predictors"].measure, folder / "cscore")

    settings = catalogue.settings
    wanted = f"tag {settings.tag}" if settings.tag else f"scale {settings.scale}"
    headline = f"{len(refused)} runs are refused: they do not match {wanted}."
    refusal = "\n  ".join([headline, *refused[:SHOWN_REFUSALS]])
    if refused and not found:
        raise UserError(refusal)
    if refused:
        log.warning(refusal)
    if not found:
        raise UserError(f"No finished run of {wanted} is under {source}.")


def add_parcel(catalogue: Catalogue, source: Path, folder: Path) -> int:
    """Add the measurements in the zip file `source`. Return its number of benchmark cases."""
    scale = catalogue.settings.scale
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        parcel.unpack(source, scratch)
        scales = {path.parent.parent.name for path in scratch.glob(f"*/*/{merge.RECORD}")}
        if scales and scale not in scales:
            raise UserError(f"{source} holds runs of another scale. Add scale={min(scales)}.")
        runs = 0
        for study, experiment in plan(catalogue).items():
            try:
                runs += merge.merge(experiment, scratch / scale / study, folder / study)
            except UserError as error:
                # The message should name the user's file, and not where it was unpacked.
                raise UserError(str(error).replace(name, str(source))) from None
        cases = parcel.merge_benchmark(
            scratch / parcel.BENCHMARK, reference.FOLDER / parcel.BENCHMARK
        )
    if not runs and not cases:
        raise UserError(f"{source} holds no measurement yet.")
    return cases


def share_ordering_runs(experiments: dict[str, Experiment], folder: Path) -> None:
    """Give `more_folds` the ordering study's measurements, where it plans the very same runs."""
    if "ordering" not in experiments or "more_folds" not in experiments:
        return
    if not reference.differ(experiments["ordering"], experiments["more_folds"]):
        merge.merge(experiments["more_folds"], folder / "ordering", folder / "more_folds")


def count_runs(experiments: dict[str, Experiment], folder: Path) -> dict[str, int]:
    """Return how many runs of each study the reference holds."""
    return {name: len(merge.recorded(each, folder / name)) for name, each in experiments.items()}


def read_predictors(folder: Path) -> bytes | None:
    """Return the predictors' table as it is stored, if the reference has one."""
    table = folder / "cscore/predictors.csv"
    return table.read_bytes() if table.exists() else None


def _settings(root: Path, given: Settings) -> Settings:
    """Return the settings that the runs must have: the tag's, or else the scale's own."""
    settings = given
    if not given.tag:
        settings = bundle.shipped(root, given.model_dump(mode="json", include=set(USER_SETTINGS)))
    # Runs that an older version of the code trained count too. The provenance marks them.
    return settings.model_copy(update={"keep_old_runs": True})


def _copy_packaged(root: Path, folder: Path) -> None:
    """Copy the package's measurements into `folder`, where the working folder lacks them."""
    for file in reference.packaged(root):
        target = reference.FOLDER / file
        if target.parent.parent == folder:
            copy.main(root / target, target)


def _summary(folder: Path, added: list[str]) -> str:
    if not added:
        return f"Nothing is new: {folder} has all these runs already."
    lines = [f"Added to {folder}:"]
    lines += [f"  {line}" for line in added]
    lines.append("`snakemake reference` rebuilds its tables, figures and report.")
    return "\n".join(lines)


def main(root: Path, given: Settings, summary: Path) -> None:
    """Fill the reference of a scale or tag.

    Args:
        root: The folder with the Snakefile.
        given: The user's settings. `runs_from` is a folder of runs, or a zip file of measurements.
        summary: The file in which to say what was added.
    """
    settings = _settings(root, given)
    source = settings.runs_from
    folder = reference.FOLDER / settings.place
    if not source.exists():
        raise UserError(f"runs_from: there is no folder or file '{source}'.")
    _copy_packaged(root, folder)

    experiments = plan(Catalogue(settings))
    runs_before = count_runs(experiments, folder)
    predictors_before = read_predictors(folder)
    cases = 0
    if source.is_dir():
        add_runs(Catalogue(settings), source, folder)
    else:
        cases = add_parcel(Catalogue(settings), source, folder)
    share_ordering_runs(experiments, folder)

    added = []
    for name, runs in count_runs(experiments, folder).items():
        if runs > runs_before[name]:
            new = counted(runs - runs_before[name], "run")
            planned = len(experiments[name].runs)
            added.append(f"{name}: {new}. It now has {runs:,} of the planned {planned:,}.")
    if read_predictors(folder) != predictors_before:
        added.append("predictors: its table is measured anew.")
    if cases:
        added.append(f"benchmark: {counted(cases, 'case')}, in {reference.FOLDER / 'benchmark'}.")
    files.write_text(summary, _summary(folder, added))
