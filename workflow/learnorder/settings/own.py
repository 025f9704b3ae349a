"""The settings of the analyses of a user's own images.

The targets `difficulty`, `order_effect` and `evaluate` each have a section. The default values are
in workflow/scales/defaults.yaml, and docs/settings.md explains every key.
"""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from learnorder.settings.fields import Folder, Order, Several, Text, Training, check_crop
from learnorder.settings.machine import Resources
from learnorder.settings.spec import Count, Share, Strict

Effort = Literal["quick", "standard", "full"]
TrainingSize = Literal["auto"] | Annotated[int, Field(ge=8, le=256)]


def folder_name(name: str) -> str:
    """Return `name`, or raise `ValueError` if it cannot be the name of one folder."""
    is_too_long = len(name.encode(errors="replace")) > 200
    has_slash_or_control_character = re.search(r"[\x00-\x1f\x7f/]", name)
    if name in (".", "..") or has_slash_or_control_character or is_too_long:
        raise ValueError(f"{name!r} cannot name a folder: give one short line, without a slash")
    return name


class OwnResources(Resources):
    """The resources of a job on a user's images, and how reading them is divided among jobs."""

    reading_threads: Count  # For a job that decodes images or computes their features.
    images_per_job: Count


class OwnTraining(Training):
    """Training on a user's images, which are shrunk beforehand and so are never cropped."""

    @model_validator(mode="after")
    def _is_on_small_images(self) -> Self:
        check_crop("your own images", photographs=False, augmentation=self.augmentation)
        return self


class Difficulty(OwnTraining):
    """The settings of the target `difficulty`."""

    model: Text  # The pretrained model that gives the features.
    image_size: Literal["auto"] | Annotated[int, Field(ge=16, le=1024)]  # What that model sees.
    training_size: TrainingSize  # What the networks that are trained here see.
    # `effort=full` trains on random subsets with these shares of the images, until each image has
    # been held out at least `repeats` times at each share.
    ratios: Several[Share]
    repeats: Annotated[int, Field(ge=2)]
    models_per_job: Count


class OrderEffect(OwnTraining):
    """The settings of the target `order_effect`."""

    image_size: TrainingSize
    folds: Annotated[int, Field(ge=2)]
    seeds: Annotated[int, Field(ge=2)]
    test_share: Share  # It is held out if the input has no `val` or `test` split.
    better_order: Order  # The kind of order that is compared with random ones.
    nudges: Annotated[int, Field(ge=0)] = 4  # Further runs of each seed, to measure rounding noise.

    @model_validator(mode="after")
    def _compares_two_kinds(self) -> Self:
        if self.better_order.name == "random":
            raise ValueError("better_order is compared with 'random', so it must be another")
        return self


class Evaluate(Strict):
    """The settings of the target `evaluate`."""

    classifier: Literal["probe", "network"]
    shares: tuple[Share, ...]  # The shares of the images to keep when it tries pruning.
    seeds: Annotated[int, Field(ge=2)]


class Columns(Strict):
    """The names of a table's columns, where they are not the usual ones."""

    path: Text | None = None
    label: Text | None = None
    split: Text | None = None
    group: Text | None = None


class OwnSettings(Strict):
    """The top-level keys that concern a user's images."""

    columns: Columns = Columns()
    # If class folders are nested, which one names the class.
    class_folder: Literal["outer", "inner", "both"] | None = None
    decisions: Folder | None = None  # A file of decisions to add to the record.
    images: Folder | None
    name: Annotated[Text, AfterValidator(folder_name)] | None  # Of the folder in results/own/.
    class_names: Folder | None = None  # A table with a readable name for each label.
    keep: Annotated[float, Field(gt=0, le=1)] | None = None  # The share that `curate` prunes to.
    export: Folder | None = None  # Where `curate` writes the cleaned images.
    model: Text | None = None  # For `predict`: a run's name, or a file of weights.
    evaluate: Evaluate
    effort: Effort
    group_near_copies: bool = True
    difficulty: Difficulty
    order_effect: OrderEffect
    own_resources: OwnResources

    @property
    def analyses_images(self) -> bool:
        """Whether there are images to analyse. With a `model`, they are only to be scored."""
        return bool(self.images) and not self.model

    @model_validator(mode="after")
    def _images_exist(self) -> Self:
        if self.images and not (self.images.is_dir() or self.images.is_file()):
            raise ValueError(f"images: there is no folder or file '{self.images}'")
        return self
