"""Plan `evaluate`: a classifier for each variant of the training set: raw, curated, pruned.

The steps, in order:

    task       the raw labels, with any change to whole classes applied, so that both sides compare
    variants   each variant's training rows, and the test rows. `keep-0.5` is the curated set pruned
               to half, and `random-0.5` a random half, drawn anew for each seed.
    probe      a logistic regression for each variant; or else `runs`, which train a network on each
"""

from typing import TypedDict

from learnorder.difficulty import plan as shared
from learnorder.own.curate.plan import CurationPlan
from learnorder.own.difficulty.plan import described_images
from learnorder.own.ingest.plan import Input
from learnorder.own.order_effect.plan import held_apart
from learnorder.planning.runs import Rows
from learnorder.planning.shared import run_spec
from learnorder.planning.steps import Step
from learnorder.training.plan import plan_run

FOLDER = "data/own_rows"


class EvaluatePlan(TypedDict):
    """The arguments of `table.main`. There is either a `probe`, or there are `runs`."""

    variants: Step
    probe: Step | None
    runs: dict[str, Step]
    about: dict[str, str]  # For the page: the probe's pretrained `model`, or else the `network`.


def _runs(
    first: Input, data: Step, task: Step, variants: Step, shares: list[float]
) -> dict[str, Step]:
    """Plan a training for each variant and seed, by `<variant>/<seed>`."""
    names = ["raw", "curated"]
    for share in shares:
        names += [f"keep-{share:g}", f"random-{share:g}"]
    training = first.settings.difficulty  # The network and its recipe are those of `difficulty`.
    tests = {"test": Rows(data, variants, "judged")}  # The key of the test rows in that file.
    runs = {}
    for seed in range(first.settings.evaluate.seeds):
        for name in names:
            draw = seed if name.startswith("random") else 0
            targets = task if name == "raw" else variants  # The file with its labels.
            train = Rows(data, variants, f"train/{name}/{draw}", targets)
            spec = run_spec(first.data, training, seed=seed, train=train, tests=tests)
            runs[f"{name}/{seed}"] = plan_run(first.data, "own", f"{name}-seed{seed}", spec)
        # One job a seed: `train` passes over the earlier seeds' runs, which have theirs.
        first.plan.train(f"own/evaluate-seed{seed}", list(runs.values()))
    return runs


def plan(first: Input, curation: CurationPlan) -> EvaluatePlan:
    """Plan for the first input. If that has no val or test split, one is drawn."""
    settings = first.settings.evaluate
    described = described_images(first)
    data = described["data"]
    features = described["features"]
    split = None if first.has_held_out_images() else held_apart(first, data)
    pruning_shares = {*settings.shares, first.history.keep} - {1}  # The user's `keep=` too.
    shares = sorted(pruning_shares, reverse=True)

    task = first.plan.step("own.evaluate.task", FOLDER, "own-task", curation=curation, split=split)
    variants = first.plan.step(
        "own.evaluate.variants",
        FOLDER,
        "own-variants",
        curation=curation,
        task=task,
        features=features,
        support=shared.support(first.data, "own", apart=first.has_both_parts(), **described),
        split=split,
        shares=shares,
        seeds=settings.seeds,
    )
    if settings.classifier == "probe":
        probe = first.plan.step(
            "own.evaluate.probe",
            FOLDER,
            "own-probe",
            task=task,
            features=features,
            variants=variants,
        )
        about = {"model": first.settings.difficulty.model}
        return {"variants": variants, "probe": probe, "runs": {}, "about": about}
    runs = _runs(first, data, task, variants, shares)
    about = {"network": first.settings.difficulty.network.name}
    return {"variants": variants, "probe": None, "runs": runs, "about": about}
