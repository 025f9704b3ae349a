"""How the time and memory of copies and scores grow with the rows."""

import resource
import time
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

from learnorder.benchmark import samples
from learnorder.core.calls import reported
from learnorder.core.streams import stream
from learnorder.features import copies
from learnorder.features.greys import Greys

WIDTH = 384  # As many features as DINOv2-small gives.


class Size(NamedTuple):
    """The size of a generated data set, and whether it has pictures to look at."""

    rows: int
    classes: int
    has_pictures: bool


SIZES = [
    Size(130_000, 5000, has_pictures=False),
    Size(1_300_000, 5000, has_pictures=False),
    Size(5000, 100, has_pictures=True),
    Size(50_000, 100, has_pictures=True),
]


def _features(labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Noise around each class's centre. It is added in parts, which keeps the peak memory low."""
    centres = (rng.standard_normal((classes, WIDTH)) / 2).astype(np.float16)
    features = centres[labels]
    for part in np.array_split(features, len(labels) // 10_000 + 1):
        part += rng.standard_normal(part.shape, np.float32)
    return features


def _pictures(count: int, rng: np.random.Generator) -> Greys:
    """Random thumbnails, in the grey form on which the search for copies works. All differ."""
    pixels = rng.integers(256, size=(count, 64, 64), dtype=np.uint8)
    return Greys(
        pixels,
        sizes=np.full((count, 2), 32),
        flaws=np.full(count, ""),
        contents=np.arange(count).astype(str),
        read=lambda row: np.dstack([pixels[row]] * 3),
    )


def timed(size: Size) -> samples.Row:
    """Time the search and the scores. Starting Python and generating the data do not count."""
    samples.engine()  # Called for its effect: it sets the process's options as a job does.
    rng = stream(0, "many-rows")
    labels = np.arange(size.rows) % size.classes
    features = _features(labels, size.classes, rng)
    greys = _pictures(size.rows, rng) if size.has_pictures else None
    started = time.process_time()
    if greys is None:  # By features alone, as for `difficulty(features=...)`.
        found = copies.find_unseen(features, labels, samples.CPU)
    else:
        found = copies.find(features, greys, samples.CPU)
    samples.quick(features, labels, found)
    return {
        "data": "features and pictures" if size.has_pictures else "features",
        "rows": size.rows,
        "classes": size.classes,
        "cpu_seconds": time.process_time() - started,
        "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
    }


def main() -> None:
    samples.parser(__spec__.name, __doc__).parse_args()
    # Each size gets a fresh process, and so has its own peak of memory.
    with reported(), get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        samples.report("many_rows", fresh.map(timed, SIZES, chunksize=1))


if __name__ == "__main__":
    main()
