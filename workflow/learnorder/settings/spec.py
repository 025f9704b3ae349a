"""The specification of a run: all that determines the result of training one network.

A training job receives a `Run`. `Network`, `Recipe` and `Augmentation` are also what a user writes
in the settings. A `Choice` has a plug-in's `name` and `options`.

A run's *identity* is a digest of these fields, and names its stored file. A field that has its
default is left out of it, so never change a default: old runs would pass for runs with the new one.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from learnorder.settings.choice import Choice
from learnorder.settings.choice import Strict as Strict

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, lt=1)]
Precision = Literal["auto", "float32", "bfloat16", "float16"]


class Network(Choice):
    """A network of training/networks/, or a user's function that builds one."""

    FOLDER = "networks"

    width: Count | None = None


class Objective(Choice):
    """What the network learns: a loss of training/objectives/, or a user's."""

    FOLDER = "objectives"

    bins: int | None = None  # Learn which of this many bins the C-score lies in.
    sigmoid: bool = False  # Pass the predicted score through a sigmoid.
    logarithmic: bool = False  # Log-BPR: a pair's loss is a log-sigmoid, and not a sigmoid.
    naive: bool = False  # Compute log-BPR as log(sigmoid(x)), which can underflow.
    turned: bool = False  # Log-BPR with the sign of the authors' code, which has no lower bound.
    class_weights: bool = False  # Weight rare bins more.
    mirrored: bool = False  # Score an image together with its mirror image.


class Recipe(Strict):
    """The optimizer, its learning rate schedule, the batch size and the length of a run."""

    optimizer: Literal["sgd", "adam", "adamw", "muon"]
    lr: Annotated[float, Field(gt=0)]
    batch_size: Annotated[int, Field(ge=2)]
    epochs: Count
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0
    weight_decay: Annotated[float, Field(ge=0)] = 0
    schedule: Literal["constant", "steps", "linear", "cosine"] = "constant"
    warmup_epochs: Annotated[float, Field(ge=0)] = 0
    # Under the schedule "steps", the rate is multiplied by `decay` at each of these epochs.
    milestones: tuple[Count, ...] = ()
    decay: Annotated[float, Field(gt=0)] = 1
    # Muon trains the convolutions' filters, without weight decay. AdamW trains the rest, at this
    # multiple of `lr`.
    adam_share: Annotated[float, Field(gt=0)] = 1
    # With few examples, the batch size shrinks (not below 32) to give this many batches an epoch.
    least_batches: Count = 1
    smoothing: Annotated[float, Field(ge=0, lt=1)] = 0  # Label smoothing, for classes and bins.


class Augmentation(Strict):
    """Random changes to the training images.

    `crop` is the side of a photograph's crop. `flip` applies to all images, and the other keys to
    small images only.
    """

    pad: Annotated[int, Field(ge=0)] = 0
    flip: bool = False
    rotate: Annotated[float, Field(ge=0, le=180)] = 0
    crop: Annotated[int, Field(ge=32)] | None = None
    alternate: bool = False  # Flip each image at every second visit, instead of at random.
    fill: Literal["black", "edge"] = "black"  # What fills the gap after a shift or a rotation.
    # For this first share of the epochs, train on random crops of 3/4 of the image's side.
    windowed: Annotated[float, Field(ge=0, le=1)] = 0


class Examples(Strict):
    """Rows of a prepared data set: all, or one part of a split. `targets` replaces the labels."""

    data: Path
    split: Path | None = None
    part: str | None = None
    targets: Path | None = None
    with_labels: bool = False  # Each row's target is a pair: its label, and its entry of `targets`.


class Subset(Strict):
    """Train on the `index`-th random subset of the rows, and predict the others."""

    ratio: Share
    index: int


class Curves(Strict):
    """Record learning curves: every `every` epochs, on at most `rows` examples."""

    every: Count
    rows: Count


class Listening(Strict):
    """An order that adapts to the training as it runs, with the input files that it needs."""

    kind: str
    options: dict[str, Any] = Field(default_factory=dict)
    scores: Path | None = None
    pixels: Path | None = None


class Run(Strict):
    """One training. Each path is a stored file that an earlier step made."""

    seed: int
    network: Network
    objective: Objective
    recipe: Recipe
    augmentation: Augmentation
    train: Examples
    tests: dict[str, Examples] = Field(default_factory=dict)  # Their predictions are stored.
    # The test sets' names in the live log, where they differ from the keys. They are not stored.
    test_names: dict[str, str] = Field(default_factory=dict, exclude=True)
    order: Path | None = None  # One order of the rows, which every epoch repeats.
    orders: tuple[Path, ...] = ()  # One for each epoch.
    grab: bool = False  # Use GraB: each epoch's gradients decide the next epoch's order.
    listening: Listening | None = None
    tuned_lr: Path | None = None  # A file with a tuned learning rate, which replaces `recipe.lr`.
    subset: Subset | None = None
    curves: Curves | None = None
    pretrained: str | None = None
    # Move each initial weight by one unit in the last place. The number selects the random draw.
    nudge: Count | None = None
    # These two replace `seed` for the initial weights alone, and for the augmentation alone.
    # They count from 1.
    weights_seed: Count | None = None
    augmentation_seed: Count | None = None
    drop_last: bool = False  # Leave out each epoch's short last batch.
    dynamics: bool = False  # Record each example's training dynamics, with a `Recorder`.
    network_source: str | None = None  # A digest of the code of a user's own network.
    precision: Precision = "auto"
    deterministic: bool = True
