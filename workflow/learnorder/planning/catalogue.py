"""The data sets and pretrained models of one command, and the steps that prepare them.

Each study's `plan.py` is given the `Catalogue`, and asks it for the inputs of its runs, such as
`catalogue.images("cifar10", "train")`. The answer is not the data but a `Step`: a file that a job
will store, unless an earlier command has. All steps are collected in `catalogue.plan`.

A data set's *key* is its name within stored files: "cifar10" for a shipped one, and "images-" with
a digest of the content for a user's path.
"""

import re
from importlib import import_module
from pathlib import Path

from learnorder.core import files, plugins
from learnorder.errors import UserError
from learnorder.planning import datasets, downloads, extras
from learnorder.planning.datasets import Dataset, Shape
from learnorder.planning.steps import Plan, Source, Step
from learnorder.settings.fields import DatasetChoice
from learnorder.settings.model import Settings

# A data set as the settings name it, a shipped one's name, or the `key` of one already opened.
Which = DatasetChoice | str


class Catalogue:
    """Plans the data. Local copies are read and checked here, before any job starts."""

    def __init__(self, settings: Settings, plan: Plan | None = None, is_first: bool = True) -> None:
        """Start a plan, or add to the given one.

        Args:
            is_first: Whether this is the command's first planning. A cluster's job plans again,
                with False, and then trusts the cached listings instead of looking at every file.
        """
        if settings.images:
            extras.require("images")
        self.settings = settings
        self.plan = plan or Plan(settings.keep_old_runs)
        self.is_first = is_first
        # A data set is listed twice: under its settings as JSON, and under its key.
        self.datasets: dict[str, Dataset] = {}
        # `own` fills this in as it plans the steps that prepare a user's images.
        self.shapes: dict[Step, Shape] = {}
        # `training.plan` tries out each of a user's networks and losses once, and notes its digest.
        self.tried: dict[str, str] = {}

    def dataset(self, which: Which) -> Dataset:
        """Return a data set. It is opened once for each command."""
        if isinstance(which, str):
            return self._by_key(which)
        as_written = which.model_dump_json()
        if as_written not in self.datasets:
            opened = self._open(which)
            self.datasets[as_written] = opened
            self.datasets.setdefault(opened.key, opened)
        return self.datasets[as_written]

    def _by_key(self, key: str) -> Dataset:
        """Return the data set with this key.

        Two settings can give one key, as `cifar10` and `{name: cifar10, scores: estimated}` do.
        The cscore study's data sets are tried first, since their settings choose their C-scores.
        A key that nothing has opened yet is taken as a shipped data set's name.
        """
        for choice in (self.settings.cscore.source, self.settings.cscore.unseen):
            if choice and self.dataset(choice).key == key:
                return self.dataset(choice)
        return self.datasets.get(key) or self.dataset(DatasetChoice(name=key))

    def summary(self) -> list[str]:
        """Return some lines on how each of the user's data sets was read."""
        each_once = {dataset.name: dataset for dataset in self.datasets.values()}
        return [line for dataset in each_once.values() for line in dataset.summary()]

    def _open(self, choice: DatasetChoice) -> Dataset:
        if choice.is_users:  # It is named as package.module:function.
            return datasets.UsersFunction(choice, self.settings, self.plan)
        if choice.path:  # Imported by name, like a plug-in, since `own` is a higher layer.
            extras.require("images")
            return import_module("learnorder.own.dataset.plan").UsersImages(choice, self)
        if plugins.declared("datasets", choice.name, "PHOTOGRAPHS"):
            return datasets.Photographs(choice, self.settings, self.plan, self.is_first)
        return datasets.Shipped(choice, self.settings, self.plan)

    def with_test_part(self, which: Which) -> Dataset:
        """Return the data set, with a part held out if it has no test part of its own."""
        dataset = self.dataset(which).with_test_part()
        return self.datasets.setdefault(dataset.key, dataset)

    def images(self, which: Which, part: str) -> Step:
        """Plan the prepared images of a data set's part, "train" or "test"."""
        return self.dataset(which).images(part)

    def dataset_of(self, images: Step) -> Dataset | None:
        """Return the data set of which these prepared images are a part, if they are one."""
        for dataset in self.datasets.values():
            if images in dataset.parts.values():
                return dataset
        return None

    def shape(self, images: Step) -> Shape:
        """Return the shape of prepared images, or of those that they were made from."""
        if images in self.shapes:
            return self.shapes[images]
        if dataset := self.dataset_of(images):
            return dataset.shape()
        return self.shape(images.arguments["data"])  # `data` is the step that it was made from.

    def published_scores(self, which: Which) -> Step:
        """Plan the C-scores that come with a data set, in the order of its training rows."""
        return self.dataset(which).published_scores()

    def scores_at_hand(self, name: str) -> Source | None:
        """Return a shipped data set's published scores, if they can be had with no download."""
        dataset = self.dataset(name)
        assert isinstance(dataset, datasets.Shipped)
        return dataset.scores_at_hand()

    def rows(self, which: Which) -> int:
        """Return the size of the training part."""
        return self.dataset(which).rows()

    def split(self, which: Which, train_rows: int | None = None) -> Step:
        """Plan the cscore paper's split, or a fixed sample of `train_rows` rows.

        Either divides the data set's training part into the rows "train" and "test". A tenth of
        "train" is also listed as "validation".
        """
        dataset = self.dataset(which)
        if not train_rows:
            split = self.settings.cscore.split
            return dataset.split(split.test_share, split.seed)
        if train_rows > dataset.rows():
            raise UserError(
                f"ordering.rows is {train_rows:,}, but {dataset.name} has only "
                f"{dataset.rows():,} images."
            )
        return self.plan.step(
            "data.split",
            "data/splits",
            dataset.key,
            data=dataset.images("train"),
            test_share=0,  # `train_rows` overrides it.
            seed=0,
            train_rows=train_rows,
        )

    def sample(self, which: Which, rows: int | None) -> Step:
        """Plan the cscore paper's split, with the validation rows kept out of its training part.

        With `rows`, the training part is cut to that many rows.
        """
        split = self.split(which)
        return self.plan.step("data.sample", "data/samples", split.name, split=split, rows=rows)

    def pretrained(self, model: str) -> Source:
        """Return a pretrained model. Its name, or its folder's content, identifies it.

        A name on Hugging Face comes with the step that downloads it. A path that is no folder
        comes with none, and is refused when the model is checked or loaded.
        """
        folder = Path(model).expanduser()
        if not folder.is_dir():
            is_hub_name = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model)
            return Source(model, model, [downloads.model(model)] if is_hub_name else [])
        paths = sorted(path for path in folder.iterdir() if path.is_file())
        content = self.plan.memo.remembered(
            "model", paths, lambda: [files.file_digest(path) for path in paths]
        )
        return Source(str(folder), files.digest(content))
