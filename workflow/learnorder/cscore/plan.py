"""The cscore study: learn to predict C-scores on one task, and test on it and on another."""

import math
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import run_fields, subset_run
from learnorder.planning.steps import Step
from learnorder.settings.model import CScore
from learnorder.training.spec import Objective


def scores(data: Catalogue, dataset: str) -> Step:
    if data.settings.cscore.scores == "published":
        return data.published_scores(dataset)
    estimator, images = data.settings.estimator, data.images(dataset, "train")
    runs = [
        subset_run(data, estimator, {"data": images}, ratio, index)
        for ratio in estimator.ratios
        for index in range(estimator.repeats * math.ceil(1 / (1 - ratio) - 1e-9))
    ]
    data.plan.train("subsets", dataset, runs, estimator.models_per_job)
    return data.plan.step("cscore.estimate", "data/estimates", dataset, runs=runs, data=images)


def objective(study: CScore, method: str) -> Objective:
    if method.startswith("bins-"):
        return Objective(name="bins", bins=int(method[5:]), class_weights=study.class_weights)
    logarithmic = study.log_bpr and method == "bpr"
    return Objective(name=method, sigmoid=study.sigmoid, logarithmic=logarithmic)


def examples(data: Catalogue) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The training rows and the test sets. Choosing a recipe sees neither of the real test sets."""
    study = data.settings.cscore
    source = {
        "data": data.images(study.source, "train"),
        "split": data.split(study.source),
        "targets": scores(data, study.source),
    }
    if study.evaluate_on == "validation":
        held_out = source | {"part": "validation"}
        return source | {"part": "fit"}, {f"{study.source}-validation": held_out}
    unseen = {"data": data.images(study.unseen, "train")}
    return source | {"part": "train"}, {
        study.source: source | {"part": "test"},
        study.unseen: unseen,
    }


def runs(data: Catalogue, study: CScore) -> list[dict[str, Any]]:
    """One run, in a job of its own, for each method and seed."""
    train, tests = examples(data)
    planned = []
    for method in study.methods:
        for seed in range(study.seeds):
            run = data.plan.run(
                "cscore",
                f"{method}-seed{seed}",
                seed=seed,
                objective=objective(study, method),
                train=train,
                tests=tests,
                curves={"every": study.eval_every, "rows": study.curve_rows},
                pretrained=data.pretrained(study.pretrained_model) if study.pretrained else None,
                **run_fields(data, study),
            )
            data.plan.train("cscore", run.name, [run], None)
            planned.append({"keys": {"setting": method, "seed": seed}, "run": run})
    return planned


def truth(data: Catalogue) -> dict[str, dict[str, Step]]:
    """The labels and scores against which each test set is measured."""
    return {
        name: {"data": test["data"], "scores": scores(data, name.removesuffix("-validation"))}
        for name, test in examples(data)[1].items()
    }
