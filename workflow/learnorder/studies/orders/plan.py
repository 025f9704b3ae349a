"""Why does order matter, and which order is better? Each arm is folds x seeds on all rows."""

from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import THUMBNAILS, features, order
from learnorder.planning.steps import Step
from learnorder.studies.experiment import Experiment, Study, about, of_runs
from learnorder.studies.ordering import plan as ordering

STUDY = Study(
    rank=6,
    question="Why does order matter, and which order is better?",
    measurements=["orders/metrics.csv", "orders/provenance.json"],
    tables=["orders/variance", "orders/choice", "orders/gains"],
    figures={
        "orders/arms": "Accuracy, and the effect of order, under each control and each order."
    },
)


def choice_runs(data: Catalogue) -> list[dict[str, Any]]:
    """Each candidate on nine tenths of the rows, validated on the rest.

    Their seeds follow those of the arms, which are therefore fresh when the choice is confirmed.
    """
    grid, study = data.settings.ordering, data.settings.order_study
    images, planned = data.images(grid.dataset, "train"), []
    split = data.plan.step(
        "data.split", "data/splits", grid.dataset, data=images, test_share=0, seed=0
    )
    rows = {"data": images, "split": split, "part": "fit"}
    kinds = list(dict.fromkeys(["random", *study.candidates]))
    for fold, seed in enumerate(range(grid.seeds, grid.seeds + study.choice_seeds), start=1):
        runs = ordering.in_turn(
            data,
            "orders",
            "choice",
            [order(data, grid.dataset, kind, fold, rows) for kind in kinds],
            study.network,
            ordering.recipe(grid, study.lr, study.batch_size),
            seed,
            train=rows,
            tests={"test": rows | {"part": "validation"}},
        )
        planned += [
            {"keys": {"stage": "choice", "arm": kind, "fold": fold, "seed": seed}, "run": run}
            for kind, run in zip(kinds, runs, strict=True)
        ]
    return planned


def chosen_orders(data: Catalogue) -> list[Step]:
    """Folds of whichever candidate validated best."""
    grid, candidates = data.settings.ordering, data.settings.order_study.candidates
    trials: dict[str, list[Step]] = {kind: [] for kind in candidates}
    for entry in choice_runs(data):
        trials.get(entry["keys"]["arm"], []).append(entry["run"])
    return [
        data.plan.step(
            "studies.orders.choose",
            "data/folds",
            f"chosen{fold}",
            [f"orders.kinds.{kind}" for kind in candidates],
            trials=trials,
            fold=fold,
            data=data.images(grid.dataset, "train"),
            pixels=features(data, grid.dataset, THUMBNAILS),
        )
        for fold in range(1, grid.folds + 1)
    ]


def orders(data: Catalogue) -> dict[str, list[Step]]:
    rows = {"data": data.images(data.settings.ordering.dataset, "train")}
    kinds = ("random", "same_start", "same_end", "balanced")
    return {kind: ordering.folds(data, rows, kind) for kind in kinds} | {
        "chosen": chosen_orders(data)
    }


def runs(data: Catalogue) -> list[dict[str, Any]]:
    grid, study = data.settings.ordering, data.settings.order_study
    constant = ordering.recipe(grid, study.lr, study.batch_size)
    decaying = constant.model_copy(update={"schedule": "linear"})
    folds, planned = orders(data), choice_runs(data)
    arms = [(kind, steps, constant) for kind, steps in folds.items()]
    arms += [(f"{kind}+decay", folds[kind], decaying) for kind in ("random", "chosen")]
    for arm, steps, recipe in arms:
        for seed in range(grid.seeds):
            trained = ordering.in_turn(
                data,
                "orders",
                arm,
                steps,
                study.network,
                recipe,
                seed,
                train={"data": data.images(grid.dataset, "train")},
                # The batch-norm control needs no training of its own.
                refresh_norm_rows=study.statistics_rows if arm == "random" else None,
            )
            planned += [
                {"keys": {"stage": "test", "arm": arm, "fold": fold, "seed": seed}, "run": run}
                for fold, run in enumerate(trained, start=1)
            ]
    return planned


def exported(data: Catalogue) -> dict[str, Step]:
    """Every order, by the name under which it is shared. `fold` is the paper's grid's own."""
    kinds = orders(data) | {"fold": ordering.folds(data, ordering.training_rows(data))}
    return {f"{kind}-{n}": step for kind in kinds for n, step in enumerate(kinds[kind], start=1)}


def experiment(data: Catalogue) -> Experiment:
    head = about(data, [data.settings.ordering.dataset], ["order_study", "ordering"])
    return of_runs(runs(data), ordering.MEASURE, head)
