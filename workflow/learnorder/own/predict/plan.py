"""Plan `predict`, and find the model that `model=` names.

`model=` is a file of weights, or the name of a run of the current settings, such as `bpr-seed0`.
Such a run is trained first if it is not stored. `experiments` are the planned studies, by name,
among whose runs it is looked up. The Snakefile makes a `Prediction` whenever `model=` is given.
"""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from learnorder.core import files, plugins
from learnorder.errors import UserError
from learnorder.own.curate import edits
from learnorder.own.ingest.plan import Listed
from learnorder.own.ingest.result_folder import ResultFolder, check_outside
from learnorder.own.ingest.summary import one_line, skip_reasons
from learnorder.own.ingest.survey import survey_unlabelled
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.derived import written_tables
from learnorder.planning.steps import Source, Step, steps_behind
from learnorder.settings.plugged import JOINT
from learnorder.settings.spec import Network
from learnorder.studies.experiment import Experiment
from learnorder.training.description import SUFFIX, Description, are_kept


class PredictPlan(TypedDict):
    """The arguments of the job that writes predicted.csv."""

    listing: Path
    scores: Step


class Prediction:
    """A user's unlabelled images, and the plan to score them."""

    def __init__(self, catalogue: Catalogue, experiments: Mapping[str, Experiment]) -> None:
        settings = catalogue.settings
        if not settings.images or not settings.model:
            raise UserError("model= is for predict, which also needs images=PATH.")
        model = _model(catalogue, settings.model, experiments)

        check_outside(settings.images, files.RESULTS)
        columns = settings.columns.model_dump(exclude_none=True)
        listing = survey_unlabelled(
            settings.images, catalogue.plan.memo, columns, catalogue.is_first
        )
        self.settings = settings
        self.notes = _describe(catalogue, settings.model, model)  # Further lines for the banner.
        self.listed = Listed(catalogue, listing)
        self.results = ResultFolder(settings.images, settings.name)
        self.results.check(listing)  # No other input may own that folder.

        scores = catalogue.plan.step(
            "own.predict.scores",
            "data/own_rows",
            "own-predicted",
            listing=self.listed.source,
            model=model,
        )
        self.arguments = PredictPlan(listing=self.listed.file, scores=scores)

    def spare_edits(self) -> None:
        """Keep a copy of predicted.csv if the user has edited it, before it is overwritten."""
        table = self.results.folder / "predicted.csv"
        if table.is_file() and written_tables().get(str(table)) != files.file_digest(table):
            copy = edits.keep_copy(table)
            self.notes.append(edits.moved_message(table, copy, can_be_given=False))

    def banner(self) -> str:
        """Return what the command prints first."""
        listing = self.listed.listing
        head = f"{self.settings.images}: {len(listing.images):,} images to score."
        skipped = [entry for entry in listing.entries if entry.fault]
        lines = [f"  {line}" for line in [*skip_reasons(skipped), *self.notes]]
        return "\n".join(one_line(line) for line in [head, *lines])


def _model(catalogue: Catalogue, name: str, experiments: Mapping[str, Experiment]) -> Step | Source:
    """Return the weights file that `name` is the path of, or else the run with that name."""
    path = Path(name).expanduser()
    if path.is_file():
        _check_network(path, Description.of(path).network, catalogue)
        content = catalogue.plan.memo.remembered("weights", [path], lambda: files.file_digest(path))
        return Source(path, content, [path])  # The scores go by the file's digest, not its place.
    if path.suffix == SUFFIX:
        raise UserError(f"model: there is no file '{name}'.")

    runs = _runs_by_name(experiments)
    if name not in runs:
        _refuse_other_predictor(catalogue, name, runs)
        near = plugins.nearest(name, runs) or next(iter(runs))
        if f"{name}-seed0" in runs:  # Only the seed is missing.
            near = f"{name}-seed0"
        raise UserError(
            f"model: '{name}' is no file, and no run of these settings. Did you mean '{near}'? "
            "A run's settings must be given again, as when it was trained."
        )
    run = runs[name]
    _check_weights(catalogue, name, run)
    return run


def _refuse_other_predictor(catalogue: Catalogue, name: str, runs: Mapping[str, Step]) -> None:
    """Stop if `name` asks for a predictor that is no single network, and so has no run here."""
    predictor = re.sub(r"-seed\d+$", "", name)
    method = catalogue.settings.predictors.find(predictor)
    if method and "trained" not in method.uses:
        best = f"{JOINT}-seed0"
        example = best if best in runs else next(iter(runs))
        raise UserError(
            f"model: predict cannot use {predictor}, since that predictor is not a single network. "
            f"Use a run such as '{example}'."
        )


def _describe(catalogue: Catalogue, name: str, model: Step | Source) -> list[str]:
    """Return a line that says which data a run was trained on. A file of weights does not tell."""
    if isinstance(model, Source):
        return []
    dataset = catalogue.dataset_of(model.spec.train.data)
    return [f"The model {name} learns from {dataset.title}."] if dataset else []


def _check_network(file: Path, network: Network, catalogue: Catalogue) -> None:
    """Refuse a weights file from elsewhere that would import a function the user has not named."""
    was_trained_here = file.resolve().is_relative_to((files.RESULTS / "runs").resolve())
    if not network.is_users or was_trained_here or network == catalogue.settings.cscore.network:
        return
    fields = network.model_dump(mode="json", exclude_defaults=True)
    options = fields.pop("options", {})  # In the settings, they stand beside the name.
    setting = shlex.quote(f"cscore={json.dumps({'network': fields | options})}")
    raise UserError(
        f"To build its network, {file} would have a Python function imported and called. If you "
        f"trust that function and its options, add this after --config: {setting}"
    )


def _runs_by_name(experiments: Mapping[str, Experiment]) -> dict[str, Step]:
    """Return the studies' runs, and those of the predictor `joint`, by their folders' names.

    A study's run is also listed as `STUDY/NAME`, and a cscore run as `METHOD-seedN`, with the
    method as the user typed it.
    """
    runs: dict[str, Step] = {}
    for entry in experiments["cscore"].runs:
        keys = entry.keys
        runs[f"{keys['setting']}-seed{keys['seed']}"] = entry.run
    for study, experiment in experiments.items():
        for entry in experiment.runs:
            run = entry.run
            runs.setdefault(run.name, run)
            runs.setdefault(f"{study}/{run.name}", run)
    # The runs of `joint` are not among a study's own, but among the steps that its metrics read.
    for step in steps_behind(experiments["predictors"].measure.arguments):
        if step.is_run and step.spec.objective.name == JOINT:
            runs.setdefault(step.name, step)
    return runs


def _check_weights(catalogue: Catalogue, name: str, run: Step) -> None:
    """Stop unless the run has its weights, or has yet to be trained and will keep them."""
    if run.path.with_suffix(SUFFIX).exists():
        return
    request = ""  # The setting that the user must add for the weights to be kept, if any.
    if not are_kept(run.path, catalogue.settings.machine):
        study = run.path.parent.parent.name  # Of results/runs/<study>/<run>/<code>.npz.
        request = f" with keep_weights={study} after --config"
    if not run.path.exists():
        if request:
            raise UserError(f"{name} would not keep its weights. Give the same command{request}.")
        return
    if files.load_record(run.path)["diverged"]:
        raise UserError(f"{name} diverged, so it has no weights. Choose another run.")
    raise UserError(
        f"{name} was stored without its weights. To get them, move {run.path} away, and give the "
        f"same command{request}. It then trains that run again, to the same bits if the hardware "
        "and the threads are the same."
    )
