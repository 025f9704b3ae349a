"""The steps of `order_effect`. `plan` gives what its tables and its page read."""

from typing import Any

from learnorder.own.ingest.plan import TRAINING_SIZES, Input
from learnorder.planning.shared import CLASSES, order, run_fields
from learnorder.planning.steps import Step, encode


def plan(own: Input) -> dict[str, Any]:
    study = own.settings.order_effect
    images = own.images(study.image_size)
    split = own.plan.step(
        "own.order_effect.split", "data/splits", "own", data=images, test_share=study.test_share
    )
    rows = {"data": images, "split": split, "part": "train"}
    orders: dict[str, Step] = {}
    planned = []
    for kind in ("random", study.better_order):
        folds = {n: order(own.data, "own", kind, n, rows) for n in range(1, study.folds + 1)}
        orders |= {f"{kind}-{fold}": step for fold, step in folds.items()}
        for seed in range(study.seeds):
            runs = {
                fold: own.plan.run(
                    "own",
                    f"seed{seed}-{step.name}",
                    seed=seed,
                    order=step,
                    objective=CLASSES,
                    train=rows,
                    tests={"test": rows | {"part": "test"}},
                    **run_fields(own.data, study),
                )
                for fold, step in folds.items()
            }
            receipt, name = "own/order_effect/{order}/seed{seed}", f"{kind}-seed{seed}"
            own.plan.train(receipt, list(runs.values()), name, order=kind, seed=seed)
            planned += [
                {"keys": {"order": kind, "fold": fold, "seed": seed}, "run": run}
                for fold, run in runs.items()
            ]
    about = encode(study) | {"image_size": own.size(study.image_size, TRAINING_SIZES)}
    inputs = {"listing": own.file, "data": images, "split": split}
    return inputs | {"orders": orders, "runs": planned, "about": about}
