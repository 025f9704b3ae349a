"""Whether a data set that goes by a paper's name is the one that the paper used.

A user may train on other data in the same file layout. Its results are then marked "not the
original", and are never `comparable` with the paper's.
"""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from learnorder.core import files, plugins
from learnorder.core.memo import Memo
from learnorder.data.imagenet import original as imagenet
from learnorder.data.images import Images
from learnorder.planning import downloads
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import Step, steps_behind

# The `checksum` of each official training set.
CIFAR_CHECKSUMS = {"cifar10": "4407f641f0867a8e", "cifar100": "3bb21d589d896682"}


def checksum(images: Images) -> str:
    """Return a digest of each image's label and colour sums, whatever the order of the rows.

    The order is checked where it matters: against the labels in the file of C-scores.
    """
    colour_sums = images.pixels.sum(axis=(1, 2), dtype=np.int64)
    rows = np.column_stack([images.labels, colour_sums]).astype("<i8")
    return files.fingerprint(rows[np.lexsort(rows.T)])[:16]


@lru_cache(maxsize=16)  # Every study calls this with the same few data sets.
def difference(catalogue: Catalogue, dataset: str) -> str | None:
    """Say how this copy of a data set differs from the original. Return None if it does not."""
    if dataset == "imagenet":
        return _imagenet_difference(catalogue)
    if dataset in CIFAR_CHECKSUMS:
        return _cifar_difference(catalogue, dataset)
    return None


def warnings(catalogue: Catalogue, steps: Iterable[Step]) -> list[str]:
    """Return a warning for each data set that these steps need and that is not the original."""
    datasets = set()
    for step in steps_behind(list(steps)):
        if step.module == "data.images":
            datasets.add(step.arguments["dataset"])
        elif step.module == "data.imagenet.store":
            datasets.add("imagenet")
    found = []
    for dataset in sorted(datasets):
        if how := difference(catalogue, dataset):
            found.append(
                f"This is not the original {catalogue.dataset(dataset).title}: {how}. "
                "Its results will say so, and will not be comparable with a paper's."
            )
    return found


def _imagenet_difference(catalogue: Catalogue) -> str | None:
    short_side = catalogue.settings.imagenet.short_side
    if short_side and short_side < imagenet.SHORT_SIDE:
        return f"imagenet.short_side shrinks its images to {short_side} pixels"
    root = catalogue.settings.imagenet_dir
    if not root:  # There is no copy to compare.
        return None
    identities = [catalogue.images("imagenet", part).identity for part in ("train", "test")]
    memo_key = f"how {identities} differ from ImageNet"
    return catalogue.plan.memo.remembered(
        memo_key, [], lambda: imagenet.difference(root, catalogue.rows("imagenet"))
    )


def _cifar_difference(catalogue: Catalogue, dataset: str) -> str | None:
    archive, archive_md5 = plugins.declared("datasets", dataset, "ARCHIVE")
    source = catalogue.images(dataset, "train").arguments["sources"]
    # `source.place` lists what the images are read from: the download, or else the user's copies.
    if source.place == [downloads.FOLDER / archive]:
        if source.content != archive_md5:
            return f"{source.place[0]} is not the official archive"
    elif _checksum_of(dataset, source.place, catalogue.plan.memo) != CIFAR_CHECKSUMS[dataset]:
        return "its images or labels differ"
    _, scores_md5 = plugins.declared("datasets", dataset, "SCORES")
    scores = catalogue.scores_at_hand(dataset)
    if scores and scores.content != scores_md5:
        return "its C-scores are not the published ones"
    return None


def _checksum_of(dataset: str, copies: list[Path], memo: Memo) -> str:
    read = plugins.load("datasets", dataset).read
    return memo.remembered("checksum", copies, lambda: checksum(read("train", copies)))
