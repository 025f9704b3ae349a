"""Steps that more than one experiment plans."""

from collections.abc import Mapping
from typing import Any

from learnorder import plugins
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import Step
from learnorder.settings.model import Backbone, Training
from learnorder.training.spec import Objective

CLASSES = Objective(name="classes")
THUMBNAILS = Backbone(model=None, size=8)


def run_fields(data: Catalogue, training: Training) -> dict[str, Any]:
    """The fields of a run that a section of the settings fixes."""
    return {
        "network": training.network,
        "recipe": training.recipe,
        "augmentation": training.augmentation,
        **data.settings.arithmetic,
    }


def features(data: Catalogue, dataset: str, backbone: Backbone, images: Step | None = None) -> Step:
    return data.plan.step(
        "data.features",
        "data/features",
        dataset,
        ["training.photo_feed"] if dataset == "imagenet" else [],
        data=images or data.images(dataset, "train"),
        model=data.pretrained(backbone.model) if backbone.model else None,
        size=backbone.size,
    )


def order(data: Catalogue, dataset: str, kind: str, fold: int, rows: Mapping[str, Any]) -> Step:
    """An order of `rows`, which are given as for a run: the data, and perhaps a split's part."""
    uses_pixels = getattr(plugins.load("orders", kind), "USES_PIXELS", False)
    return data.plan.step(
        "data.order",
        "data/folds",
        f"{kind}{fold}",
        [f"orders.{kind}"],
        kind=kind,
        fold=fold,
        pixels=features(data, dataset, THUMBNAILS, rows["data"]) if uses_pixels else None,
        **rows,
    )


def subset_run(
    data: Catalogue, training: Training, rows: Mapping[str, Any], ratio: float, index: int
) -> Step:
    """A classifier trained on a random subset of `rows`, which predicts the others."""
    return data.plan.run(
        "subsets",
        f"{rows['data'].name}-ratio{ratio:g}-model{index}",
        seed=index,
        objective=CLASSES,
        train=rows,
        subset={"ratio": ratio, "index": index},
        **run_fields(data, training),
    )
