"""What more than one study plans: a run's specification, frozen features and orders.

Nothing is computed here. `catalogue.plan.step(module, folder, name, plug_ins, **arguments)` returns
a `Step`: the file that a job will store by calling `module.main(**arguments)`. An argument that is
None is left out of the call, and of the digest in the file's name.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from learnorder.core import plugins
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue, Which
from learnorder.planning.models import feature_model
from learnorder.planning.runs import Rows, RunSpec
from learnorder.planning.steps import Step
from learnorder.settings.fields import Changes, Training
from learnorder.settings.layers import merge
from learnorder.settings.spec import Objective
from learnorder.settings.studies import Backbone

CLASSES = Objective(name="classes")  # Ordinary classification.
THUMBNAILS = Backbone(model=None, size=8)  # Features that are just the pixels, shrunk to 8 x 8.
Section = TypeVar("Section", bound=Training)


def changed(section: Section, changes: Changes, place: str) -> Section:
    """Return a section of the settings with these changes.

    Raises:
        UserError: If the result is not valid. The message starts with `place`, which says where
            the changes came from.
    """
    try:
        return type(section).model_validate(merge(section.model_dump(), changes))
    except ValidationError as error:
        raise UserError(f"{place}: {first_fault(error)}") from None


def first_fault(error: ValidationError) -> str:
    """Return the dotted key of the first value that is not valid, and what is wrong with it."""
    fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"]))
    return f"{key}: {fault['msg']}."


def run_spec(
    catalogue: Catalogue,
    training: Training,
    *,
    seed: int,
    train: Rows,
    tests: Mapping[str, Rows] | None = None,
    objective: Objective = CLASSES,
) -> RunSpec:
    """Return a run with the network, recipe and augmentation of a section of the settings.

    Set its other fields with `dataclasses.replace`.
    """
    return RunSpec(
        seed=seed,
        network=training.network,
        objective=objective,
        recipe=training.recipe,
        augmentation=training.augmentation,
        train=train,
        tests=tests,
        **catalogue.settings.arithmetic,  # `precision` and `deterministic`.
    )


def features(
    catalogue: Catalogue, dataset: Which, backbone: Backbone, images: Step | None = None
) -> Step:
    """Plan the features of `images`, or else of the training part of the data set."""
    images = images or catalogue.images(dataset, "train")
    key = dataset if isinstance(dataset, str) else catalogue.dataset(dataset).key
    model = None
    precision = None
    if backbone.model:  # Without one, the features are the pixels.
        model = feature_model(catalogue, backbone.model)
        precision = catalogue.settings.arithmetic["precision"]
    are_packed_photographs = "shards" in images.arguments  # ImageNet's.
    return catalogue.plan.step(
        "features.frozen",
        "data/features",
        key,
        ["training.photos.feed"] if are_packed_photographs else [],
        data=images,
        model=model,
        size=backbone.size,
        precision=precision,
    )


def order(
    catalogue: Catalogue,
    dataset: Which,
    kind: str,
    fold: int,
    rows: Rows,
    scores: Step | None = None,
    options: Mapping[str, Any] | None = None,
) -> Step:
    """Plan one epoch's order of some rows.

    Args:
        dataset: The data set that the rows belong to.
        kind: A shipped order's name, or a user's `package.module:function`.
        fold: The order's random seed.
        scores, options: What the kind's function takes, if anything.
    """
    users = plugins.users_function(kind)
    name = users.name if users else kind
    # `rows` adds those of its fields that are set: `data`, and perhaps `split`, `part` and so on.
    arguments: dict[str, Any] = {"scores": scores, "options": options or None, **rows}
    pixels = None
    if plugins.declared("orders", kind, "USES_PIXELS"):
        pixels = features(catalogue, dataset, THUMBNAILS, arguments["data"])
    return catalogue.plan.step(
        "orders.arrange",
        "data/folds",
        f"{name}{fold}",
        [plugins.stage("orders", kind)],
        kind=kind,
        fold=fold,
        pixels=pixels,
        **arguments,
    )
