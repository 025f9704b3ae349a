"""How well low scores find wrong labels, beside cleanlab on the same features.

It needs `pip install cleanlab`.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

from learnorder.benchmark import samples
from learnorder.core import files
from learnorder.core.calls import reported
from learnorder.data.images import Images, save_images
from learnorder.difficulty import held_out
from learnorder.difficulty.predictors.dynamics_blend import joined
from learnorder.features import copies
from learnorder.planning.shared import CLASSES
from learnorder.settings import bundle
from learnorder.settings.spec import Run
from learnorder.training.run import execute

# For each class, the class that its wrong labels name.
SIMILAR = {
    # airplane-ship, automobile-truck, bird-frog, cat-dog and deer-horse swap.
    "cifar10": [8, 9, 6, 5, 7, 3, 2, 4, 0, 1],
    # T-shirt-shirt, trouser-dress, pullover-coat and sandal-sneaker swap. A bag becomes a T-shirt,
    # and an ankle boot a sneaker.
    "fashion": [6, 3, 4, 1, 2, 7, 0, 5, 0, 7],
}


def peer_scores(features: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """cleanlab's scores, by method. They come from the held-out probabilities of two classifiers.

    The logistic regression gets the penalty with which it predicts best.
    """
    from cleanlab.rank import get_label_quality_scores

    def predicted(classifier: object) -> np.ndarray:
        return cross_val_predict(classifier, normalize(features), labels, method="predict_proba")

    fits = [predicted(LogisticRegression(C=c, max_iter=500)) for c in (0.3, 1, 3, 10, 30)]
    chances = {
        "logistic": min(fits, key=lambda found: log_loss(labels, found)),
        "neighbours": predicted(KNeighborsClassifier(10)),
    }
    scores = {}
    for name, found in chances.items():
        for method in ("self_confidence", "normalized_margin"):
            scores[f"cleanlab-{name}-{method}"] = get_label_quality_scores(
                labels, found, method=method
            )
    return scores


def confidence(pixels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean confidence in each label, over the training of effort `standard`."""
    settings = bundle.shipped(bundle.root())
    training = settings.difficulty.model_dump(include={"network", "recipe", "augmentation"})
    fields = training | {"seed": 0, "objective": CLASSES}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "images.npz")
        output = Path(folder, "run.npz")
        save_images(data, Images(pixels, labels.astype(np.int64)))
        run = Run.model_validate(fields | {"train": {"data": data}, "dynamics": True})
        execute(run, output, "benchmark", samples.engine())
        return held_out.dynamics(output, "difficulty")["confidence"]


def compare(name: str, sample: samples.Sample, copied: files.Arrays, draw: int) -> dict[str, float]:
    """Each method's AUROC, after a tenth of the labels were moved to a similar class.

    "quick" and "standard" are the scores of `difficulty` at those efforts. `copied` is what the
    search for copies found in the sample, and `draw` picks the labels to move.
    """
    features = samples.described(sample.images, samples.THUMBNAIL_SIZE).features
    pixels = samples.prepared(sample.images, 32)
    moved = samples.moved(len(features), draw)
    labels = np.where(moved, np.array(SIMILAR[name])[sample.labels], sample.labels)
    quick = samples.quick(features, labels, copied)
    found = {"quick": quick, "standard": joined(confidence(pixels, labels), quick)}
    found |= peer_scores(features.astype(np.float32), labels)
    return {method: roc_auc_score(moved, -score) for method, score in found.items()}


def measure(name: str, sample: samples.Sample, draws: int) -> list[samples.Row]:
    """A row for each method. Gains are over cleanlab's best."""
    features = samples.described(sample.images, samples.THUMBNAIL_SIZE).features
    copied = copies.find(features, samples.greys(sample.images), samples.CPU)
    aurocs = pd.DataFrame([compare(name, sample, copied, draw) for draw in range(draws)])
    best = aurocs.filter(like="cleanlab").mean().idxmax()
    rows = []
    for method in aurocs.columns:
        about: samples.Row = {"dataset": name, "images": len(sample.images), "method": method}
        rows.append(about | samples.summary(aurocs[method], baseline=aurocs[best]))
    return rows


def main() -> None:
    parser = samples.parser(__spec__.name, __doc__, "cifar10", "fashion")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000])
    parser.add_argument("--draws", type=int, default=5)
    args = parser.parse_args()
    import cleanlab  # noqa: F401  # Its absence should show before the long work.

    with reported():
        rows = []
        for name in SIMILAR:
            for count in args.sizes:
                sample = samples.thumbnails(name, getattr(args, name), count)
                rows += measure(name, sample, args.draws)
        samples.report("wrong_labels", rows)


if __name__ == "__main__":
    main()
