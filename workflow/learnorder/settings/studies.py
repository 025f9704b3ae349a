"""The settings of each study. docs/settings.md explains every key.

Most classes are the section of that name in the configuration, as `CScore` is `cscore:`. The values
are in workflow/scales/. One that derives from `Training` also has a `network`, a `recipe` and an
`augmentation`. `Several[T]` is a list of distinct values, and `Changes` overrides some keys of
another section.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from learnorder.core import plugins
from learnorder.settings.fields import (
    BatchSize,
    Changes,
    DatasetChoice,
    Name,
    Order,
    Rate,
    Several,
    Text,
    Training,
    check_crop,
)
from learnorder.settings.plugged import Method, Methods, OrderKind, Plugged, Predictor
from learnorder.settings.spec import Augmentation, Count, Network, Share, Strict

Rows = Annotated[int, Field(ge=10)]
LabelNoise = Annotated[float, Field(ge=0, lt=1)]
TAKE_PRETRAINED = ("resnet18", "stock_resnet18")  # The networks that take pretrained weights.


class Split(Strict):
    """How the scored images of `cscore.source` are divided into a training and a test part."""

    test_share: Share
    seed: Annotated[int, Field(ge=0, lt=2**32)]


class CScore(Training):
    """The first paper: train networks to predict C-scores, and test them on an unseen data set."""

    source: DatasetChoice
    unseen: DatasetChoice | None
    scores: Literal["published", "estimated"]
    methods: Several[Method]
    seeds: Count
    rows: Rows | None = None
    split: Split
    evaluate_on: Literal["test", "validation"]
    # A learning curve gets a point every `eval_every` epochs, measured on `curve_rows` images.
    eval_every: Count
    curve_rows: Annotated[int, Field(ge=2)]
    # Each of these switches turns on a variant for which the paper gives no numbers.
    sigmoid: bool
    class_weights: bool
    log_bpr: bool
    naive_log_bpr: bool = False
    turned_log_bpr: bool = False
    pretrained: bool
    pretrained_model: Text

    @property
    def target(self) -> DatasetChoice:
        """The data set on which predicted scores are used: `unseen`, or else `source`."""
        return self.unseen or self.source

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_crop(self.source.name, self.source.has_photographs, self.augmentation)
        unseen = self.unseen
        if unseen and (unseen.label == self.source.label or unseen.has_photographs):
            raise ValueError("unseen must be a data set of small images, other than the source")
        if self.pretrained and self.network.name not in TAKE_PRETRAINED:
            raise ValueError("pretrained needs network={name: resnet18}")
        return self


class Estimator(Training):
    """How C-scores are estimated: by training on `repeats` random subsets of each ratio."""

    ratios: Several[Share]
    repeats: Annotated[int, Field(ge=2)]
    models_per_job: Count


class GridModel(Network):
    """A network of the ordering study, with the batch sizes that it is trained at."""

    batch_sizes: Several[BatchSize]

    @property
    def network(self) -> Network:
        return Network(name=self.name, width=self.width, options=self.options)


class Ordering(Strict):
    """The second paper: train the same network on several orders of the data, called folds."""

    dataset: DatasetChoice
    rows: Rows | None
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
        check_crop(self.dataset.name, self.dataset.has_photographs, self.augmentation)
        if len({model.label for model in self.models}) < len(self.models):
            raise ValueError("each network may appear in models only once")
        return self


class MoreFolds(Strict):
    """The ordering study again, with more folds and seeds."""

    folds: Annotated[int, Field(ge=4)] | None
    seeds: Annotated[int, Field(ge=2)] | None


class Variants(Strict):
    """The cscore study again, under changes to its training."""

    seeds: Count
    pretraining: Changes | None  # To `cscore`, for the pretrained variant and its baseline.
    divergence: Changes | None  # Likewise, for the variants that test whether a loss diverges.


class Sample(Strict):
    """A number of training images, and the lengths of the runs on them."""

    rows: Rows
    epochs: Several[Count]


class Overfitting(Strict):
    """The cscore study again, on fewer images and for longer."""

    seeds: Count
    samples: Several[Sample]
    augmentation: Changes


class Backbone(Strict):
    """A pretrained model that gives frozen features. With no model, the pixels are the features."""

    model: Text | None
    size: Count


class HeldOut(Training):
    """A few networks that each train on a `ratio` of the images, and score the remaining images."""

    models: Annotated[int, Field(ge=2)]
    ratio: Share = 0.5


class Predictors(Methods[Predictor]):
    """Other ways to predict C-scores, which are compared with the paper's."""

    backbones: dict[Name, Backbone]
    held_out: HeldOut
    resamples: Annotated[int, Field(ge=20)]  # For the bootstrap intervals.

    def find(self, name: str) -> Predictor | None:
        """Return a listed predictor, the true scores, or a method of Table 1, by its name."""
        if name in self.methods:
            return self.methods[name]
        if name == "published":
            return Predictor(kind="published")
        if Method.is_name(name):
            return Predictor(kind="trained", loss=Method(name=name))
        return None

    def all_uses(self, name: str) -> set[str]:
        """Return the inputs that a predictor needs, including those of the predictors it blends."""
        predictor = self.named(name)
        return predictor.uses.union(*(self.all_uses(part) for part in predictor.of))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        # A blend combines the predictors in its `of`. They must come before it, so none can loop.
        earlier: list[str] = []
        for name, method in self.methods.items():
            if method is None:
                continue
            if Method.is_name(name) and method.loss != Method(name=name):
                raise ValueError(f"methods.{name} needs another name: Table 1 has that method")
            for space in (method.space, method.clusters):
                if space and space not in self.backbones:
                    hint = plugins.suggestion(space, self.backbones)
                    raise ValueError(f"methods.{name}: '{space}' is not a backbone. {hint}")
            parts = [self.methods[part] for part in method.of if part in self.methods]
            if None in parts:
                # Removing a method also removes each blend that uses it. So a config file that
                # removes a method stays valid when a later release adds such a blend.
                self.methods[name] = None
                continue
            for part in method.of:
                is_built_in = part not in self.methods and self.find(part)
                if part not in earlier and not is_built_in:
                    raise ValueError(f"methods.{name} combines '{part}', which is not above it")
            earlier.append(name)
        return self


class Noise(Strict):
    """How much the accuracy varies with the order, beside other sources of variation."""

    seeds: Count
    orders: tuple[Order, ...] = ()
    batch_sizes: Several[BatchSize] | None = None


class OfLengths(Training):
    """Training on one data set, once for each number of `epochs`."""

    dataset: DatasetChoice
    epochs: Several[Count]

    @model_validator(mode="after")
    def _crops_photographs(self) -> Self:
        check_crop(self.dataset.name, self.dataset.has_photographs, self.augmentation)
        return self


class Persistence(OfLengths):
    """Whether the effect of the order lasts as the training grows longer."""

    schedules: Several[Literal["constant", "linear", "cosine"]]
    seeds: Annotated[int, Field(ge=1, le=1000)]
    repeats: Annotated[int, Field(ge=2)]  # How many orders, and roundings, each seed is tried in.


class Comparison(Training):
    """The keys shared by every study that compares ways of training, called arms.

    With `lrs`, each arm uses the learning rate with the best validation result, instead of the
    recipe's.
    """

    rows: Rows | None
    seeds: Count
    lrs: Several[Rate] | None
    choice_seeds: Count  # How many seeds each of `lrs` is tried with.


class EasyFirst(Comparison):
    """A comparison of curricula, which draw from a pool that grows from the easiest rows to all."""

    steps: Several[Count]
    # The pool starts with `first_share` of the rows, and has all after `growth_share` of the steps.
    first_share: Annotated[float, Field(gt=0, le=1)]
    growth_share: Annotated[float, Field(gt=0, le=1)]


class Curriculum(EasyFirst):
    """Whether it helps to train on the easy examples first."""

    predictor: Text
    noise: Several[LabelNoise]
    dropped: Share  # The share of the lowest scores that a control arm drops.


class Transfer(EasyFirst):
    """Whether scores that were predicted without a task's labels make a useful curriculum."""

    predictors: Several[Text]


class AdaptiveCase(Strict):
    """A training on `rows` examples, of which the share `noise` has a wrong label."""

    rows: Rows
    noise: LabelNoise = 0
    epochs: Count


class Adaptive(Comparison):
    """Whether an order that adapts to the training beats shuffling, for each case and data set."""

    rows: None = None  # Each of `cases` sets its own number of rows.
    datasets: Several[DatasetChoice]
    cases: Several[AdaptiveCase]
    lengths: tuple[Rate, ...]  # Shuffling is also trained for these multiples of the epochs.

    @model_validator(mode="after")
    def _crops_photographs(self) -> Self:
        for dataset in self.datasets:
            check_crop(dataset.name, dataset.has_photographs, self.augmentation)
        return self


class Pruning(Comparison):
    """Which examples can be left out of the training."""

    scores: Several[Text]  # The predictors that rank the images.
    herding: Name | None  # The backbone whose features the rule `herding` uses.
    removed: Several[Share]
    within_classes: bool
    steps: Several[Count]


class ByEpochs(Comparison, OfLengths):
    """A comparison whose runs' lengths are given in epochs, and not in steps."""


class Orders(Methods[OrderKind], ByEpochs):
    """Whether any order trains better than random reshuffling."""

    predictor: Text  # It gives the scores to an order that asks for them.

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        for name in ("shuffled", "grab"):
            if name in self.names:
                raise ValueError(f"methods.{name} needs another name: the study has such an arm")
        return self


class UsersComparison(ByEpochs, Plugged):
    """A comparison whose arms come from a user's function."""

    arms: str  # The function, as package.module:function.

    @model_validator(mode="after")
    def _fits(self) -> Self:
        offered = ["data", "train", "epochs", "seed"]
        self.check("comparisons", self.arms, leading=0, offered=offered)
        return self
