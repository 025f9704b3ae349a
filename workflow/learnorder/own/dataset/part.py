"""Store the train or test part of a user's images, with its groups, as a study's data set.

dataset/plan.py plans this step. The result has the form of a shipped data set's part, so the
studies train on it as they do on CIFAR.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.data.images import Images
from learnorder.features.groups import groups_of


def main(
    data: Path, part: str, output: Path, copies: Path | None = None, split: Path | None = None
) -> None:
    """Store the rows that `split` has for `part`, or all images if there is no split.

    The stored array `rows` gives each image's row in `data`. `groups` numbers, from 0, the sets of
    images that a later split must keep together: copies, and the user's own groups.

    Args:
        data: All the input's images, as `ingest.prepare` stores them.
        part: "train" or "test".
        output: The file to write.
        copies: The result of the search for near copies, if they are to be grouped.
        split: The rows of each part, as `order_effect.split` stores them.
    """
    labels = files.load(data, "labels")
    rows = files.load(split, part) if split else np.arange(len(labels))
    images = Images(files.load(data, "images")[rows], labels[rows])
    _, groups = np.unique(groups_of(data, copies)[rows], return_inverse=True)
    files.save(
        output,
        {"images": images.pixels, "labels": images.labels, "groups": groups, "rows": rows},
        {"classes": files.load_record(data)["classes"], "fingerprint": images.fingerprint()},
    )
