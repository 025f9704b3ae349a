"""The ordering study: the same training in several orders (folds), for several seeds.

A *setting* is one network, learning rate and batch size, such as "resnet18-lr0.1-b256". All
settings and seeds share the same folds. The studies `noise` and `more_folds` plan their runs with
the functions here.

A network's `label` names it in tables, and its `file_name` in paths. They can differ for a user's.
"""

from collections.abc import Sequence
from itertools import product

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.datasets import Dataset
from learnorder.planning.runs import Keys, PlannedRun, Rows, RunSpec
from learnorder.planning.shared import order, run_spec
from learnorder.planning.steps import Step
from learnorder.reporting.provenance import Head
from learnorder.settings import variation
from learnorder.settings.fields import Order, Training
from learnorder.settings.spec import Recipe
from learnorder.settings.studies import GridModel, Ordering
from learnorder.studies.experiment import Call, Experiment, Study, about, of_runs, trained_on
from learnorder.studies.repeats import Repeat, plan_repeats, vary_order

# A change to these settings leaves the results comparable with the paper's.
FREE_SETTINGS = ("models", "lrs", "folds_per_job")
MEASURE = Call("studies.ordering.measure", {}, {"metrics": "metrics.csv"})
STUDY = Study(
    question="Does the order of the data matter?",
    measurements=[
        "ordering/metrics.csv",
        "ordering/folds.csv",
        "ordering/batches.csv",
        "ordering/provenance.json",
    ],
    tables=["ordering/table1", "ordering/anova", "ordering/variance"],
    figures={
        "ordering/fig1": "Figure 1. How the folds shuffle the data.",
        "ordering/fig2": "Figure 2. The grid of networks, rates and batch sizes.",
        "ordering/fig3": "Figure 3. The first network's results over folds, for each seed.",
        "ordering/fig4": "Figure 4. The second network's results over folds, for each seed.",
        "ordering/fig5": "Figure 5. The classes in some batches of two folds, beside chance.",
    },
)


def setting_name(model: str, lr: float, batch_size: int) -> str:
    return f"{model}-lr{lr:g}-b{batch_size}"


def dataset(catalogue: Catalogue) -> Dataset:
    return catalogue.with_test_part(catalogue.settings.ordering.dataset)


def training_rows(catalogue: Catalogue) -> Rows:
    """Return the whole training set or, with `ordering.rows`, a fixed sample of it."""
    images = dataset(catalogue).images("train")
    sample_size = catalogue.settings.ordering.rows
    if not sample_size:
        return Rows(images)
    return Rows(images, catalogue.split(dataset(catalogue).key, sample_size), "train")


def folds(
    catalogue: Catalogue, rows: Rows, kind: Order | None = None, count: int | None = None
) -> list[Step]:
    """Plan orders of the rows. By default they are random, and as many as the grid has folds."""
    key = dataset(catalogue).key
    name = kind.name if kind else "random"
    options = kind.options if kind else None
    count = count or catalogue.settings.ordering.folds
    return [
        order(catalogue, key, name, fold, rows, options=options) for fold in range(1, count + 1)
    ]


def grid_spec(
    catalogue: Catalogue, model: GridModel, lr: float, batch_size: int, seed: int
) -> RunSpec:
    """Return the specification of a run of the grid. The caller adds its order."""
    study = catalogue.settings.ordering
    recipe = Recipe(
        optimizer="sgd",
        lr=lr,
        batch_size=batch_size,
        epochs=study.epochs,
        momentum=study.momentum,
        weight_decay=study.weight_decay,
    )
    training = Training(network=model.network, recipe=recipe, augmentation=study.augmentation)
    tests = {"test": Rows(dataset(catalogue).images("test"))}
    return run_spec(catalogue, training, seed=seed, train=training_rows(catalogue), tests=tests)


def runs(catalogue: Catalogue, study: Ordering) -> list[PlannedRun]:
    """Plan the grid: each network, rate, batch size and seed, in every fold."""
    orders = folds(catalogue, training_rows(catalogue), count=study.folds)
    planned = []
    for model in study.models:
        for lr, batch_size, seed in product(study.lrs, model.batch_sizes, range(study.seeds)):
            job = f"{setting_name(model.file_name, lr, batch_size)}-seed{seed}"
            setting: Keys = {
                "setting": setting_name(model.label, lr, batch_size),
                "model": model.label,
                "lr": lr,
                "batch_size": batch_size,
            }
            base = grid_spec(catalogue, model, lr, batch_size, seed)
            repeats = []
            for fold, spec in enumerate(vary_order(base, orders), start=1):
                name = f"{job}-{orders[fold - 1].name}"
                repeats.append(Repeat(name, setting | {"fold": fold, "seed": seed}, spec))
            planned += plan_repeats(catalogue, "ordering", job, repeats, study.folds_per_job)
    return planned


def head(catalogue: Catalogue, sections: list[str], comparable: Sequence[str] = ()) -> Head:
    """Return the provenance's header for a study that uses the grid's data set."""
    base_head = about(catalogue, [dataset(catalogue).key], sections, comparable)
    return trained_on(base_head, catalogue.settings.ordering.rows)


def _papers_settings() -> list[str]:
    """Return the names of the settings in the paper's own grid."""
    grid = variation.papers_grid()
    names = []
    for model in grid.models:
        for lr, batch_size in product(grid.lrs, model.batch_sizes):
            names.append(setting_name(model.name, lr, batch_size))
    return names


def experiment(catalogue: Catalogue) -> Experiment:
    study = catalogue.settings.ordering
    is_papers = variation.is_papers(catalogue.settings, "ordering", *FREE_SETTINGS)
    provenance_head = head(catalogue, ["ordering"], _papers_settings() if is_papers else [])
    summarise = Call(
        "studies.ordering.summarise",
        {
            "orders": folds(catalogue, training_rows(catalogue)),
            "data": dataset(catalogue).images("train"),
            "batch_size": max(study.models[0].batch_sizes),
        },
        {"folds": "folds.csv", "batches": "batches.csv"},
    )
    return of_runs(STUDY, runs(catalogue, study), MEASURE, provenance_head, summarise)
