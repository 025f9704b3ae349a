"""Easy first, beside three controls: each with a tuned rate, and at several budgets."""

from functools import partial
from itertools import product
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import Step
from learnorder.studies.curriculum.plan import scored, training_rows
from learnorder.studies.experiment import Call, Experiment, Study, about, of_runs, trained_on
from learnorder.studies.ordering.plan import MEASURE
from learnorder.studies.predictors.plan import work_behind
from learnorder.studies.pruning.plan import passes
from learnorder.studies.tuned.runs import tuned_runs

STUDY = Study(
    rank=10,
    question="Does the curriculum's gain survive fair controls and a longer training?",
    measurements=[
        "curriculum_controls/metrics.csv",
        "curriculum_controls/scoring.csv",
        "curriculum_controls/provenance.json",
    ],
    tables=["curriculum_controls/gains"],
    figures={"curriculum_controls/gains": "What easy first and its controls gain over shuffling."},
)


def _arms(
    data: Catalogue, train: dict[str, Any], scores: Step, steps: int, seed: int
) -> dict[str, dict[str, Step]]:
    study, pacing = data.settings.curriculum_controls, data.settings.curriculum
    length, noise = steps * study.recipe.batch_size, train["targets"].arguments["share"]

    def curriculum(arm: str, shuffled: bool | None) -> Step:
        return data.plan.step(
            "studies.curriculum.order",
            "data/curricula",
            f"{arm}-noise{noise:g}-seed{seed}",
            split=train["split"],
            targets=train["targets"],
            seed=seed,
            length=length,
            first_share=pacing.first_share,
            growth_share=pacing.growth_share,
            prediction=scores,
            shuffled=shuffled,
        )

    orders = {
        "shuffled": passes(data, train, seed, length),
        "easy-first": curriculum("easy-first", None),
        "same-exposure": curriculum("same-exposure", True),
        "drop-suspects": passes(data, train, seed, length, "hardest", study.dropped, scores),
    }
    return {arm: {"order": order} for arm, order in orders.items()}


def experiment(data: Catalogue) -> Experiment:
    study, dataset = data.settings.curriculum_controls, data.settings.cscore.unseen
    runs, work = [], {}
    for noise, steps in product(study.noise, study.steps):
        train = training_rows(data, data.sample(dataset, study.rows), noise)
        scores = scored(data, study.predictor, train)
        work[f"{noise:g}"] = work_behind(data, scores, dataset)
        keys, arms = {"noise": noise, "steps": steps}, partial(_arms, data, train, scores, steps)
        runs += tuned_runs(data, "curriculum_controls", keys, train, study.recipe, arms)
    head = about(data, [dataset], ["curriculum_controls", "curriculum", "predictors"])
    scoring = Call(
        "studies.curriculum_controls.summarise", {"work": work}, {"output": "scoring.csv"}
    )
    return of_runs(runs, MEASURE, trained_on(head, study.rows), scoring)
