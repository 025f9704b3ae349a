"""The grid's first setting with one thing varied at a time, with and without a short last batch.

"Noise" is the variation between runs, and not label noise. Under each seed, a case trains as many
runs as the grid has folds, which differ only in the case's *source*: the order, the augmentation,
the initial weights, or their rounding. The column `fold` numbers those runs, whatever the source.
"""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Keys, PlannedRun, RunSpec
from learnorder.settings.fields import Order
from learnorder.studies import repeats
from learnorder.studies.experiment import Experiment, Study, of_runs
from learnorder.studies.ordering import plan as ordering
from learnorder.studies.repeats import Repeat, plan_repeats

STUDY = Study(
    question="Is order special, or would any disturbance change a run as much?",
    measurements=["noise/metrics.csv", "noise/provenance.json"],
    tables=["ordering/noise"],
    figures={"ordering/noise": "How far accuracy moves when only one thing is varied."},
    programs="noise",
)
# The sources of variation other than the order.
DISTURBANCES = {
    "augmentation": repeats.vary_augmentation,
    "initialisation": repeats.vary_initialisation,
    "rounding": repeats.vary_rounding,
}


class Case(NamedTuple):
    """A setting, and the one thing that is varied in it."""

    batch_size: int
    drop_last: bool
    source: str = "order"  # The source of variation: "order", or a key of `DISTURBANCES`.
    kind: Order | None = None  # The kind of the orders, if they are not random.


def _cases(catalogue: Catalogue) -> list[Case]:
    """Return the cases to run.

    First comes every source of variation at the grid's first batch size, with and without the short
    last batch. Then comes each kind of order at each of `noise.batch_sizes`.
    """
    study = catalogue.settings.noise
    first_size = catalogue.settings.ordering.models[0].batch_sizes[0]
    cases = []
    for drop_last, source in product((False, True), ("order", *DISTURBANCES)):
        cases.append(Case(first_size, drop_last, source))
    for batch_size, kind in product(study.batch_sizes or [first_size], (None, *study.orders)):
        case = Case(batch_size, drop_last=False, kind=kind)
        if case not in cases:
            cases.append(case)
    return cases


def _varied(catalogue: Catalogue, case: Case, base: RunSpec) -> list[RunSpec]:
    """Return copies of `base` that differ in the case's source, one for each fold of the grid."""
    if case.source == "order":
        return repeats.vary_order(base, ordering.folds(catalogue, base.train, case.kind))
    numbers = range(1, catalogue.settings.ordering.folds + 1)
    return DISTURBANCES[case.source](base, numbers)


def _runs(catalogue: Catalogue, case: Case, seed: int) -> list[PlannedRun]:
    grid = catalogue.settings.ordering
    model = grid.models[0]
    lr = grid.lrs[0]
    base = ordering.grid_spec(catalogue, model, lr, case.batch_size, seed)
    orders = ordering.folds(catalogue, base.train)
    # While another source is varied, the order is one of the grid's folds, chosen by the seed.
    base = replace(base, order=orders[seed % len(orders)], drop_last=case.drop_last)

    suffix = "-whole" if case.drop_last else ""  # Only whole batches are trained on.
    # A `label` is a name for tables, and a `file_name` is the same name for paths.
    keys: Keys = {
        "setting": ordering.setting_name(model.label, lr, case.batch_size) + suffix,
        "source": case.kind.label if case.kind else case.source,
        "seed": seed,
    }
    setting = ordering.setting_name(model.file_name, lr, case.batch_size) + suffix
    source = case.kind.file_name if case.kind else case.source
    job = f"{setting}-{source}-seed{seed}"
    varied = [
        Repeat(f"{job}-{fold}", keys | {"fold": fold}, spec)
        for fold, spec in enumerate(_varied(catalogue, case, base), start=1)
    ]
    return plan_repeats(catalogue, "noise", job, varied, grid.folds_per_job)


def experiment(catalogue: Catalogue) -> Experiment:
    first_seed = catalogue.settings.ordering.seeds  # Start after the seeds that the grid uses.
    seeds = range(first_seed, first_seed + catalogue.settings.noise.seeds)
    runs = []
    for case, seed in product(_cases(catalogue), seeds):
        runs += _runs(catalogue, case, seed)
    return of_runs(STUDY, runs, ordering.MEASURE, ordering.head(catalogue, ["noise", "ordering"]))
