"""How well low scores find wrong labels, beside cleanlab on the same features.

It needs `pip install cleanlab`, which nothing else does.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

from learnorder.core.calls import reported
from learnorder.core.streams import stream
from learnorder.data.datasets import cifar10
from learnorder.reporting.tables import write_csv
from learnorder.scoring import difficulty

TABLE = Path("results", "wrong_labels.csv")
MOVED_SHARE = 0.1
SIMILAR = {
    # airplane-ship, automobile-truck, bird-frog, cat-dog and deer-horse swap.
    "cifar10": [8, 9, 6, 5, 7, 3, 2, 4, 0, 1],
    # T-shirt-shirt, trouser-dress, pullover-coat and sandal-sneaker swap. A bag becomes a T-shirt,
    # and an ankle boot a sneaker.
    "fashion": [6, 3, 4, 1, 2, 7, 0, 5, 0, 7],
}


def read_cifar10(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    found = cifar10.read("train", cifar10.locate(folder, "train"))
    return found.pixels, found.labels


def read_fashion(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    images, labels = (
        np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)
        for name, header in (("train-images-idx3-ubyte.gz", 16), ("train-labels-idx1-ubyte.gz", 8))
    )
    return images.reshape(-1, 28, 28), labels


def peer_scores(features: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """cleanlab ranks held-out probabilities. Its classifier gets the penalty that predicts best."""
    from cleanlab.rank import get_label_quality_scores

    def held_out(classifier: object) -> np.ndarray:
        return cross_val_predict(classifier, normalize(features), labels, method="predict_proba")

    fits = [held_out(LogisticRegression(C=c, max_iter=500)) for c in (0.3, 1, 3, 10, 30)]
    chances = {
        "logistic": min(fits, key=lambda found: log_loss(labels, found)),
        "neighbours": held_out(KNeighborsClassifier(10)),
    }
    return {
        f"cleanlab-{name}-{method}": get_label_quality_scores(labels, found, method=method)
        for name, found in chances.items()
        for method in ("self_confidence", "normalized_margin")
    }


def compare(
    name: str, images: np.ndarray, truth: np.ndarray, count: int, cache: str
) -> dict[str, float]:
    rows = stream(0, "wrong-label-rows").permutation(len(truth))[:count]
    moved = stream(0, "wrong-labels").permutation(count) < MOVED_SHARE * count
    labels = np.where(moved, np.array(SIMILAR[name])[truth[rows]], truth[rows])
    quick = difficulty(images[rows], labels, effort="quick", cache=cache)
    standard = difficulty(images[rows], labels, effort="standard", cache=cache)
    found = {"quick": quick.score, "standard": standard.score} | peer_scores(quick.features, labels)
    return {method: roc_auc_score(moved, -score) for method, score in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("--cifar10", type=Path, required=True, help="as `data_dir`")
    parser.add_argument("--fashion", type=Path, required=True, help="holds train-*-ubyte.gz")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 5000])
    args = parser.parse_args()
    import cleanlab  # noqa: F401  # Its absence should show before the long work.

    with reported(), tempfile.TemporaryDirectory() as cache:
        data = {"cifar10": read_cifar10(args.cifar10), "fashion": read_fashion(args.fashion)}
        rows = [
            (name, count, method, auroc)
            for name, (images, truth) in data.items()
            for count in args.sizes
            for method, auroc in compare(name, images, truth, count, cache).items()
        ]
        write_csv(TABLE, pd.DataFrame(rows, columns=["dataset", "images", "method", "auroc"]), 4)
        print(TABLE.read_text(encoding="utf-8"), end="")


if __name__ == "__main__":
    main()
