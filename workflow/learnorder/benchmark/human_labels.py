"""How well the scores find the wrong labels that people gave in CIFAR-10N, beside cleanlab."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from sklearn.metrics import roc_auc_score

from learnorder.benchmark import samples
from learnorder.benchmark.wrong_labels import confidence, peer_scores
from learnorder.core.calls import reported
from learnorder.data.datasets import cifar10
from learnorder.difficulty.predictors.dynamics_blend import joined
from learnorder.errors import UserError
from learnorder.features import copies
from learnorder.stats.intervals import Interval, jackknife

BLOCKS = 50  # The images are cut into this many blocks, which the jackknife leaves out in turn.


def read_labels(file: Path) -> dict[str, np.ndarray]:
    """Return CIFAR-10N's sets of labels. The file is a pickle, so only NumPy arrays are allowed."""
    # The function that unpickles an array. The file knows it by its name before NumPy 2.
    reconstruct = np.empty(0).__reduce__()[0]
    under_its_old_name = reconstruct, "numpy.core.multiarray._reconstruct"
    allowed: list[Any] = [under_its_old_name, np.ndarray, np.dtype, np.dtypes.Int64DType]
    with torch.serialization.safe_globals(allowed):
        return torch.load(file)


def auroc(wrong: np.ndarray, scores: np.ndarray) -> Interval:
    """How well low scores find the wrong labels."""
    return jackknife(lambda kept: _auroc(*kept), _in_blocks(wrong, scores))


def gain(wrong: np.ndarray, scores: np.ndarray, baseline: np.ndarray) -> Interval:
    """By how much the AUROC of `scores` exceeds that of `baseline`, on the same images."""

    def difference(kept: np.ndarray) -> float:
        kept_wrong, kept_scores, kept_baseline = kept
        return _auroc(kept_wrong, kept_scores) - _auroc(kept_wrong, kept_baseline)

    return jackknife(difference, _in_blocks(wrong, scores, baseline))


def _auroc(wrong: np.ndarray, scores: np.ndarray) -> float:
    return roc_auc_score(wrong.ravel(), -scores.ravel())


def _in_blocks(*columns: np.ndarray) -> np.ndarray:
    """Stack the columns, with the blocks on the last axis, which is the one the jackknife cuts."""
    return np.array(columns).reshape(len(columns), -1, BLOCKS)


def rows_of(
    name: str, wrong: np.ndarray, ours: dict[str, np.ndarray], peers: dict[str, np.ndarray]
) -> list[samples.Row]:
    """Each method's AUROC on one set of labels, and its gain over the best of the peers."""
    best = max(peers.values(), key=lambda scores: _auroc(wrong, scores))
    rows = []
    for method, scores in (ours | peers).items():
        about: samples.Row = {"labels": name, "wrong": wrong.mean(), "method": method}
        rows.append(about | samples.auroc_columns(auroc(wrong, scores), gain(wrong, scores, best)))
    return rows


def main() -> None:
    parser = samples.parser(__spec__.name, __doc__, "cifar10", "labels")
    args = parser.parse_args()
    import cleanlab  # noqa: F401  # Its absence should show before the long work.

    with reported():
        data = cifar10.read("train", cifar10.locate(args.cifar10, "train"))
        given = read_labels(args.labels)
        if not np.array_equal(given["clean_label"], data.labels):
            raise UserError("These labels are in another order than the images.")
        images = [Image.fromarray(pixels) for pixels in data.pixels]
        features = samples.described(images, samples.THUMBNAIL_SIZE).features
        copied = copies.find(features, samples.greys(images), samples.CPU)
        rows = []
        # Three people labelled each image. These are their majority, and a wrong one if any is.
        for name in ("aggre_label", "worse_label"):
            labels = given[name]
            quick = samples.quick(features, labels, copied)
            # The scores of `difficulty` at these two efforts.
            ours = {"quick": quick, "standard": joined(confidence(data.pixels, labels), quick)}
            peers = peer_scores(features.astype(np.float32), labels)
            rows += rows_of(name, labels != data.labels, ours, peers)
            samples.report("human_labels", rows)  # After each set, since each takes long.


if __name__ == "__main__":
    main()
