"""Plan the steps that compute difficulty scores, for the studies and for a user's own images.

Nothing runs here. A `Step` is a planned call of a module's `main`, with the file that it will
write, and `**arguments` are passed on to that `main`. A step given as an argument arrives as its
file's path.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from learnorder.difficulty.subsets import models_per_round
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Rows
from learnorder.planning.shared import run_spec
from learnorder.planning.steps import Source, Step, needs
from learnorder.settings.fields import Training
from learnorder.settings.spec import Subset
from learnorder.training.plan import plan_run


def held_out_runs(
    catalogue: Catalogue,
    training: Training,
    rows: Rows,
    ratio: float,
    models: int,
    grouped: bool = False,
    copies: Step | None = None,
    tests: Mapping[str, Rows] | None = None,
    study: str = "subsets",
) -> list[Step]:
    """Plan classifiers on random subsets of `rows`. Each predicts the rows that it left out.

    Each of the `models` trains on the share `ratio`. Successive ones form *rounds*, in each of
    which they between them leave out every row.

    If the rows are `grouped`, a separate step draws each round's subsets, and keeps each group
    whole. It takes the groups from `copies`, if given. Only grouped runs also predict the `tests`.
    """
    runs = []
    for index in range(models):
        spec = run_spec(catalogue, training, seed=index, train=rows)
        if grouped:
            repeat, model = divmod(index, models_per_round(ratio))
            split = catalogue.plan.step(
                "difficulty.subsets",
                "data/splits",
                f"ratio{ratio:g}-round{repeat}",
                **rows,  # As a mapping, it has the fields that are set, such as `data`.
                ratio=ratio,
                repeat=repeat,
                copies=copies,
            )
            name = f"{split.name}-model{model}"
            train = Rows(rows.data, split, f"train{model}")
            held_out = Rows(rows.data, split, f"held_out{model}")
            spec = replace(spec, train=train, tests={"held_out": held_out, **(tests or {})})
        else:
            name = f"{rows.data.name}-ratio{ratio:g}-model{index}"
            spec = replace(spec, subset=Subset(ratio=ratio, index=index))
        runs.append(plan_run(catalogue, study, name, spec))
    return runs


def find_copies(catalogue: Catalogue, name: str, **arguments: Any) -> Step:
    """Plan the search for the neighbours, near copies and groups of `data`, given its `features`.

    A user's images come with `greys`, grey thumbnails, and their stage can also read the files.
    """
    greys = [each for each in needs(arguments.get("greys")) if isinstance(each, Step)]
    module = "own.difficulty.copies" if greys else "features.copies"
    # A new version of the code that makes the thumbnails must make the search anew too.
    uses = [stage for step in greys for stage in step.stages]
    return catalogue.plan.step(module, "data/copies", name, uses, **arguments)


def grouping(catalogue: Catalogue, name: str, **arguments: Any) -> Step | None:
    """Return `find_copies`, or None if near copies are to count as separate images."""
    wanted = catalogue.settings.group_near_copies
    return find_copies(catalogue, name, **arguments) if wanted else None


def support(
    catalogue: Catalogue,
    name: str,
    targets: Step | None = None,
    greys: Source | None = None,
    apart: bool | None = None,
    **arguments: Any,
) -> Step:
    """Plan the step that finds how strongly the other examples support each label of `data`.

    `targets` replaces the labels, and `greys` is for `find_copies`. With `apart`, the data also has
    held-out rows, which must not affect a training row's support.
    """
    copies = grouping(catalogue, name, greys=greys, **arguments)
    arguments |= {"targets": targets, "copies": copies}
    stage = "difficulty.split_support" if apart else "difficulty.support"
    return catalogue.plan.step(stage, "data/own_judgements", name, **arguments)
