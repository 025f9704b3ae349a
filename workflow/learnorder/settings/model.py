"""Every key of the configuration, with its type and limits. config.yaml holds the values."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from learnorder.settings.fields import (
    Folder,
)
from learnorder.settings.machine import Machine, Resources, Slurm
from learnorder.settings.own import OwnSettings
from learnorder.settings.spec import Precision, Strict
from learnorder.settings.studies import (
    CScore,
    Curriculum,
    Estimator,
    Ordering,
    OrderStudy,
    Predictors,
    Variants,
)

Scale = Literal["demo", "cpu", "gpu", "paper"]


class Download(Strict):
    cifar_url: str
    scores_url: str
    retries: Annotated[int, Field(ge=0)]


class ImageNet(Strict):
    short_side: Annotated[int, Field(ge=32)] | None
    quality: Annotated[int, Field(ge=1, le=100)]
    shards: Annotated[int, Field(ge=1, le=256)]


class Settings(OwnSettings, Machine):
    scale: Scale
    data_dir: Folder | None
    imagenet_dir: Folder | None
    precision: Precision
    deterministic: bool
    keep_old_runs: bool
    runs_from: Folder
    resources: Resources
    slurm: Slurm
    download: Download
    imagenet: ImageNet
    cscore: CScore
    estimator: Estimator
    ordering: Ordering
    variants: Variants
    predictors: Predictors
    curriculum: Curriculum
    order_study: OrderStudy
    pathvars: dict[str, str] | None = None  # Snakemake's own key.

    @property
    def place(self) -> str:
        """Where under results/ the tables, figures and receipts of these settings go."""
        return self.scale

    @property
    def machine(self) -> Machine:
        return Machine(**{key: getattr(self, key) for key in Machine.model_fields})

    @property
    def arithmetic(self) -> dict[str, Any]:
        """The fields of a run that these settings change; none by default."""
        return {
            "precision": None if self.precision == "auto" else self.precision,
            "deterministic": None if self.deterministic else False,
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.predictors.methods.get(self.curriculum.predictor):
            raise ValueError("curriculum.predictor must be one of predictors.methods")
        for key in ("data_dir", "imagenet_dir"):
            if (folder := getattr(self, key)) and not folder.is_dir():
                raise ValueError(f"{key}: '{folder}' is not a folder")
        return self
