"""Plan a network that learns the C-scores of `cscore.source`, and then scores a whole data set.

This is the evidence of a predictor of the kind `trained`. A run stores its outputs only for its
test sets, so the data set to score must be one of them, with all its rows. The loss `JOINT` learns
the source's classes together with its C-scores.
"""

from dataclasses import dataclass, replace

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Rows
from learnorder.planning.shared import changed
from learnorder.planning.steps import Step
from learnorder.settings.plugged import JOINT, Predictor
from learnorder.settings.spec import Objective
from learnorder.studies.cscore import plan as cscore
from learnorder.training.plan import plan_run

ALL_SOURCE_ROWS = "train"  # Only a test set of this name may hold rows that the run trains on.


@dataclass(frozen=True)
class PlannedTrained:
    """A run, and the key of the test set that holds its predicted scores.

    A job receives it as a `predict.TrainedFile`.
    """

    run: Step
    test: str


def trained_network(
    catalogue: Catalogue,
    name: str,
    predictor: Predictor,
    seed: int,
    dataset: str,
    spares_validation: bool,
) -> PlannedTrained:
    """Plan the cscore study's training, with a predictor's `loss` and `training` settings.

    Args:
        name: The predictor's name, in a form that can be part of a file name.
        dataset: The key of the data set to score.
        spares_validation: Whether to leave the source's validation rows out of the training.
    """
    loss = predictor.loss
    assert loss  # Validation of the settings ensures that this predictor has a `loss`.
    settings_key = f"predictors.methods.{name}.training"
    study = changed(catalogue.settings.cscore, predictor.training or {}, settings_key)

    if loss == JOINT:
        objective = Objective(name=JOINT, mirrored=study.augmentation.flip)
    else:
        objective = cscore.objective(study, loss)
    spec = cscore.training(catalogue, study, objective, seed)
    if loss == JOINT:
        spec = replace(spec, train=replace(spec.train, with_labels=True), curves=None)
    # "fit" is the training part without the validation rows. A sample of `rows` is drawn from it.
    if spares_validation and not study.rows:
        spec = replace(spec, train=replace(spec.train, part="fit"))

    source = catalogue.dataset(study.source)
    test = ALL_SOURCE_ROWS if dataset == source.key else dataset
    # A run of Table 1 already scores the whole unseen task, so it is reused unchanged for that. Any
    # other case needs further test sets, and so a run of its own.
    if loss == JOINT or test == ALL_SOURCE_ROWS or test not in (spec.tests or {}):
        tests = {**(spec.tests or {}), ALL_SOURCE_ROWS: Rows(spec.train.data)}
        if test not in tests:
            tests[test] = Rows(cscore.at_size_of(catalogue, source, catalogue.dataset(dataset)))
        spec = replace(spec, tests=tests)

    run = plan_run(catalogue, "cscore", f"{name}-seed{seed}", spec)
    catalogue.plan.train(f"cscore/{run.name}", [run])
    return PlannedTrained(run, test)
