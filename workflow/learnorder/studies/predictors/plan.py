"""What predicts C-scores? Each predictor scores the source and the unseen task.

Each is then measured against the true C-scores, on the cscore study's test sets. The experiment
lists no runs of its own: the trainings that a predictor needs are inputs of its scores, and one
call, `measure`, writes both the table and the provenance.
"""

import inspect
from dataclasses import dataclass, replace

from learnorder.core import plugins
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import CLASSES
from learnorder.planning.steps import Step
from learnorder.settings.studies import Predictors
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.experiment import Call, Experiment, Study, about
from learnorder.studies.predictors.knowledge import Knowledge, is_pretrained, knows
from learnorder.studies.predictors.prediction import prediction, work_behind

STUDY = Study(
    question="What predicts C-scores best, and at what cost?",
    measurements=["cscore/predictors.csv", "cscore/predictors.json"],
    tables=["cscore/predictors"],
    figures={
        "cscore/predictors": "Each predictor's quality against its cost.",
        "cscore/knowledge": "What each kind of knowledge about an image buys.",
    },
)


@dataclass(frozen=True)
class PlannedPrediction:
    """One predictor's scores of one data set. The job receives it as a `measure.Prediction`."""

    name: str
    dataset: str
    files: list[Step]  # One for each seed.
    work: list[Step]  # The steps that count towards the cost of the first seed's scores.
    trains: bool  # Whether any step in `work` trains a classifier on the data set.
    knows: Knowledge
    pretrained: bool


def _planned(catalogue: Catalogue, name: str, dataset: str) -> PlannedPrediction:
    settings = catalogue.settings
    repeats = range(settings.predictors.named(name).seeds)
    scores = [prediction(catalogue, name, dataset, repeat=repeat) for repeat in repeats]
    work = work_behind(catalogue, scores[0], dataset)
    is_source = dataset == catalogue.dataset(settings.cscore.source).key
    return PlannedPrediction(
        name=name,
        dataset=dataset,
        files=scores,
        work=work,
        trains=any(step.is_run and step.spec.objective == CLASSES for step in work),
        knows=knows(settings.predictors, name, is_source),
        pretrained=is_pretrained(settings.predictors, name, settings.cscore.pretrained),
    )


def predictions(catalogue: Catalogue) -> list[PlannedPrediction]:
    """Plan each chosen predictor on the source, and on the unseen task."""
    study = catalogue.settings.cscore
    datasets = [catalogue.dataset(choice).key for choice in (study.source, study.unseen) if choice]
    planned = []
    for name in catalogue.settings.predictors.chosen:
        planned += [_planned(catalogue, name, dataset) for dataset in datasets]
    return planned


def _descriptions(settings: Predictors) -> dict[str, str]:
    """Return the first line of each predictor's docstring, if it has one."""
    descriptions = {}
    for name, method in settings.chosen.items():
        docstring = inspect.getdoc(plugins.function("predictors", method.kind))
        if docstring:
            descriptions[name] = docstring.splitlines()[0]
    return descriptions


def experiment(catalogue: Catalogue) -> Experiment:
    settings = catalogue.settings
    study = settings.cscore
    train, tests = cscore.examples(catalogue, study)
    head = about(catalogue, list(tests), ["predictors", "cscore"])
    head = replace(head, described=_descriptions(settings.predictors))
    arguments = {
        "predictions": predictions(catalogue),
        # The table includes the paper's methods, unless `predictors.only` selects predictors.
        "runs": [] if settings.predictors.only else cscore.runs(catalogue, study),
        "truth": cscore.truth(catalogue),
        "train": train,
        "tests": tests,
        "unseen_split": catalogue.split(study.unseen) if study.unseen else None,
        "resamples": settings.predictors.resamples,
        "about": head,
    }
    outputs = {"table": "predictors.csv", "provenance": "predictors.json"}
    return Experiment(STUDY, [], head, Call("studies.predictors.measure", arguments, outputs))
