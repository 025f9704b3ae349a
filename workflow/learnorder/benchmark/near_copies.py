"""How many planted copies are found, beside imagededup and CleanVision at their defaults.

It needs `pip install imagededup cleanvision`, which nothing else does. A pair that was not planted
counts as wrong, even if it is a real copy, so the precision is a lower bound.
"""

import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.benchmark import planting, samples
from learnorder.core.calls import reported
from learnorder.features import copies
from learnorder.own.difficulty.plan import DINOV2_SIZES
from learnorder.own.ingest.plan import TRAINING_SIZES

Pairs = set[frozenset[int]]


def ours(images: list[Image.Image], labels: np.ndarray, photographs: bool) -> Pairs:
    features = samples.described(images, DINOV2_SIZES[photographs])[0]
    pixels = samples.prepared(images, TRAINING_SIZES[photographs])
    found = copies.find(features, labels, samples.CPU, pixels, photographs)
    return set(map(frozenset, found["pairs"].tolist()))


def peers(images: list[Image.Image]) -> Iterator[tuple[str, Pairs]]:
    from cleanvision import Imagelab
    from imagededup.methods import PHash

    hasher = PHash(verbose=False)
    hashes = [int(hasher.encode_image(image_array=np.asarray(image)), 16) for image in images]
    close = (  # Its `find_duplicates` has this limit, and takes far longer.
        pair
        for pair in combinations(range(len(images)), 2)
        if (hashes[pair[0]] ^ hashes[pair[1]]).bit_count() <= 10
    )
    yield "imagededup-phash", set(map(frozenset, close))
    with tempfile.TemporaryDirectory() as folder:
        for row, image in enumerate(images):
            image.save(Path(folder, f"{row}.bmp"))
        lab = Imagelab(filepaths=[str(path) for path in Path(folder).iterdir()], verbose=False)
        kinds = "near_duplicates", "exact_duplicates"
        lab.find_issues({kind: {} for kind in kinds}, n_jobs=1, verbose=False)
    sets = [[int(Path(file).stem) for file in same] for k in kinds for same in lab.info[k]["sets"]]
    yield "cleanvision", {frozenset(pair) for same in sets for pair in combinations(same, 2)}


def measure(name: str, sample: samples.Sample, count: int) -> Iterator[dict]:
    planted, rows = planting.plant(sample.images, count)
    images, labels = sample.images + planted, np.r_[sample.labels, sample.labels[rows]]
    truth = [frozenset([row, len(sample.images) + n]) for n, row in enumerate(rows.tolist())]
    for method, pairs in [("learnorder", ours(images, labels, name == "photos")), *peers(images)]:
        found, kinds = np.array([pair in pairs for pair in truth]), planting.KINDS
        yield (
            {"dataset": name, "images": len(sample.images), "planted": count, "method": method}
            | {"listed": len(pairs), "precision": found.sum() / max(len(pairs), 1)}
            | {"recall": found.mean()}
            | {kind.__name__: found[n :: len(kinds)].mean() for n, kind in enumerate(kinds)}
        )


def main() -> None:
    args = samples.parser(__spec__.name, __doc__, "cifar10", "fashion", "photos").parse_args()
    import cleanvision  # noqa: F401  # Their absence should show before the long work.
    import imagededup  # noqa: F401

    with reported():
        rows: list[dict] = []
        for name in ("cifar10", "fashion"):
            rows += measure(name, samples.thumbnails(name, getattr(args, name), 2000), 200)
        images, labels = samples.photographs(args.photos)
        # The limits were chosen on the first half of each class.
        later = np.concatenate(
            [np.array_split(np.flatnonzero(labels == c), 2)[1] for c in set(labels)]
        )
        rows += measure("photos", samples.Sample([images[n] for n in later], labels[later]), 100)
        samples.report("near_copies", rows)


if __name__ == "__main__":
    main()
