"""The better order, beside shuffling and GraB: each with a tuned rate, and for several lengths."""

from functools import partial
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import order
from learnorder.studies.experiment import Experiment, Study, about, of_runs, trained_on
from learnorder.studies.ordering.plan import MEASURE
from learnorder.studies.tuned.runs import tuned_runs

STUDY = Study(
    rank=11,
    question="Does the better order's gain survive a tuned rate, more epochs and a peer?",
    measurements=["order_controls/metrics.csv", "order_controls/provenance.json"],
    tables=["order_controls/gains"],
    figures={"order_controls/gains": "What the better order and GraB gain over shuffling."},
)


def _arms(data: Catalogue, train: dict[str, Any], epochs: int, seed: int) -> dict[str, Any]:
    """Every arm has another order in each epoch. GraB's first is the shuffled one."""
    study = data.settings.order_controls
    folds = range(seed * epochs + 1, (seed + 1) * epochs + 1)
    orders = [order(data, study.dataset, study.order, fold, train) for fold in folds]
    peer = {"grab": {"grab": True}} if epochs > 1 else {}
    return {"shuffled": {}, study.order: {"orders": orders}, **peer}


def experiment(data: Catalogue) -> Experiment:
    study, runs = data.settings.order_controls, []
    images, split = data.images(study.dataset, "train"), data.sample(study.dataset, study.rows)
    train = {"data": images, "split": split, "part": "train"}
    for epochs in study.epochs:
        recipe = study.recipe.model_copy(update={"epochs": epochs})
        arms = partial(_arms, data, train, epochs)
        runs += tuned_runs(data, "order_controls", {"epochs": epochs}, train, recipe, arms)
    head = about(data, [study.dataset], ["order_controls"])
    return of_runs(runs, MEASURE, trained_on(head, study.rows))
