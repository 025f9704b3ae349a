"""A training run as it is planned: what determines it, and what it is called in tables.

A study's `plan.py` fills in a `RunSpec`, and `training.plan.plan_run` turns it into a `Step`: a
stored file that may not exist yet. The run's inputs, such as its images, are steps too.

The training job receives the records of `settings.spec`, which mirror these but hold a path
wherever these hold a `Step`. `steps.encode` turns one into the other. A field that is None is left
out, and so is no part of the run's identity, the digest in its file's name.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from learnorder.planning.steps import Source, Step
from learnorder.settings.spec import (
    Augmentation,
    Curves,
    Network,
    Objective,
    Precision,
    Recipe,
    Subset,
)

# The cells that identify a run's rows in a table, such as {"setting": "bpr", "seed": 0}.
Keys = dict[str, str | int | float]


@dataclass(frozen=True)
class Rows(Mapping[str, Any]):
    """Rows of prepared images: all of them, or one `part` of a `split`.

    It is also a mapping of the fields that are set. So `**rows` passes them to a step, and a
    comparison's arms can change them as they change any other part of a run.
    """

    data: Step  # The images.
    split: Step | None = None  # A file with a list of rows for each part.
    part: str | None = None  # Such as "train", "validation" or "test".
    targets: Step | None = None  # What to learn instead of the labels, such as C-scores.
    with_labels: bool | None = None  # Whether each target is a pair of the label and that value.

    @property
    def dataset(self) -> str:
        """The key of the data set that was split, such as "cifar10". It is the split's name."""
        assert self.split
        return self.split.name

    def _given(self) -> dict[str, Step | str]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def __getitem__(self, name: str) -> Step | str:
        return self._given()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._given())

    def __len__(self) -> int:
        return len(self._given())

    def __or__(self, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**self, **changes}


@dataclass(frozen=True)
class Listening:
    """An order that is told of each training step and can adapt, with the files that it reads."""

    kind: str  # The plug-in's name.
    options: Mapping[str, Any] | None = None
    scores: Step | None = None  # Each row's predicted difficulty, if it asks for that.
    pixels: Step | None = None  # Each row's thumbnail, likewise.


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """All that determines a run. `settings.spec.Run` explains each field."""

    seed: int
    network: Network
    objective: Objective
    recipe: Recipe
    augmentation: Augmentation
    train: Rows
    tests: Mapping[str, Rows] | None = None  # The rows to predict, by the test set's key.
    test_names: Source | None = None  # Their names in the live log. `plan_run` sets it.
    order: Step | None = None  # One order, which every epoch repeats.
    orders: list[Step] | None = None  # One for each epoch.
    grab: bool | None = None  # Whether each epoch's gradients decide the next epoch's order.
    listening: Listening | None = None
    tuned_lr: Step | None = None  # A file with a learning rate, which replaces the recipe's.
    subset: Subset | None = None
    curves: Curves | None = None
    pretrained: Source | None = None
    nudge: int | None = None  # Which random rounding of the initial weights to apply.
    weights_seed: int | None = None
    augmentation_seed: int | None = None
    drop_last: bool | None = None
    dynamics: bool | None = None  # Whether to record each example's training dynamics.
    network_source: str | None = None  # A digest of a user's own network. `plan_run` sets it.
    precision: Precision | None = None
    deterministic: bool | None = None


@dataclass(frozen=True)
class PlannedRun:
    """A run of a study. The job that measures it receives it as a `reporting.provenance.Entry`."""

    keys: Keys
    run: Step
    scoring: list[Step] | None = None  # The work behind its difficulty scores, to report the cost.
    older_code: bool | None = None  # Whether `keep_old_runs` lets a run of older code be used.

    @property
    def spec(self) -> RunSpec:
        return self.run.spec
