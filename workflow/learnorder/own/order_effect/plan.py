"""Plan `order_effect`: one training in many orders, and again with nudged initial weights.

Each seed is trained in `folds` random orders, and in as many of the kind `better_order`. It is also
trained in the first random order with `nudges` different rounding errors in its initial weights,
which shows how far the accuracy moves for no real reason. `own.data` is the command's `Catalogue`.
"""

from pathlib import Path
from typing import TypedDict

from learnorder.own.difficulty.plan import grouping
from learnorder.own.ingest.plan import TRAINING_SIZES, Input
from learnorder.own.order_effect.about import About
from learnorder.planning.runs import Keys, PlannedRun, Rows, RunSpec
from learnorder.planning.shared import order, run_spec
from learnorder.planning.steps import Step
from learnorder.settings.fields import Order
from learnorder.studies.repeats import Repeat, plan_repeats, vary_order, vary_rounding


class OrderEffectPlan(TypedDict):
    """The planned values from which the rules of `order_effect` take their arguments."""

    listing: Path
    data: Step
    split: Step
    orders: dict[str, Step]  # By the name under which each is exported.
    better: str  # The kind of order that is compared with random ones.
    runs: list[PlannedRun]  # The runs in different orders.
    nudged: list[PlannedRun]  # The runs in one order, with weights nudged by a rounding error.
    about: About


def held_apart(own: Input, images: Step) -> Step:
    """Plan the input's own split, or else a drawn one. Copies and groups stay on one side."""
    return own.plan.step(
        "own.order_effect.split",
        "data/splits",
        "own",
        data=images,
        copies=grouping(own),
        test_share=own.settings.order_effect.test_share,
    )


def _folds(own: Input, kind: Order, train: Rows) -> list[Step]:
    """Plan the orders of one kind. Each is called a fold, and they are numbered from 1."""
    numbers = range(1, own.settings.order_effect.folds + 1)
    return [order(own.data, "own", kind.name, n, train, options=kind.options) for n in numbers]


def _reordered_runs(own: Input, base: RunSpec, kind: Order, folds: list[Step]) -> list[PlannedRun]:
    """Plan one seed's training in each order of a kind."""
    repeats = []
    for number, spec in enumerate(vary_order(base, folds), start=1):
        keys: Keys = {"order": kind.label, "fold": number, "seed": base.seed}
        repeats.append(Repeat(f"seed{base.seed}-{folds[number - 1].name}", keys, spec))
    return plan_repeats(own.data, "own", f"{kind.file_name}-seed{base.seed}", repeats)


def _nudged_runs(own: Input, base: RunSpec, fold: Step) -> list[PlannedRun]:
    """Plan one seed's training in one order: as it is, and with each nudge to its weights."""
    (ordered,) = vary_order(base, [fold])
    numbers = range(own.settings.order_effect.nudges + 1)
    repeats = [
        Repeat(f"seed{base.seed}-{fold.name}", {"nudge": number, "seed": base.seed}, spec)
        for number, spec in enumerate(vary_rounding(ordered, numbers))
    ]
    return plan_repeats(own.data, "own", f"nudged-seed{base.seed}", repeats)


def plan(own: Input) -> OrderEffectPlan:
    """Plan the split, the orders and all runs."""
    study = own.settings.order_effect
    images = own.images(study.image_size)
    split = held_apart(own, images)
    train = Rows(images, split, "train")
    tests = {"test": Rows(images, split, "test")}
    bases = [  # Each seed's training, as yet without an order.
        run_spec(own.data, study, seed=seed, train=train, tests=tests)
        for seed in range(study.seeds)
    ]

    orders = {}
    runs = []
    for kind in (Order(name="random"), study.better_order):
        folds = _folds(own, kind, train)
        for number, fold in enumerate(folds, start=1):
            orders[f"{kind.file_name}-{number}"] = fold
        for base in bases:
            runs += _reordered_runs(own, base, kind, folds)
    nudged = []
    for base in bases:
        nudged += _nudged_runs(own, base, orders["random-1"])

    about = About(
        network=study.network,
        recipe=study.recipe,
        image_size=own.size(study.image_size, TRAINING_SIZES),
        folds=study.folds,
        seeds=study.seeds,
        nudges=study.nudges,
        better_order=study.better_order.label,
        better_file=study.better_order.file_name,
        source=runs[0].spec.network_source,
    )
    return {
        "listing": own.file,
        "data": images,
        "split": split,
        "orders": orders,
        "better": study.better_order.label,
        "runs": runs,
        "nudged": nudged,
        "about": about,
    }
