"""Curricula on the unseen task, one from each predictor's scores, beside shuffling.

This is a comparison, so `comparison.plan.compare` plans its runs, with a case for each number of
steps. Each arm but the first is the curriculum study's easy-first order, and is named after the
predictor that ranks its rows. The predictor "published" stands for the true C-scores.
"""

from dataclasses import replace
from functools import partial

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Keys, Rows
from learnorder.studies.comparison.arms import Arms
from learnorder.studies.comparison.plan import Case, as_one_epoch, compare, noisy_rows, study
from learnorder.studies.curriculum.plan import easy_first
from learnorder.studies.experiment import Experiment
from learnorder.studies.predictors.knowledge import knows, needs_labels
from learnorder.studies.predictors.prediction import scored
from learnorder.studies.pruning.plan import passes

STUDY = study(
    "transfer",
    "Do predicted scores make a useful curriculum on an unseen task?",
    caption="The gain in accuracy over shuffling of a curriculum from each predictor's scores.",
)
# With no `cscore.unseen`, the curricula run on the images whose true scores the predictors learnt.
ON_THE_SOURCE = replace(
    STUDY, question="Do predicted scores make a useful curriculum on the task they were fitted on?"
)
LEGEND = (
    "Each arm but the first draws from a pool that grows from the rows that its scores call "
    "easiest to all rows. The true scores show what a perfect predictor would give."
)


def _arms(catalogue: Catalogue, train: Rows, steps: int, seed: int) -> Arms:
    settings = catalogue.settings.transfer
    length = steps * settings.recipe.batch_size
    arms = {"shuffled": {"order": passes(catalogue, train, seed, length)}}
    # Skip a predictor that the user has set to null. The settings refuse any other unknown name.
    for predictor in filter(catalogue.settings.predictors.find, settings.predictors):
        name = f"{predictor.replace(':', '.')}-seed{seed}"
        scores = scored(catalogue, predictor, train)
        order = easy_first(catalogue, settings, name, train, scores, seed, length)
        arms[predictor] = {"order": order}
    return arms


def _legend(catalogue: Catalogue) -> str:
    """Explain the arms, and name each predictor that is given the labels of the task."""
    predictors = catalogue.settings.predictors
    sentences = [LEGEND]
    if catalogue.dataset(catalogue.settings.cscore.target).has_estimated_scores():
        sentences.append("Here they are the workflow's own estimates.")
    for name in filter(predictors.find, catalogue.settings.transfer.predictors):
        level = knows(predictors, name, is_source=not catalogue.settings.cscore.unseen)
        if needs_labels(level) and level != "score":
            sentences.append(f"The predictor {name} reads this task's labels.")
    return " ".join(sentences)


def experiment(catalogue: Catalogue) -> Experiment:
    settings = catalogue.settings.transfer
    sample = catalogue.sample(catalogue.settings.cscore.target, settings.rows)
    train = noisy_rows(catalogue, sample, noise=0.0)
    one_epoch = as_one_epoch(settings, "transfer")
    cases = []
    for steps in settings.steps:
        arms = partial(_arms, catalogue, train, steps)
        cases.append(Case({"steps": steps}, train, arms, one_epoch))
    control: Keys = {"arm": "published"} if "published" in settings.predictors else {}
    return compare(
        catalogue,
        STUDY if catalogue.settings.cscore.unseen else ON_THE_SOURCE,
        settings,
        cases,
        sections=["transfer", "predictors"],
        control=control,
        legend=_legend(catalogue),
    )
