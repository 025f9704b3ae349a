"""Prune the unseen task's training rows by each rule, and train for equally many steps.

This is a comparison, so `comparison.plan.compare` plans its runs. There is a case for each number
of steps, and an arm for each rule, score and share removed. The first arm keeps all rows. An arm
changes only the run's order, which lists the rows of all its steps.
"""

from functools import partial
from itertools import product
from typing import NamedTuple

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Keys, Rows
from learnorder.planning.shared import features
from learnorder.planning.steps import Step
from learnorder.studies.comparison.arms import Arms
from learnorder.studies.comparison.plan import Case, as_one_epoch, compare, noisy_rows, study
from learnorder.studies.experiment import Experiment
from learnorder.studies.predictors.prediction import scored

STUDY = study(
    "pruning",
    "Can scores say which training rows to remove?",
    "cscore/pruning",
    caption="The accuracy that each rule of pruning gains or loses, by the share of rows removed.",
)
LEGEND = (
    "The rules remove the easiest rows, the hardest, or both ends (window), or spread the rows "
    "that stay over all scores (coverage). Herding drops doubted labels, and keeps the rows that "
    "stand best for their class in frozen features."
)
BY_SCORE = ("easiest", "hardest", "coverage", "window")


class Way(NamedTuple):
    """A way to choose the rows to remove: a rule, and the scores that it ranks them by."""

    shown_rule: str  # This and `shown_score` name it in the table.
    shown_score: str
    rule: str  # One of `orders.pruning.Rule`.
    scores: Step | None


def passes(
    catalogue: Catalogue,
    train: Rows,
    seed: int,
    length: int,
    rule: str = "none",
    removed: float = 0.0,
    scores: Step | None = None,
    within_classes: bool = False,
) -> Step:
    """Plan an order of `length` draws: shuffled passes over the rows that a rule keeps.

    Args:
        rule: How to choose the share `removed` of the rows, by their `scores`. By default all stay.
        within_classes: Remove that share from each class.
    """
    return catalogue.plan.step(
        "studies.pruning.order",
        "data/pruned",
        f"{rule}-removed{removed:g}-seed{seed}",
        split=train.split,
        seed=seed,
        length=length,
        rule=rule,
        removed=removed,
        prediction=scores,
        targets=train.targets if within_classes and removed else None,
    )


def _herding(catalogue: Catalogue, train: Rows, space: str) -> Step:
    """Plan the scores by which `curate keep=` would choose, from the features of a backbone."""
    backbone = catalogue.settings.predictors.backbones[space]
    return catalogue.plan.step(
        "studies.pruning.herding",
        "data/own_judgements",
        train.dataset,
        features=features(catalogue, train.dataset, backbone),
        split=train.split,
        targets=train.targets,
    )


def _ways(catalogue: Catalogue, train: Rows) -> list[Way]:
    settings = catalogue.settings.pruning
    ways = [Way("random", "none", "random", None)]
    for rule, predictor in product(BY_SCORE, settings.scores):
        ways.append(Way(rule, predictor, rule, scored(catalogue, predictor, train)))
    if space := settings.herding:  # The name of a backbone.
        # The rule "hardest" removes the lowest scores, which herding gives to its last picks.
        ways.append(Way("herding", space, "hardest", _herding(catalogue, train, space)))
    return ways


def _arms(catalogue: Catalogue, train: Rows, ways: list[Way], steps: int, seed: int) -> Arms:
    """Return the arm that keeps all rows, and then one for each share and way."""
    settings = catalogue.settings.pruning
    length = steps * settings.recipe.batch_size
    arms = {("none", "none", 0.0): {"order": passes(catalogue, train, seed, length)}}
    for share, way in product(settings.removed, ways):
        order = passes(
            catalogue, train, seed, length, way.rule, share, way.scores, settings.within_classes
        )
        arms[way.shown_rule, way.shown_score, share] = {"order": order}
    return arms


def experiment(catalogue: Catalogue) -> Experiment:
    settings = catalogue.settings.pruning
    dataset = catalogue.settings.cscore.target
    # `sample` keeps the validation rows, on which rates are chosen, out of the training rows.
    if settings.rows or settings.lrs:
        split = catalogue.sample(dataset, settings.rows)
    else:
        split = catalogue.split(dataset)
    train = noisy_rows(catalogue, split)  # With no noise, so the labels are the true ones.
    ways = _ways(catalogue, train)

    one_epoch = as_one_epoch(settings, "pruning")
    cases = []
    for steps in settings.steps:
        keys: Keys = {"steps": steps} if len(settings.steps) > 1 else {}
        arms = partial(_arms, catalogue, train, ways, steps)
        cases.append(Case(keys, train, arms, one_epoch))
    return compare(
        catalogue,
        STUDY,
        settings,
        cases,
        sections=["pruning", "predictors"],
        columns=("rule", "score", "removed"),
        control={"rule": "random", "score": "none"},  # It removes the same share as the arm.
        legend=LEGEND,
    )
