"""The ordering study: the same training in several orders (folds), for several seeds."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import CLASSES, order
from learnorder.planning.steps import Step
from learnorder.settings.model import Ordering
from learnorder.training.spec import Network, Recipe


def recipe(study: Ordering, lr: float, batch_size: int) -> Recipe:
    return Recipe(
        optimizer="sgd",
        lr=lr,
        batch_size=batch_size,
        epochs=study.epochs,
        momentum=study.momentum,
        weight_decay=study.weight_decay,
    )


def setting_name(model: str, lr: float, batch_size: int) -> str:
    return f"{model}-lr{lr:g}-b{batch_size}"


def training_rows(data: Catalogue) -> dict[str, Any]:
    study = data.settings.ordering
    rows: dict[str, Any] = {"data": data.images(study.dataset, "train")}
    if study.rows:
        rows |= {"split": data.split(study.dataset, study.rows), "part": "train"}
    return rows


def folds(data: Catalogue, rows: dict[str, Any], kind: str = "random") -> list[Step]:
    study = data.settings.ordering
    return [order(data, study.dataset, kind, fold, rows) for fold in range(1, study.folds + 1)]


def in_turn(
    data: Catalogue,
    group: str,
    orders: Sequence[Step],
    network: Network,
    recipe: Recipe,
    seed: int,
    **fields: Any,
) -> list[Step]:
    """Runs that differ in nothing but their order, trained by one job on one machine."""
    study, name = data.settings.ordering, setting_name(network.name, recipe.lr, recipe.batch_size)
    fields.setdefault("tests", {"test": {"data": data.images(study.dataset, "test")}})
    runs = [
        data.plan.run(
            group,
            f"{name}-seed{seed}-{step.name}",
            seed=seed,
            order=step,
            network=network,
            objective=CLASSES,
            recipe=recipe,
            augmentation=study.augmentation,
            **data.settings.arithmetic,
            **fields,
        )
        for step in orders
    ]
    data.plan.train(group, f"{name}-seed{seed}", runs, study.folds_per_job)
    return runs


def runs(data: Catalogue) -> list[dict[str, Any]]:
    """The whole grid: networks x rates x batch sizes x seeds x folds."""
    study, rows = data.settings.ordering, training_rows(data)
    orders, planned = folds(data, rows), []
    for model in study.models:
        for lr, size, seed in product(study.lrs, model.batch_sizes, range(study.seeds)):
            setting = setting_name(model.name, lr, size)
            keys = {"setting": setting, "model": model.name, "lr": lr, "batch_size": size}
            trained = in_turn(
                data, "ordering", orders, model.network, recipe(study, lr, size), seed, train=rows
            )
            planned += [
                {"keys": keys | {"fold": fold, "seed": seed}, "run": run}
                for fold, run in enumerate(trained, start=1)
            ]
    return planned
