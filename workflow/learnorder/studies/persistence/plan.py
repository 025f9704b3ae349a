"""Vary the order alone, or the rounding alone, at each length and under each schedule.

To vary the rounding is to *nudge* each initial weight by one unit in the last place. How far that
moves the final accuracy is the yardstick for the effect of the order.
"""

from dataclasses import replace
from itertools import product

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.datasets import Dataset
from learnorder.planning.runs import Keys, PlannedRun, Rows
from learnorder.planning.shared import changed, run_spec
from learnorder.studies.experiment import Experiment, Study, about, of_runs
from learnorder.studies.ordering.plan import MEASURE
from learnorder.studies.repeats import Repeat, plan_repeats, vary_rounding, vary_shuffling

STUDY = Study(
    question="Does the effect of order survive a real training?",
    measurements=["persistence/metrics.csv", "persistence/provenance.json"],
    tables=["ordering/persistence"],
    figures={"ordering/persistence": "The effects of order and of rounding, by length."},
    programs="persistence",
)


def _runs(
    catalogue: Catalogue, dataset: Dataset, epochs: int, schedule: str, seed: int
) -> list[PlannedRun]:
    """Plan one seed's repeats, in which each epoch is shuffled anew.

    Repeat 0 is the unchanged run. It is trained once, and counts for both order and rounding.
    """
    study = catalogue.settings.persistence
    recipe: Keys = {"epochs": epochs, "schedule": schedule}
    training = changed(study, {"recipe": recipe}, "persistence")
    train = Rows(dataset.images("train"))
    tests = {"test": Rows(dataset.images("test"))}
    base = run_spec(catalogue, training, seed=seed, train=train, tests=tests)
    # With seeds of their own, which count from 1, these stay the same when the shuffling changes.
    base = replace(base, weights_seed=seed + 1, augmentation_seed=seed + 1)

    def keys(source: str, number: int) -> Keys:
        """Name a repeat. As in the ordering study, the column `fold` numbers the repeats."""
        return recipe | {"source": source, "seed": seed, "fold": number + 1}

    job = f"epochs{epochs}-{schedule}-seed{seed}"
    numbers = range(study.repeats)
    shuffled = vary_shuffling(base, numbers)
    nudged = vary_rounding(base, numbers)
    repeats = []
    for number in numbers:  # A run's name ends with the numbers of its shuffling and its nudge.
        repeats.append(Repeat(f"{job}-{number}-0", keys("order", number), shuffled[number]))
        repeats.append(Repeat(f"{job}-0-{number}", keys("rounding", number), nudged[number]))
    return plan_repeats(catalogue, "persistence", job, repeats)


def experiment(catalogue: Catalogue) -> Experiment:
    study = catalogue.settings.persistence
    dataset = catalogue.with_test_part(study.dataset)
    runs = []
    for epochs, schedule, seed in product(study.epochs, study.schedules, range(study.seeds)):
        runs += _runs(catalogue, dataset, epochs, schedule, seed)
    return of_runs(STUDY, runs, MEASURE, about(catalogue, [dataset.key], ["persistence"]))
