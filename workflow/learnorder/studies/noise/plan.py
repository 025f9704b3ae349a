"""The grid's first setting with one thing varied at a time, with and without a short last batch."""

from itertools import product
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import CLASSES
from learnorder.studies.experiment import Experiment, Study, of_runs
from learnorder.studies.ordering import plan as ordering
from learnorder.studies.ordering.paper import setting_name

STUDY = Study(
    rank=8,
    question="Is order special, or would any disturbance change a run as much?",
    measurements=["noise/metrics.csv", "noise/provenance.json"],
    tables=["ordering/noise"],
    figures={"ordering/noise": "How far accuracy moves when only one thing is varied."},
)
# The field of a run that each source varies.
SOURCES = {
    "order": "order",
    "augmentation": "augmentation_seed",
    "initialisation": "weights_seed",
    "rounding": "nudge",
}


def runs(data: Catalogue) -> list[dict[str, Any]]:
    """Each source takes as many values as there are folds. The seeds follow the grid's own."""
    grid, rows = data.settings.ordering, ordering.training_rows(data)
    model, orders, planned = grid.models[0], ordering.folds(data, rows), []
    recipe = ordering.recipe(grid, grid.lrs[0], model.batch_sizes[0])
    fields = data.settings.arithmetic | {"network": model.network, "objective": CLASSES}
    fields |= {"recipe": recipe, "augmentation": grid.augmentation, "train": rows}
    fields |= {"tests": {"test": {"data": data.images(grid.dataset, "test")}}}
    seeds = range(grid.seeds, grid.seeds + data.settings.noise.seeds)
    for whole, source, seed in product((False, True), SOURCES, seeds):
        setting = setting_name(model.name, recipe.lr, recipe.batch_size) + "-whole" * whole
        fixed = fields | {"seed": seed, "order": orders[seed % len(orders)], "drop_last": whole}
        values = orders if source == "order" else range(1, len(orders) + 1)
        name = f"{setting}-{source}-seed{seed}"
        varied = [
            data.plan.run("noise", f"{name}-{fold}", **fixed | {SOURCES[source]: value})
            for fold, value in enumerate(values, start=1)
        ]
        keys = {"setting": setting, "source": source, "seed": seed}
        receipt = "{scale}/noise/{setting}/{source}/seed{seed}/part{part}"
        data.plan.train(
            receipt, varied, name, grid.folds_per_job, scale=data.settings.place, **keys
        )
        planned += [{"keys": keys | {"fold": n}, "run": run} for n, run in enumerate(varied, 1)]
    return planned


def experiment(data: Catalogue) -> Experiment:
    return of_runs(runs(data), ordering.MEASURE, ordering.head(data, ["noise", "ordering"]))
