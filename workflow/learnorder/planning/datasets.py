"""The kinds of data set, and the steps that prepare each.

There are shipped ones of small images, ImageNet, and a user's function. The fourth kind, a path to
a user's images, is in `own.dataset.plan`. The `Catalogue` picks the class for a setting.

These classes only plan. `plan.step(module, folder, name, **arguments)` returns a `Step`: the file
that `module.main(**arguments)` will store. A file from outside is given to a step as
`Source(place, content, inputs)`: the job reads `place` once `inputs` exist, but only `content`, a
digest, enters the stored file's name. So changed data is prepared again, and moved data is not.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from learnorder.core import files, plugins
from learnorder.core.memo import Memo
from learnorder.data import from_function, scores
from learnorder.data.imagenet.listing import Listing, listing
from learnorder.data.images import Images
from learnorder.errors import UserError
from learnorder.planning import downloads
from learnorder.planning.logic import logic
from learnorder.planning.steps import Plan, Source, Step
from learnorder.settings.fields import DatasetChoice
from learnorder.settings.model import ImageNet, Settings


class Shape(NamedTuple):
    """The size of some prepared images."""

    rows: int
    side: int
    classes: int

    @classmethod
    def of(cls, images: Images) -> "Shape":
        return cls(len(images.labels), images.pixels.shape[1], int(images.labels.max()) + 1)


class RowFiles(NamedTuple):
    """The files from which `learnorder.results` finds the path of each row of a data set."""

    listing: Path  # The list of the user's files.
    images: Step


class Dataset:
    """One data set of the studies. Its parts are "train" and "test"."""

    has_groups = False  # Whether its rows come in groups that a split must keep together.

    def __init__(self, choice: DatasetChoice, settings: Settings, plan: Plan) -> None:
        self.choice = choice
        self.settings = settings
        self.plan = plan
        self.name = choice.label  # In tables and figures.
        self.title = choice.label  # In captions.
        self.key = choice.file_name  # In the names of stored files, and within them.
        self.parts: dict[str, Step] = {}  # The prepared images of each part planned so far.

    def images(self, part: str) -> Step:
        """Plan the prepared images of a part."""
        if part not in self.parts:
            self.parts[part] = self._plan_images(part)
        return self.parts[part]

    def _plan_images(self, part: str) -> Step:
        raise NotImplementedError

    def shape(self) -> Shape:
        """Return the shape of the training part."""
        raise NotImplementedError

    def rows(self) -> int:
        """Return the size of the training part."""
        return self.shape().rows

    def with_test_part(self) -> "Dataset":
        """Return the data set on which a classifier is trained and tested.

        Only a user's path can lack a test part, and returns a copy with some images held out.
        """
        return self

    def split(self, test_share: float, seed: int) -> Step:
        """Plan the cscore paper's split of the training part."""
        module = "data.grouped_split" if self.has_groups else "data.split"
        images = self.images("train")
        return self.plan.step(
            module, "data/splits", self.key, data=images, test_share=test_share, seed=seed
        )

    def has_estimated_scores(self) -> bool:
        """Whether its C-scores are estimated here. A user's are, unless `scores` names a table."""
        return self.choice.scores in (None, "estimated")

    def published_scores(self) -> Step:
        """Plan the C-scores that come with the data set, if it has any."""
        raise UserError(
            f"{self.name} has no published C-scores. Set 'cscore={{scores: estimated}}'."
        )

    def row_files(self) -> RowFiles | None:
        """Return the files that give each row's path, or None if the rows have no paths."""
        return None

    def summary(self) -> list[str]:
        """Return some lines on how the user's files were read."""
        return []


class UsersFunction(Dataset):
    """Images from `package.module:function`. Each command calls it, to notice any change."""

    def __init__(self, choice: DatasetChoice, settings: Settings, plan: Plan) -> None:
        super().__init__(choice, settings, plan)
        self.shapes: dict[str, Shape] = {}

    def _plan_images(self, part: str) -> Step:
        images = from_function.read(self.choice.name, part, self.choice.options)
        self.shapes[part] = Shape.of(images)
        if part == "test":
            self._check_test_part()
        return self.plan.step(
            "data.from_function",
            "data/images",
            f"{self.key}-{part}",
            function=self.choice.name,
            part=part,
            options=self.choice.options,
            fingerprint=images.fingerprint(),
        )

    def shape(self) -> Shape:
        self.images("train")  # Planning a part notes its shape.
        return self.shapes["train"]

    def _check_test_part(self) -> None:
        """Raise a `UserError` unless the test part suits a network made for the training part."""
        train = self.shape()
        test = self.shapes["test"]
        if test.side != train.side:
            raise UserError(
                f"{self.name} gives test images of {test.side} pixels a side, but training images "
                f"of {train.side}. Give both parts the same size."
            )
        if test.classes > train.classes:
            raise UserError(
                f"{self.name} gives the test label {test.classes - 1}, but no training label above "
                f"{train.classes - 1}. Number the classes of both parts in the same way."
            )


class Shipped(Dataset):
    """A module under data/datasets/, of small images.

    Such a module defines `read(part, files)`, and those of these names that it needs:

    - `locate(data_dir, part)` finds the user's local copies of its files.
    - `ARCHIVE` and `SCORES` are the address and MD5 of its download and of its published C-scores.
    - `SCORES_SAMPLE` is the name of a file with a sample of those scores.
    - `READS_ONLY_SOURCES` says that its images cannot change unless its files do.
    - `ROWS` and `SHAPE` give its size without reading it.
    """

    def __init__(self, choice: DatasetChoice, settings: Settings, plan: Plan) -> None:
        super().__init__(choice, settings, plan)
        self.title = self.declared("TITLE")

    def declared(self, key: str) -> Any:
        """Return a name that the data set's module defines, or None."""
        return plugins.declared("datasets", self.key, key)

    def _copies(self, part: str) -> list[Path]:
        """Return the local copies of a part's files, if data_dir has them."""
        locate = self.declared("locate")
        if locate and self.settings.data_dir:
            return locate(self.settings.data_dir, part)
        return []

    def _local(self, name: str | None) -> Path | None:
        """Return the file of this name in data_dir, if it is there."""
        folder = self.settings.data_dir
        if folder and name and (folder / name).is_file():
            return folder / name
        return None

    def _download(self, key: str, part: str = "train") -> Source:
        """Plan the download of what the data set declares under `key`.

        The file is identified by its MD5 sum. So its identity is the same before and after it is
        fetched, but changes if another file is put in its place.
        """
        step = downloads.file(self.key, key, part, self.settings.download)
        declared_md5 = step.arguments["md5"]
        if not declared_md5:
            content = step.name
        elif step.path.exists():
            content = _md5(step.path, self.plan.memo)
        else:
            content = declared_md5
        return Source(step.path, content, [step])

    def _plan_images(self, part: str) -> Step:
        return self.plan.step(
            "data.images",
            "data/images",
            f"{self.key}-{part}",
            [plugins.stage("datasets", self.key)],
            dataset=self.key,
            part=part,
            sources=self._sources(part),
        )

    def _sources(self, part: str) -> Source | None:
        """Return the files that a part is read from: the user's copies, or else the download."""
        copies = self._copies(part)
        if not copies and self.declared("ARCHIVE"):
            archive = self._download("ARCHIVE", part)
            return replace(archive, place=[archive.place])  # `read` takes a list of files.

        def fingerprint() -> str:
            return self.declared("read")(part, copies).fingerprint()

        if not self.declared("READS_ONLY_SOURCES"):  # Then only reading it shows a change.
            return Source(copies, fingerprint(), copies)
        if not copies:  # It needs no file, as the digits that come with scikit-learn.
            return None
        # The fingerprint is cached until the files change, or the code that reads them.
        question = f"{part} {logic(plugins.stage('datasets', self.key))}"
        content = self.plan.memo.remembered(question, _files_in(copies), fingerprint)
        return Source(copies, content, copies)

    def _read_training_part(self) -> Images:
        copies = self._copies("train")
        if not copies and self.declared("ARCHIVE"):
            raise UserError(f"{self.name} is not at hand, so it must declare its ROWS and SHAPE.")
        return self.declared("read")("train", copies)

    def rows(self) -> int:
        return self.declared("ROWS") or self.shape().rows

    def shape(self) -> Shape:
        if self.declared("SHAPE"):
            return Shape(self.declared("ROWS"), **self.declared("SHAPE"))
        return Shape.of(self._read_training_part())

    def has_estimated_scores(self) -> bool:
        return (self.choice.scores or self.settings.cscore.scores) == "estimated"

    def published_scores(self) -> Step:
        if not self.declared("SCORES"):
            return super().published_scores()
        source = self._download("SCORES")
        local = self._local(source.place.name)
        # Photographs find their scores by their file names, and small images by their positions.
        is_named = bool(self.declared("PHOTOGRAPHS"))
        if local:
            source = Source(local, _md5(local, self.plan.memo), [local])
            copies = self._copies("train")
            if copies and not is_named:
                check = partial(self._check_alignment, local)
                self.plan.memo.remembered("aligned", [local, *copies], check)
        return self.plan.step(
            "data.scores",
            "data/scores",
            self.key,
            source=source,
            data=self.images("train"),
            named=is_named or None,
        )

    def _check_alignment(self, score_file: Path) -> None:
        """Raise a `UserError` unless the scores line up with the training images."""
        scores.by_position(score_file, self._read_training_part().labels)

    def scores_at_hand(self) -> Source | None:
        """Return the published scores or their sample, if one can be had with no download."""
        downloaded = self._download("SCORES").place
        sample = self._local(self.declared("SCORES_SAMPLE"))
        for path in (self._local(downloaded.name), downloaded, sample):
            if path and path.exists():
                return Source(path, _md5(path, self.plan.memo), [path])
        return None


class Photographs(Shipped):
    """ImageNet: packed into shards, from which the training takes crops."""

    def __init__(
        self, choice: DatasetChoice, settings: Settings, plan: Plan, is_first: bool
    ) -> None:
        super().__init__(choice, settings, plan)
        self.is_first = is_first
        section = self.declared("PHOTOGRAPHS")  # A section of the settings: "imagenet".
        self.root: Path = getattr(settings, f"{section}_dir")
        self.store: ImageNet = getattr(settings, section)
        self.listings: dict[str, Listing] = {}

    def listed(self, folder: str) -> Listing:
        """Return what ImageNet's folder "train" or "val" holds."""
        if folder not in self.listings:
            self.listings[folder] = listing(
                self.root, folder, self.store.revision, self.plan.memo, self.is_first
            )
        return self.listings[folder]

    def rows(self) -> int:
        return self.listed("train").images or self.declared("ROWS")

    def _plan_images(self, part: str) -> Step:
        folder = "val" if part == "test" else "train"
        # Without the folder the work can still be planned; listing it is what fails.
        tree = Source(self.root, self.listed(folder).content)
        name = f"{self.key}-{part}"
        index = self.plan.step(
            "data.imagenet.index", "data/indexes", name, root=tree, folder=folder
        )
        # The test part is far smaller: 50,000 images against 1.3 million.
        count = self.store.shards if part == "train" else max(self.store.shards // 8, 1)
        shards = [
            self.plan.step(
                "data.imagenet.pack",
                "data/shards",
                f"{name}-{number}",
                root=tree,
                index=index,
                shard=number,
                shards=count,
                short_side=self.store.short_side,
                quality=self.store.quality,
            )
            for number in range(count)
        ]
        whole = self.plan.step(
            "data.imagenet.store", "data/stores", name, index=index, shards=shards
        )
        newest = self.listed(folder).newest  # The time and name of the last changed images.
        if self.is_first and newest and whole.is_stored():
            check = partial(self._check_unchanged, whole.path, [name for _, name in newest])
            self.plan.memo.remembered(f"unchanged {newest}", [whole.path], check)
        return whole

    def _check_unchanged(self, whole: Path, names: list[str]) -> None:
        """Compare these images with their packed forms.

        The identity covers only names and sizes, so it misses an image that was overwritten with
        another of the same size.
        """
        from learnorder.data.imagenet.verify import changed  # Only this needs Pillow.

        store = self.store
        found = changed(self.root, whole, names, store.short_side, store.quality)
        if found:
            raise UserError(
                f"Images have changed since they were packed, such as {found[0]}. Restore them or, "
                f"to pack and train again, set imagenet.revision to {store.revision + 1} in "
                "config.yaml."
            )


def _files_in(paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        if path.is_dir():
            found += sorted(each for each in path.rglob("*") if each.is_file())
        else:
            found.append(path)
    return found


def _md5(path: Path, memo: Memo) -> str:
    return memo.remembered("md5", [path], lambda: files.file_digest(path, "md5"))
