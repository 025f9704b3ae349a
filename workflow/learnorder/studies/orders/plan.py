"""Each kind of order, beside shuffling and GraB, in short and longer trainings."""

from typing import Any

from learnorder.core import plugins
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import order
from learnorder.planning.steps import Step
from learnorder.studies.comparison.plan import Arms, by_epochs, compare, study
from learnorder.studies.experiment import Experiment
from learnorder.studies.ordering import plan as ordering
from learnorder.studies.predictors.plan import scored

STUDY = study("orders", "Is any order better than shuffling?")
LEGEND = (
    "Balanced gives each batch its share of every class. Spread also keeps a class's successive "
    "images unlike. Grab orders each epoch by the gradients of the one before."
)


def _arms(data: Catalogue, train: dict[str, Any], epochs: int, seed: int) -> Arms:
    """Every arm has another order in each epoch. GraB's first is the shuffled one."""
    settings = data.settings.orders
    arms: dict[str, Any] = {"shuffled": {}}
    for name, method in settings.chosen.items():
        arrange, arms[name] = plugins.function("orders", method.kind), {"orders": []}
        rows = dict(train)
        if plugins.asked(arrange, scores=None):
            rows["scores"] = scored(data, settings.predictor, train)
        for epoch in range(epochs):
            known = {"batch_size": settings.recipe.batch_size, "epoch": epoch, "epochs": epochs}
            rows["options"] = plugins.asked(arrange, **known) | method.options or None
            fold = seed * epochs + epoch + 1
            arms[name]["orders"].append(order(data, settings.dataset, method.kind, fold, rows))
    return arms | ({"grab": {"grab": True}} if epochs > 1 and not settings.only else {})


def experiment(data: Catalogue) -> Experiment:
    settings = data.settings.orders
    control = {"arm": "balanced"} if "balanced" in settings.chosen else None
    cases = by_epochs(data, settings, _arms)
    return compare(data, STUDY, settings, cases, ["orders"], control=control, legend=LEGEND)


def exported(data: Catalogue) -> dict[str, Step]:
    """Orders of all rows, by the names under which they are shared. `fold` is the grid's own."""
    rows = {"data": data.images(data.settings.ordering.dataset, "train")}
    kinds = ("random", "same_start", "same_end", "balanced", "spread")
    orders = {kind: ordering.folds(data, rows, kind) for kind in kinds}
    orders["fold"] = ordering.folds(data, ordering.training_rows(data))
    return {f"{kind}-{n}": step for kind in orders for n, step in enumerate(orders[kind], start=1)}
