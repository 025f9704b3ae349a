"""Where each data set and its published scores come from, and the steps that prepare them."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from learnorder import files, plugins
from learnorder.data import scores
from learnorder.data.imagenet_listing import listing_digest
from learnorder.errors import UserError
from learnorder.planning.logic import logic
from learnorder.planning.memo import remembered
from learnorder.planning.steps import RESULTS, Plan, Source, Step
from learnorder.settings.model import Settings

DOWNLOADS = RESULTS / "downloads"
ARCHIVES = {"cifar10": "cifar-10-python.tar.gz", "cifar100": "cifar-100-python.tar.gz"}
SCORES = {
    "cifar10": "cifar10-cscores-orig-order.npz",
    "cifar100": "cifar100-cscores-orig-order.npz",
    "imagenet": "imagenet-cscores-with-filename.npz",
}
IMAGENET_SAMPLE = "imagenet-cscores-random-fifth.npy"
MD5 = {
    ARCHIVES["cifar10"]: "c58f30108f718f92721af3b95e74349a",
    ARCHIVES["cifar100"]: "eb9058c3a382ffc7106e4002c42a8d85",
    SCORES["cifar10"]: "fb902aa1f18832b245ce899c1808d1ca",
    SCORES["cifar100"]: "b1bfd251d4cd42a0a216d3be520af4cf",
    SCORES["imagenet"]: None,
}


def title(dataset: str) -> str:
    return "ImageNet" if dataset == "imagenet" else plugins.load("datasets", dataset).TITLE


class Catalogue:
    """Plans the data. Local copies are read and checked here, before any job starts."""

    def __init__(self, plan: Plan, settings: Settings) -> None:
        self.plan, self.settings = plan, settings
        self.images: Callable[[str, str], Step] = cache(self._images)

    def download(self, name: str) -> dict[str, Any]:
        """The arguments of the job that downloads a file."""
        mirror = self.settings.download
        url = mirror.cifar_url if name in ARCHIVES.values() else mirror.scores_url
        return {"url": f"{url.rstrip('/')}/{name}", "md5": MD5[name], "retries": mirror.retries}

    def local(self, name: str) -> Path | None:
        folder = self.settings.data_dir
        return folder / name if folder and (folder / name).is_file() else None

    def _copies(self, dataset: str, part: str) -> list[Path]:
        locate = getattr(plugins.load("datasets", dataset), "locate", None)
        return locate(self.settings.data_dir, part) if locate and self.settings.data_dir else []

    def _images(self, dataset: str, part: str) -> Step:
        if dataset == "imagenet":
            return self._imagenet(part)
        module, sources = f"datasets.{dataset}", None
        if copies := self._copies(dataset, part):
            read = plugins.load("datasets", dataset).read
            question = f"{part} {logic(module)}"
            content = remembered(question, copies, lambda: read(part, copies).fingerprint())
            sources = Source(copies, content, copies)
        elif dataset in ARCHIVES:
            archive = [DOWNLOADS / ARCHIVES[dataset]]
            sources = Source(archive, _download_content(ARCHIVES[dataset]), archive)
        return self.plan.step(
            "data.images",
            "data/images",
            f"{dataset}-{part}",
            [module],
            dataset=dataset,
            part=part,
            sources=sources,
        )

    def _imagenet(self, part: str) -> Step:
        root, store = self.settings.imagenet_dir, self.settings.imagenet
        folder = "val" if part == "test" else "train"
        # Without the folder the work can still be planned; listing it is what fails.
        tree = Source(root, listing_digest(root, folder) if root else "absent")
        name = f"imagenet-{part}"
        index = self.plan.step(
            "data.imagenet_index", "data/indexes", name, root=tree, folder=folder
        )
        count = store.shards if part == "train" else max(store.shards // 8, 1)
        shards = [
            self.plan.step(
                "data.pack",
                "data/shards",
                f"{name}-{number}",
                root=tree,
                index=index,
                shard=number,
                shards=count,
                short_side=store.short_side,
                quality=store.quality,
            )
            for number in range(count)
        ]
        return self.plan.step("data.store", "data/stores", name, index=index, shards=shards)

    def published_scores(self, dataset: str) -> Step:
        if dataset not in SCORES:
            raise UserError(
                f"{dataset} has no published C-scores. Set 'cscore={{scores: estimated}}'."
            )
        name, named = SCORES[dataset], dataset == "imagenet"
        path, content = DOWNLOADS / name, _download_content(name)
        if local := self.local(name):
            path, content = local, _md5(local)
            if not named and (copies := self._copies(dataset, "train")):
                remembered("aligned", [local, *copies], lambda: _check(dataset, copies, local))
        return self.plan.step(
            "data.scores",
            "data/scores",
            dataset,
            source=Source(path, content, [path]),
            data=self.images(dataset, "train"),
            named=named or None,
        )

    def imagenet_histogram(self) -> Source | None:
        """ImageNet's scores for Figure 1: the published file, the sample, or neither."""
        downloaded = DOWNLOADS / SCORES["imagenet"]
        published = self.local(SCORES["imagenet"]) or (downloaded if downloaded.exists() else None)
        path = published or self.local(IMAGENET_SAMPLE)
        return Source(path, _md5(path), [path]) if path else None

    def split(self, dataset: str, train_rows: int | None = None) -> Step:
        """The cscore paper's split, or a fixed sample of `train_rows` rows."""
        split = self.settings.cscore.split
        return self.plan.step(
            "data.split",
            "data/splits",
            dataset,
            data=self.images(dataset, "train"),
            test_share=0 if train_rows else split.test_share,
            seed=0 if train_rows else split.seed,
            train_rows=train_rows,
        )

    def pretrained(self, model: str) -> Source:
        """A model counts by its name or, in a folder, by its content."""
        folder = Path(model).expanduser()
        if not folder.is_dir():
            named = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model)
            return Source(model, model, [DOWNLOADS / "models" / f"{model}.json"] if named else [])
        paths = sorted(path for path in folder.iterdir() if path.is_file())
        content = remembered("model", paths, lambda: [files.file_digest(path) for path in paths])
        return Source(str(folder), files.digest(content))


def _check(dataset: str, copies: list[Path], score_file: Path) -> None:
    scores.by_position(score_file, plugins.load("datasets", dataset).read("train", copies).labels)


def _download_content(name: str) -> str:
    """The same before and after a download, but not for another file that was put in its place."""
    known = MD5[name]
    return _md5(DOWNLOADS / name) if known and (DOWNLOADS / name).exists() else known or name


def _md5(path: Path) -> str:
    return remembered("md5", [path], lambda: files.file_digest(path, "md5"))
