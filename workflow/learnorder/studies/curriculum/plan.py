"""An easy-first curriculum on the unseen task, against shuffling and controls at equal steps.

This is a comparison, so `comparison.plan.compare` plans its runs. There is a case for each share of
wrong labels and number of steps. The predictor scores the rows with those same wrong labels. An
arm's order lists the rows of all its steps: each *draw* is one row of one batch.
"""

from functools import partial
from itertools import product

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Rows
from learnorder.planning.steps import Step
from learnorder.settings.studies import EasyFirst
from learnorder.studies.comparison.arms import Arms
from learnorder.studies.comparison.plan import Case, as_one_epoch, compare, noisy_rows, study
from learnorder.studies.experiment import Experiment
from learnorder.studies.predictors.prediction import scored
from learnorder.studies.pruning.plan import passes

STUDY = study(
    "curriculum",
    "Does training on easy examples first help, and repay its scores?",
    caption="The gain in accuracy of a curriculum and of its controls over shuffling.",
)
LEGEND = (
    "Easy-first draws from a pool that grows from the easiest rows to all. There are two "
    "controls. Same-exposure shuffles the curriculum's own draws. Drop-suspects leaves out the "
    "lowest-scored rows, and shuffles the rest."
)


def easy_first(
    catalogue: Catalogue,
    settings: EasyFirst,
    name: str,
    train: Rows,
    scores: Step,
    seed: int,
    length: int,
    shuffled: bool | None = None,  # None, unlike False, is left out of the step's identity.
) -> Step:
    """Plan a curriculum of `length` draws. If `shuffled`, the same draws come in a random order."""
    return catalogue.plan.step(
        "studies.curriculum.order",
        "data/curricula",
        name,
        split=train.split,
        targets=train.targets,
        seed=seed,
        length=length,
        first_share=settings.first_share,
        growth_share=settings.growth_share,
        prediction=scores,
        shuffled=shuffled,
    )


def _arms(catalogue: Catalogue, train: Rows, noise: float, steps: int, seed: int) -> Arms:
    """Return the arms, which differ only in their order. Each order fills the steps exactly."""
    settings = catalogue.settings.curriculum
    length = steps * settings.recipe.batch_size
    scores = scored(catalogue, settings.predictor, train)

    def curriculum(arm: str, shuffled: bool | None = None) -> Step:
        name = f"{arm}-noise{noise:g}-seed{seed}"
        return easy_first(catalogue, settings, name, train, scores, seed, length, shuffled)

    orders = {
        "shuffled": passes(catalogue, train, seed, length),
        "easy-first": curriculum("easy-first"),
        "same-exposure": curriculum("same-exposure", shuffled=True),
        # Shuffled passes without the lowest scores, among which the wrong labels should be.
        "drop-suspects": passes(
            catalogue, train, seed, length, "hardest", settings.dropped, scores
        ),
    }
    return {arm: {"order": order} for arm, order in orders.items()}


def experiment(catalogue: Catalogue) -> Experiment:
    settings = catalogue.settings.curriculum
    sample = catalogue.sample(catalogue.settings.cscore.target, settings.rows)
    one_epoch = as_one_epoch(settings, "curriculum")
    cases = []
    for noise, steps in product(settings.noise, settings.steps):
        train = noisy_rows(catalogue, sample, noise)
        arms = partial(_arms, catalogue, train, noise, steps)
        cases.append(Case({"noise": noise, "steps": steps}, train, arms, one_epoch))
    return compare(
        catalogue,
        STUDY,
        settings,
        cases,
        sections=["curriculum", "predictors"],
        control={"arm": "easy-first"},
        legend=LEGEND,
    )
