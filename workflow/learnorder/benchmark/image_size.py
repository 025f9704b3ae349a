"""What a smaller `image_size` saves on photographs, and what it costs in finding wrong labels."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from learnorder.benchmark import samples
from learnorder.core.calls import reported
from learnorder.core.streams import stream
from learnorder.features import copies


def spoiled(truth: np.ndarray, draw: int) -> np.ndarray:
    """The labels, with a tenth of them moved to a random other class."""
    classes = truth.max() + 1
    shifts = stream(draw, "other-class").integers(1, classes, len(truth))
    return np.where(samples.moved(len(truth), draw), (truth + shifts) % classes, truth)


def measure(sample: samples.Sample, sizes: list[int], draws: int) -> list[samples.Row]:
    """A row for each size: the AUROC with which the scores of effort `quick` find wrong labels.

    A size is the side at which the pretrained model sees the images. Each of the `draws` spoils
    other labels, the same ones for all sizes. Gains are over the first size.
    """
    greys = samples.greys(sample.images, photographs=True)
    aurocs = pd.DataFrame(dtype=float)
    rows = []
    for size in sizes:
        features, seconds = samples.described(sample.images, size)
        found = copies.find(features, greys, samples.CPU)
        for draw in range(draws):
            labels = spoiled(sample.labels, draw)
            scores = samples.quick(features, labels, found)
            aurocs.loc[draw, size] = roc_auc_score(labels != sample.labels, -scores)
        count = len(sample.images)
        about: samples.Row = {
            "size": size,
            "images": count,
            "images_per_cpu_second": count / seconds,
        }
        rows.append(about | samples.summary(aurocs[size], baseline=aurocs[sizes[0]]))
    return rows


def main() -> None:
    parser = samples.parser(__spec__.name, __doc__, "photos")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[126, 224, 98, 84], help="base first"
    )
    parser.add_argument("--draws", type=int, default=10)
    args = parser.parse_args()
    with reported():
        sample = samples.photographs(args.photos)
        samples.report("image_size", measure(sample, args.sizes, args.draws))


if __name__ == "__main__":
    main()
