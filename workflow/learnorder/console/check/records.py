"""What the two jobs of a check find. Each writes its findings to a JSON file.

The first job writes a `Survey`: the work that is left, as `Group`s of jobs, each a list of `Task`s.
A task counts images, and names its `Kind` of work. The second job writes `Timings`, with a `Speed`
for each kind. The report then multiplies each task's images by its kind's seconds for an image.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.settings.machine import Resources
from learnorder.settings.spec import Augmentation, Network, Objective, Precision, Recipe


class Findings(BaseModel):
    """Sentences for the user. Any of the `problems` makes the check fail."""

    passed: list[str] = []
    warnings: list[str] = []
    problems: list[str] = []

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Add a UserError to the problems and go on, so that one problem hides no other."""
        try:
            yield
        except UserError as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))

    def write(self, path: Path) -> None:
        files.write_json(path, self.model_dump(mode="json", exclude_defaults=True))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate(files.read_json(path))


class Shape(BaseModel):
    """The size of a data set."""

    rows: int
    classes: int
    side: int | None = None  # The side of small images, in pixels.
    sample: Path | None = None  # For photographs instead: a packed sample, on which to time runs.


class TimedRun(BaseModel):
    """The fields of a `Run` that decide how long it takes for each image."""

    network: Network
    objective: Objective
    recipe: Recipe
    augmentation: Augmentation
    network_source: str | None = None
    pretrained: str | None = None
    precision: Precision = "auto"
    deterministic: bool = True


class TimedFeatures(BaseModel):
    """The fields that decide how long a pretrained model takes for each image."""

    model: str
    size: int
    precision: Precision = "auto"


class Kind(BaseModel):
    """Work that costs the same for each image, and so is timed only once."""

    work: TimedRun | TimedFeatures
    shape: Shape
    resources: Resources


class Task(BaseModel):
    """One run, or one pass for features, with the images that it will train on and predict."""

    kind: str | None = None  # A key of `Survey.kinds`, or None if its data is not at hand.
    trained: int = 0
    predicted: int = 0


class Group(BaseModel):
    """A row of the report: the runs of one study, or all features."""

    stored: int = 0
    jobs: list[list[Task]] = []  # The tasks that are still to do, job by job.


class Survey(Findings):
    """What the first job finds: the state of the data, and the work that is left."""

    groups: dict[str, Group] = {}
    kinds: dict[str, Kind] = {}
    light_jobs: int = 0  # Jobs that take about a second each, such as splits and tables.
    untimed: list[str] = []  # Names for the work that is not estimated.
    packing_seconds: float = 0  # To pack ImageNet's photographs into the store that runs read.
    data_bytes: float = 0  # The size of the prepared images that are still to be written.


class Speed(BaseModel):
    """The seconds that one kind of work takes, and the bytes that it writes."""

    warming: float = 0  # Once in a job: what only a process's first run pays.
    setting_up: float = 0  # For each run.
    trained: float = 0  # For each image.
    predicted: float = 0  # For each image.
    bytes_per_image: float = 0  # For each predicted image.
    checkpoint_bytes: int = 0


class Timings(Findings):
    """What the second job finds: the device, and the speed of each kind of work on it."""

    device: str = ""
    is_gpu: bool = False
    start_up: float = 0  # The seconds that a new process needs to import torch.
    speeds: dict[str, Speed] = {}  # By the keys of `Survey.kinds`.
