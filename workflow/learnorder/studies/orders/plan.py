"""Each kind of order, beside shuffling and GraB, in short and longer trainings.

This is a comparison, so `comparison.plan.compare` plans its runs from the arms that are made here.
A kind of order is a plug-in of one of two forms. A function arranges one epoch, so its orders are
stored before the training. A class may follow the training, so it runs inside it: it *listens*.
"""

import inspect

from learnorder.core import plugins
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Keys, Listening, Rows
from learnorder.planning.shared import THUMBNAILS, features, order
from learnorder.planning.steps import Step
from learnorder.settings.fields import Changes, Order
from learnorder.settings.plugged import OrderKind
from learnorder.studies.comparison.arms import Arms
from learnorder.studies.comparison.plan import by_epochs, compare, study
from learnorder.studies.experiment import Experiment
from learnorder.studies.ordering import plan as ordering
from learnorder.studies.predictors.prediction import scored

STUDY = study(
    "orders",
    "Is any order better than shuffling?",
    caption="Each order's gain in accuracy over shuffling, by the number of epochs.",
)
LEGEND = (
    "Balanced gives each batch its share of every class. Spread also keeps a class's successive "
    "images unlike. Grab orders each epoch by the gradients of the one before."
)
EXPORTED_KINDS = ("random", "same_start", "same_end", "balanced", "spread")


def _arms(data: Catalogue, train: Rows, epochs: int, seed: int) -> Arms:
    """Return the arms, as a user's comparison would. Every arm changes its order each epoch.

    `by_epochs` passes the arguments by name, and calls the catalogue `data`.
    """
    settings = data.settings.orders
    arms: dict[str, Changes] = {"shuffled": {}}
    for name, method in settings.chosen.items():
        function = plugins.function("orders", method.kind)
        scores = None
        takes_scores = plugins.asked(function, scores=None)  # Empty without such a parameter.
        if takes_scores:
            scores = scored(data, settings.predictor, train)
        if inspect.isclass(function):
            arms[name] = {"listening": listening(data, method, train, scores)}
        else:
            arms[name] = {"orders": _fixed_orders(data, method, train, scores, epochs, seed)}
    if epochs > 1 and not settings.only:  # GraB's first epoch is just the shuffled one.
        arms["grab"] = {"grab": True}
    return arms


def listening(
    catalogue: Catalogue, method: OrderKind, train: Rows, scores: Step | None = None
) -> Listening:
    """Return a run's `listening` field, for an order that adapts to the model during training."""
    pixels = None
    if plugins.declared("orders", method.kind, "USES_PIXELS"):
        pixels = features(catalogue, train.dataset, THUMBNAILS)
    # None, unlike {}, is left out of the run's identity.
    return Listening(method.kind, method.options or None, scores, pixels)


def _fixed_orders(
    catalogue: Catalogue,
    method: OrderKind,
    train: Rows,
    scores: Step | None,
    epochs: int,
    seed: int,
) -> list[Step]:
    """Plan an order for each epoch. Its random seed, `fold`, differs by seed and by epoch."""
    arrange = plugins.function("orders", method.kind)
    recipe = catalogue.settings.orders.recipe
    batch_size = recipe.batch_size
    if recipe.least_batches > 1 and plugins.asked(arrange, batch_size=batch_size):
        raise UserError(
            f"The order {method.kind} asks for the batch size, which least_batches may shrink. "
            "Under orders.recipe, set least_batches to 1 and batch_size to the size that you want."
        )
    orders = []
    for epoch in range(epochs):
        asked = plugins.asked(arrange, batch_size=batch_size, epoch=epoch, epochs=epochs)
        options = asked | method.options
        fold = seed * epochs + epoch + 1
        orders.append(order(catalogue, train.dataset, method.kind, fold, train, scores, options))
    return orders


def experiment(catalogue: Catalogue) -> Experiment:
    settings = catalogue.settings.orders
    control: Keys = {"arm": "balanced"} if "balanced" in settings.chosen else {}
    cases = by_epochs(catalogue, settings, _arms)
    return compare(catalogue, STUDY, settings, cases, ["orders"], control=control, legend=LEGEND)


def exported(catalogue: Catalogue) -> dict[str, Step]:
    """Plan the orders that are written out for other programs, by their file names.

    `<kind>-<n>` covers all training rows of the grid's data set. `fold-<n>` is the grid's own fold,
    which covers only a sample if `ordering.rows` is set.
    """
    all_rows = Rows(ordering.dataset(catalogue).images("train"))
    by_kind = {
        kind: ordering.folds(catalogue, all_rows, Order(name=kind)) for kind in EXPORTED_KINDS
    }
    by_kind["fold"] = ordering.folds(catalogue, ordering.training_rows(catalogue))
    named = {}
    for kind, orders in by_kind.items():
        for number, step in enumerate(orders, start=1):
            named[f"{kind}-{number}"] = step
    return named
