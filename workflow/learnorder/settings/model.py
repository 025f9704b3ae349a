"""Every key of the configuration, with its type and limits. workflow/scales/ holds the values.

`Settings` has a section for each study, from `cscore` to `comparisons`. It inherits further
top-level keys: those about a user's own images from `OwnSettings`, and those about the device from
`Machine`. Each section checks itself, so the checks here are mostly of names that one section takes
from another.
"""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from learnorder.core.plugins import suggestion
from learnorder.settings.fields import Folder, Name, Text
from learnorder.settings.machine import Machine, Resources, Slurm
from learnorder.settings.own import OwnSettings
from learnorder.settings.spec import Precision, Recipe, Strict
from learnorder.settings.studies import (
    Adaptive,
    CScore,
    Curriculum,
    Estimator,
    MoreFolds,
    Noise,
    Ordering,
    Orders,
    Overfitting,
    Persistence,
    Predictors,
    Pruning,
    Transfer,
    UsersComparison,
    Variants,
)

Scale = Literal["demo", "cpu", "gpu", "paper"]

# The folders under results/runs/, which `keep_weights` may name. The runs of `variants` lie in
# cscore, and those of `more_folds` in ordering.
RUN_FOLDERS = (
    "cscore",
    "ordering",
    "overfitting",
    "noise",
    "persistence",
    "orders",
    "curriculum",
    "pruning",
    "transfer",
    "adaptive",
    "subsets",
    "own",
)


def _tag(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", name):
        raise ValueError(f"{name!r} cannot name a folder: use up to 64 letters, digits, _, . and -")
    return name


Tag = Annotated[Text, AfterValidator(_tag)]


class Download(Strict):
    """Where CIFAR and the published C-scores are downloaded from."""

    cifar_url: str
    scores_url: str
    retries: Annotated[int, Field(ge=0)]


class ImageNet(Strict):
    """How ImageNet's photographs are shrunk and packed for training."""

    short_side: Annotated[int, Field(ge=32)] | None
    quality: Annotated[int, Field(ge=1, le=100)]
    shards: Annotated[int, Field(ge=1, le=256)]
    revision: Annotated[int, Field(ge=1)] = 1  # A user raises it to have them packed again.


class Settings(OwnSettings, Machine):
    """The whole configuration. docs/settings.md explains each key."""

    scale: Scale
    tag: Tag | None = None
    data_dir: Folder | None
    imagenet_dir: Folder | None
    precision: Precision
    deterministic: bool
    keep_old_runs: bool
    runs_from: Folder
    figure_style: Folder | None = None  # A matplotlib style file.
    resources: Resources
    photo_resources: Resources
    slurm: Slurm
    download: Download
    imagenet: ImageNet
    recipes: dict[Name, Recipe]
    cscore: CScore
    estimator: Estimator
    ordering: Ordering
    more_folds: MoreFolds
    variants: Variants
    overfitting: Overfitting
    persistence: Persistence
    predictors: Predictors
    curriculum: Curriculum
    noise: Noise
    orders: Orders
    pruning: Pruning
    transfer: Transfer
    adaptive: Adaptive
    comparisons: dict[Name, UsersComparison]
    pathvars: dict[str, str] | None = None  # Snakemake's own key.

    @property
    def place(self) -> str:
        """The folder under results/ for the tables and figures of these settings."""
        return f"{self.scale}/tags/{self.tag}" if self.tag else self.scale

    @property
    def machine(self) -> Machine:
        """These settings' `Machine` keys, as an object of their own."""
        return Machine(**{key: getattr(self, key) for key in Machine.model_fields})

    @property
    def arithmetic(self) -> dict[str, Any]:
        """A run's `precision` and `deterministic`. Each is None where it has its default.

        None is left out of the digest that names a stored run, so only a changed value counts.
        """
        return {
            "precision": None if self.precision == "auto" else self.precision,
            "deterministic": None if self.deterministic else False,
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._check_predictor("curriculum.predictor", self.curriculum.predictor)
        self._check_predictor("orders.predictor", self.orders.predictor)
        for name in self.pruning.scores:
            self._check_predictor("pruning.scores", name)
        for name in self.transfer.predictors:
            # A name under `methods` is valid even if it is set to null. `transfer` then skips it.
            if name not in self.predictors.methods:
                self._check_predictor("transfer.predictors", name)
        self._check_herding()
        self._check_kept_weights()
        if self.tag and self.analyses_images:
            raise ValueError("tag is for the studies. Keep a variation on your images with name=")
        _check_folder("data_dir", self.data_dir)
        _check_folder("imagenet_dir", self.imagenet_dir)
        return self

    def _check_predictor(self, key: str, name: str) -> None:
        if not self.predictors.find(name):
            methods = [method.name for method in self.cscore.methods]
            hint = suggestion(name, [*self.predictors.names, *methods, "published"])
            raise ValueError(
                f"{key} must be a method of Table 1, published, or one of predictors.methods with "
                f"all its parts. '{name}' is not. {hint}"
            )

    def _check_herding(self) -> None:
        """Check the name of the feature space in which the pruning rule `herding` picks images."""
        backbone = self.pruning.herding
        if backbone and backbone not in self.predictors.backbones:
            hint = suggestion(backbone, self.predictors.backbones)
            raise ValueError(f"pruning.herding: '{backbone}' is not a backbone. {hint}")

    def _check_kept_weights(self) -> None:
        if isinstance(self.keep_weights, bool):
            return
        studies = [*RUN_FOLDERS, *self.comparisons]
        for name in self.keep_weights:
            if name not in studies:
                hint = suggestion(name, studies)
                raise ValueError(f"keep_weights: results/runs/ has no study '{name}'. {hint}")


def _check_folder(key: str, folder: Path | None) -> None:
    if folder and not folder.is_dir():
        raise ValueError(f"{key}: '{folder}' is not a folder")
