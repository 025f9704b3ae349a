"""Every key of the configuration, with its type and limits. config.yaml holds the values."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from learnorder import plugins
from learnorder.training.spec import (
    Augmentation,
    Count,
    Machine,
    Network,
    Precision,
    Recipe,
    Share,
    Strict,
)

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if not values or any(values.count(value) > 1 for value in values):
        raise ValueError("give one or more values, each of them once")
    return values


def _dataset(name: str) -> str:
    valid = [*plugins.names("datasets"), "imagenet"]
    if name not in valid:
        raise ValueError(f"'{name}' is not a data set. {plugins.suggestion(name, valid)}")
    return name


def _method(name: str) -> str:
    if not re.fullmatch(r"bpr|regression|bins-([2-9]|[1-9]\d{1,2})", name):
        raise ValueError(f"'{name}' is not a method. Use bpr, regression, or bins-2 to bins-999.")
    return name


def _text(value: Any) -> Any:
    """Snakemake turns `data_dir=2024` into a number."""
    return str(value) if isinstance(value, int | float) else value


def _folder_name(name: str) -> str:
    if name in (".", "..") or not name.isprintable() or "/" in name or len(name.encode()) > 200:
        raise ValueError(f"{name!r} cannot name a folder: give one short line, without a slash")
    return name


Several = Annotated[
    list[T],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(_distinct),
]
Text = Annotated[str, BeforeValidator(_text)]
Folder = Annotated[Path, BeforeValidator(_text), AfterValidator(Path.expanduser)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w-]*$")]
Dataset = Annotated[str, AfterValidator(_dataset)]
Order = Annotated[str, AfterValidator(partial(plugins.known, "orders"))]
Rate = Annotated[float, Field(gt=0)]
BatchSize = Annotated[int, Field(ge=2)]
Scale = Literal["demo", "cpu", "gpu", "paper"]
Effort = Literal["quick", "standard", "full"]
TrainingSize = Literal["auto"] | Annotated[int, Field(ge=8, le=256)]


def _check_crop(dataset: str, augmentation: Augmentation) -> None:
    if (dataset == "imagenet") != bool(augmentation.crop):
        raise ValueError(
            f"augmentation.crop must be {'a size' if dataset == 'imagenet' else 'null'} "
            f"for {dataset}: it applies to photographs only"
        )


class Resources(Strict):
    threads: Count
    mem_mb: Count
    minutes: Count


class Slurm(Strict):
    account: Text | None
    partition: Text | None
    gpu_type: Text | None


class Download(Strict):
    cifar_url: str
    scores_url: str
    retries: Annotated[int, Field(ge=0)]


class ImageNet(Strict):
    short_side: Annotated[int, Field(ge=32)] | None
    quality: Annotated[int, Field(ge=1, le=100)]
    shards: Annotated[int, Field(ge=1, le=256)]


class Training(Strict):
    network: Network
    recipe: Recipe
    augmentation: Augmentation

    @model_validator(mode="after")
    def _warms_up_in_time(self) -> Self:
        if self.recipe.warmup_epochs > self.recipe.epochs:
            raise ValueError("recipe.warmup_epochs is more than recipe.epochs")
        return self


class Split(Strict):
    test_share: Share
    seed: Annotated[int, Field(ge=0, lt=2**32)]


class CScore(Training):
    source: Dataset
    unseen: Dataset
    scores: Literal["published", "estimated"]
    methods: Several[Annotated[str, AfterValidator(_method)]]
    seeds: Count
    split: Split
    evaluate_on: Literal["test", "validation"]
    eval_every: Count
    curve_rows: Annotated[int, Field(ge=2)]
    sigmoid: bool
    class_weights: bool
    log_bpr: bool
    pretrained: bool
    pretrained_model: Text

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _check_crop(self.source, self.augmentation)
        if self.unseen in (self.source, "imagenet"):
            raise ValueError("unseen must be a data set of small images, other than the source")
        if self.pretrained and self.network.name != "resnet18":
            raise ValueError("pretrained needs network={name: resnet18}")
        return self


class Estimator(Training):
    ratios: Several[Share]
    repeats: Annotated[int, Field(ge=2)]
    models_per_job: Count


class GridModel(Network):
    batch_sizes: Several[BatchSize]

    @property
    def network(self) -> Network:
        return Network(name=self.name, width=self.width)


class Ordering(Strict):
    dataset: Dataset
    rows: Annotated[int, Field(ge=10)] | None
    models: Several[GridModel]
    lrs: Several[Rate]
    folds: Annotated[int, Field(ge=2)]
    seeds: Count
    folds_per_job: Count | None
    epochs: Count
    momentum: Annotated[float, Field(ge=0, lt=1)]
    weight_decay: Annotated[float, Field(ge=0)]
    augmentation: Augmentation

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _check_crop(self.dataset, self.augmentation)
        if len({model.name for model in self.models}) < len(self.models):
            raise ValueError("each network may appear in models only once")
        return self


class Variants(Strict):
    seeds: Count


class Backbone(Strict):
    model: Text | None
    size: Count


class HeldOut(Training):
    models: Annotated[int, Field(ge=2)]


class Predictor(Strict):
    kind: Annotated[str, AfterValidator(partial(plugins.known, "predictors"))]
    space: Name | None = None
    k: Annotated[int, Field(ge=1, le=200)] | None = None
    of: tuple[Name, ...] = ()


class Predictors(Strict):
    backbones: dict[Name, Backbone]
    held_out: HeldOut
    resamples: Annotated[int, Field(ge=20)]
    methods: dict[Name, Predictor | None]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        earlier: list[str] = []
        for name, method in self.methods.items():
            if method is None:
                continue
            for key in plugins.load("predictors", method.kind).OPTIONS:
                if not getattr(method, key):
                    raise ValueError(f"methods.{name} needs a value for '{key}'")
            if method.space and method.space not in self.backbones:
                hint = plugins.suggestion(method.space, self.backbones)
                raise ValueError(f"methods.{name}: '{method.space}' is not a backbone. {hint}")
            if unknown := [part for part in method.of if part not in earlier]:
                raise ValueError(
                    f"methods.{name} combines '{unknown[0]}', which is removed or not above it"
                )
            earlier.append(name)
        return self


class Curriculum(Training):
    predictor: Name
    noise: Several[Annotated[float, Field(ge=0, lt=1)]]
    seeds: Count
    steps: Count
    first_share: Annotated[float, Field(gt=0, le=1)]
    growth_share: Annotated[float, Field(gt=0, le=1)]


class OrderStudy(Strict):
    network: Network
    lr: Rate
    batch_size: BatchSize
    candidates: Several[Order]
    choice_seeds: Count
    statistics_rows: Annotated[int, Field(ge=2)]


class OwnResources(Resources):
    reading_threads: Count


class OwnTraining(Training):
    @model_validator(mode="after")
    def _is_on_small_images(self) -> Self:
        _check_crop("your own images", self.augmentation)
        return self


class Difficulty(OwnTraining):
    model: Text
    image_size: Literal["auto"] | Annotated[int, Field(ge=16, le=1024)]
    training_size: TrainingSize
    rounds: Count
    ratios: Several[Share]
    repeats: Annotated[int, Field(ge=2)]
    models_per_job: Count


class OrderEffect(OwnTraining):
    image_size: TrainingSize
    folds: Annotated[int, Field(ge=2)]
    seeds: Annotated[int, Field(ge=2)]
    test_share: Share
    better_order: Order

    @model_validator(mode="after")
    def _compares_two_kinds(self) -> Self:
        if self.better_order == "random":
            raise ValueError("better_order is compared with 'random', so it must be another")
        return self


class Settings(Machine):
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
    images: Folder | None
    name: Annotated[Text, AfterValidator(_folder_name)] | None
    effort: Effort
    difficulty: Difficulty
    order_effect: OrderEffect
    own_resources: OwnResources
    pathvars: dict[str, str] | None = None  # Snakemake's own key.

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
        if self.images and not (self.images.is_dir() or self.images.is_file()):
            raise ValueError(f"images: there is no folder or file '{self.images}'")
        return self
