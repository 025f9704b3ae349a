"""Try each arm at each rate on the validation rows, then test it at its best with fresh seeds."""

from collections.abc import Callable, Mapping
from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import CLASSES, run_fields
from learnorder.planning.steps import Step
from learnorder.settings.spec import Recipe

Arms = Callable[[int], Mapping[str, Mapping[str, Any]]]  # From a seed, each arm's own fields.


def tuned_runs(
    data: Catalogue,
    name: str,
    keys: Mapping[str, Any],
    train: Mapping[str, Any],
    recipe: Recipe,
    arms: Arms,
) -> list[dict[str, Any]]:
    """`name` is the study and its section of the settings. `train` must be part of a sample."""
    study = getattr(data.settings, name)
    planned: list[dict[str, Any]] = []
    setting = "-".join(f"{key}{value:g}" for key, value in keys.items())

    def in_turn(stage: str, seed: int, lr: float, chosen: Mapping[str, Step]) -> dict[str, Step]:
        """The arms of a seed are compared with each other, so one machine trains them."""
        part = "test" if chosen else "validation"
        fields = run_fields(data, study) | {
            "seed": seed,
            "objective": CLASSES,
            "recipe": recipe.model_copy(update={"lr": lr}),
            "train": train,
            "tests": {"test": {"data": train["data"], "split": train["split"], "part": part}},
        }
        label = f"{setting}-{stage}-seed{seed}"
        runs = {
            arm: data.plan.run(name, f"{arm}-{label}", tuned_lr=chosen.get(arm), **fields, **own)
            for arm, own in arms(seed).items()
        }
        job = {"study": name, "setting": setting, "stage": stage, "seed": seed}
        receipt = "{scale}/{study}/{setting}/{stage}/seed{seed}"
        data.plan.train(receipt, list(runs.values()), label, None, scale=data.settings.place, **job)
        planned.extend(
            {"keys": {**keys, "arm": arm, "stage": stage, "seed": seed}, "run": run}
            for arm, run in runs.items()
        )
        return runs

    seeds = range(study.seeds, study.seeds + study.choice_seeds)
    trials = [[in_turn(f"lr{lr:g}", seed, lr, {}) for seed in seeds] for lr in study.lrs]
    chosen = {
        arm: data.plan.step(
            "studies.tuned.choose",
            "data/rates",
            f"{arm}-{setting}",
            lrs=study.lrs,
            trials=[[runs[arm] for runs in tried] for tried in trials],
        )
        for arm in trials[0][0]
    }
    for seed in range(study.seeds):
        in_turn("test", seed, study.lrs[0], chosen)  # The chosen rate replaces this one.
    return planned
