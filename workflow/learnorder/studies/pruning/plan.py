"""What are scores good for? Remove rows of the unseen task by each rule, and train equally long."""

from itertools import product
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import CLASSES, run_fields
from learnorder.planning.steps import Step
from learnorder.studies.curriculum.plan import scored, training_rows
from learnorder.studies.experiment import Experiment, Study, about, of_runs, trained_on
from learnorder.studies.ordering.plan import MEASURE

STUDY = Study(
    rank=12,
    question="Can scores say which training rows to remove?",
    measurements=["pruning/metrics.csv", "pruning/provenance.json"],
    tables=["cscore/pruning"],
    figures={"cscore/pruning": "What each way of removing training rows does to accuracy."},
)
BY_SCORE = ("easiest", "hardest", "coverage")


def passes(
    data: Catalogue,
    train: dict[str, Any],
    seed: int,
    length: int,
    rule: str = "none",
    removed: float = 0.0,
    scores: Step | None = None,
) -> Step:
    return data.plan.step(
        "studies.pruning.order",
        "data/pruned",
        f"{rule}-removed{removed:g}-seed{seed}",
        split=train["split"],
        seed=seed,
        length=length,
        rule=rule,
        removed=removed,
        prediction=scores,
    )


def runs(data: Catalogue) -> list[dict[str, Any]]:
    study, dataset, planned = data.settings.pruning, data.settings.cscore.unseen, []
    split = data.sample(dataset, study.rows) if study.rows else data.split(dataset)
    train, length = training_rows(data, split), study.steps * study.recipe.batch_size
    fields = run_fields(data, study) | {"objective": CLASSES, "train": train}
    fields["tests"] = {"test": {"data": train["data"], "split": split, "part": "test"}}
    scores = {name: scored(data, name, train) for name in study.scores}
    ways = [("random", "none"), *product(BY_SCORE, scores)]
    arms = [("none", "none", 0.0), *((*way, share) for share in study.removed for way in ways)]
    for seed in range(study.seeds):
        trained = []
        for rule, score, removed in arms:
            order = passes(data, train, seed, length, rule, removed, scores.get(score))
            name = f"{rule}-{score}-removed{removed:g}-seed{seed}"
            trained.append(data.plan.run("pruning", name, seed=seed, order=order, **fields))
            keys = {"rule": rule, "score": score, "removed": removed, "seed": seed}
            planned.append({"keys": keys, "run": trained[-1]})
        # The arms of a seed are compared with each other, so one machine trains them.
        job = {"scale": data.settings.place, "seed": seed}
        data.plan.train("{scale}/pruning/seed{seed}", trained, f"seed{seed}", None, **job)
    return planned


def experiment(data: Catalogue) -> Experiment:
    head = about(data, [data.settings.cscore.unseen], ["pruning", "predictors"])
    return of_runs(runs(data), MEASURE, trained_on(head, data.settings.pruning.rows))
