"""Do predicted scores make useful curricula? The unseen task, with a fixed budget of steps."""

from itertools import product
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import CLASSES, run_fields
from learnorder.planning.steps import Step
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.experiment import Experiment, Study, about, of_runs
from learnorder.studies.ordering.plan import MEASURE
from learnorder.studies.predictors.plan import prediction

STUDY = Study(
    rank=5,
    question="Do predicted scores make useful curricula?",
    measurements=["curriculum/metrics.csv", "curriculum/provenance.json"],
    tables=["curriculum/gains"],
    figures={"curriculum/gains": "What each curriculum gains over plain shuffling."},
)


def training_rows(data: Catalogue, split: Step, noise: float = 0.0) -> dict[str, Any]:
    """The unseen task's training rows, with this share of their labels changed."""
    rows = {"data": data.images(split.name, "train"), "split": split}
    labels = data.plan.step("data.noise", "data/labels", split.name, **rows, share=noise)
    return rows | {"part": "train", "targets": labels}


def scored(data: Catalogue, predictor: str, train: dict[str, Any]) -> Step:
    """A prediction that sees only these rows, and their labels as changed."""
    seen = {key: train[key] for key in ("split", "targets")}
    return prediction(data, predictor, train["split"].name, seen)


def runs(data: Catalogue) -> list[dict[str, Any]]:
    study, dataset = data.settings.curriculum, data.settings.cscore.unseen
    images, split, planned = data.images(dataset, "train"), data.split(dataset), []
    # Only a run that is evaluated on the test sets predicts the unseen task.
    first_bpr = {"methods": ["bpr"], "seeds": 1, "evaluate_on": "test"}
    bpr = cscore.runs(data, data.settings.cscore.model_copy(update=first_bpr), "+curriculum")[0][
        "run"
    ]
    for noise, seed in product(study.noise, range(study.seeds)):
        train = training_rows(data, split, noise)
        ours = scored(data, study.predictor, train)
        arms: dict[str, dict[str, Any]] = {
            "shuffled": {"first_share": 1},
            "random-pool": {},
            "easy-bpr": {"run": bpr, "dataset": dataset},
            "easy-predictor": {"prediction": ours},
            "easy-oracle": {"published": cscore.scores(data, dataset)},
            "hard-predictor": {"prediction": ours, "hard_first": True},
        }
        pacing = {"first_share": study.first_share, "growth_share": study.growth_share}
        trained = []
        for arm, ranking in arms.items():
            name = f"{arm}-noise{noise:g}-seed{seed}"
            order = data.plan.step(
                "studies.curriculum.order",
                "data/curricula",
                name,
                split=split,
                targets=train["targets"],
                seed=seed,
                length=study.steps * study.recipe.batch_size,
                **pacing | ranking,
            )
            run = data.plan.run(
                "curriculum",
                name,
                seed=seed,
                objective=CLASSES,
                order=order,
                train=train,
                tests={"test": {"data": images, "split": split, "part": "test"}},
                **run_fields(data, study),
            )
            trained.append(run)
            planned.append({"keys": {"noise": noise, "arm": arm, "seed": seed}, "run": run})
        # The arms of a seed are compared with each other, so one machine trains them.
        job = {"scale": data.settings.place, "noise": f"{noise:g}", "seed": seed}
        receipt = "{scale}/curriculum/noise{noise}/seed{seed}"
        data.plan.train(receipt, trained, f"noise{noise:g}-seed{seed}", None, **job)
    return planned


def experiment(data: Catalogue) -> Experiment:
    head = about(data, [data.settings.cscore.unseen], ["curriculum", "predictors"])
    return of_runs(runs(data), MEASURE, head)
