import numpy as np
import pytest
from catalogues import catalogue
from helpers import plan

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.planning.execute import make
from learnorder.planning.steps import ancestry
from learnorder.studies.curriculum import plan as curriculum
from learnorder.studies.pruning import plan as pruning
from learnorder.studies.transfer import plan as transfer


@pytest.mark.parametrize("study", ["curriculum", "orders"])
def test_every_arm_is_tuned_alike_without_the_test_rows_or_seeds(workdir, study):
    work = plan()
    tested = [entry for entry in work.all[study].runs if entry.keys["stage"] == "test"]
    for entry in tested:
        rate = entry.spec.tuned_lr
        trials = [run for runs in rate.arguments["trials"] for run in runs]
        specs = [run.spec for run in trials]
        assert all(run.name.startswith(entry.keys["arm"]) for run in trials)
        assert [spec.recipe.lr for spec in specs] == getattr(work.settings, study).lrs
        assert not {spec.seed for spec in specs} & {each.keys["seed"] for each in tested}
        before = [step.spec.tests or {} for step in ancestry(rate) if step.is_run]
        assert {test.part for tests in before for test in tests.values()} == {"validation"}
    make(work, sample := specs[0].train.split)
    rows = np.concatenate(list(files.load_all(sample.path).values()))
    assert len(set(rows)) == len(rows)


@pytest.mark.parametrize(
    ("name", "study"), [("curriculum", curriculum), ("pruning", pruning), ("transfer", transfer)]
)
def test_a_length_in_steps_holds_under_a_recipe_of_many_epochs(workdir, name, study):
    section = {"steps": [50], "seeds": 1, "recipe": "adamw"}  # 30 epochs, of which 1 warms up.
    experiment = study.experiment(catalogue({name: section}))
    for entry in experiment.runs:
        recipe = entry.spec.recipe
        draws = recipe.epochs * entry.spec.order.arguments["length"]
        assert draws / recipe.batch_size == 50
        assert recipe.warmup_epochs / recipe.epochs == pytest.approx(1 / 30)


@pytest.mark.parametrize(
    ("name", "study", "section", "remedy"),
    [
        ("curriculum", curriculum, {"recipe": "cscore-paper"}, "another schedule"),
        ("pruning", pruning, {"recipe": {"least_batches": 64}}, "least_batches to 1"),
        ("transfer", transfer, {"augmentation": {"windowed": 0.5}}, "windowed to 0"),
    ],
)
def test_a_length_in_steps_refuses_what_counts_in_epochs(workdir, name, study, section, remedy):
    with pytest.raises(UserError, match=f"Under {name}.*, set {remedy}"):
        study.experiment(catalogue({name: section}))


@pytest.mark.parametrize(("cscore", "is_unseen"), [({}, True), ({"unseen": None}, False)])
def test_transfer_speaks_of_an_unseen_task_only_if_there_is_one(workdir, cscore, is_unseen):
    experiment = transfer.experiment(catalogue({"cscore": cscore}))
    assert ("unseen task" in experiment.study.question) == is_unseen
    assert experiment.head.comparison.opening.startswith(experiment.study.question)


def test_transfer_names_only_the_predictors_that_read_the_tasks_labels(workdir):
    section = {"predictors": ["bpr", "dynamics-el2n", "published"]}
    opening = transfer.experiment(catalogue({"transfer": section})).head.comparison.opening
    assert opening.count("reads this task's labels") == 1
    assert "dynamics-el2n reads" in opening
    assert "the workflow's own estimates" in opening  # No one has published scores of the digits.
