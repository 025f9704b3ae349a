"""Real images for the measurements of `difficulty`, their features, and where the tables go.

The benchmarks of scores and copies share these steps. They do in one process, on images in memory,
what the jobs of `difficulty` do: `described` gives the features, `greys` the small pictures with
which `features.copies.find` looks for copies, and `quick` the scores from both. A draw is one
random choice of the labels that are made wrong.
"""

import argparse
import gzip
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from PIL import Image

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.data.datasets import cifar10
from learnorder.difficulty.support import label_support
from learnorder.features import groups
from learnorder.features.greys import Greys, of_images
from learnorder.own.difficulty.features import Describer
from learnorder.own.difficulty.plan import DINOV2_SIZES, GREY_SIZES
from learnorder.own.ingest.cache import ImageCache
from learnorder.own.ingest.decode import square
from learnorder.reporting.tables import write_csv
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision
from learnorder.stats.intervals import Interval, mean_interval
from learnorder.training.engine import Engine, start_engine

MODEL = "facebook/dinov2-small"
THUMBNAIL_SIZE, PHOTOGRAPH_SIZE = DINOV2_SIZES
CPU = torch.device("cpu")
MOVED_SHARE = 0.1
FOLDER = files.RESULTS / "benchmark_own"
SOURCES = {
    "cifar10": "as `data_dir`",
    "fashion": "holds Fashion-MNIST's train-*-ubyte.gz",
    "labels": "CIFAR-10_human.pt, from github.com/UCSC-REAL/cifar-10-100n",
    "photos": "holds CLASS/*.jpg",
}

Row = dict[str, str | float]  # A row of a table, by the names of its columns.


class Sample(NamedTuple):
    images: list[Image.Image]
    labels: np.ndarray


class Described(NamedTuple):
    """The features of some images, and the CPU seconds that they took."""

    features: np.ndarray
    seconds: float


def parser(module: str, description: str | None, *sources: str) -> argparse.ArgumentParser:
    """The command line of a benchmark, with an option for each of the `SOURCES` that it needs."""
    found = argparse.ArgumentParser(f"python -m {module}", description=description)
    for name in sources:
        found.add_argument(f"--{name}", type=Path, required=True, help=SOURCES[name])
    return found


def thumbnails(name: str, folder: Path, count: int) -> Sample:
    """Random training images of `cifar10` or `fashion`."""
    if name == "cifar10":
        found = cifar10.read("train", cifar10.locate(folder, "train"))
        pixels = found.pixels
        labels = found.labels
    else:
        pixels = _read_idx(folder / "train-images-idx3-ubyte.gz", header=16).reshape(-1, 28, 28)
        labels = _read_idx(folder / "train-labels-idx1-ubyte.gz", header=8)
    rows = stream(0, "wrong-label-rows").permutation(len(labels))[:count]
    return Sample([Image.fromarray(pixels[row]).convert("RGB") for row in rows], labels[rows])


def _read_idx(path: Path, header: int) -> np.ndarray:
    """The bytes of one of MNIST's files that follow its header."""
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)


def photographs(folder: Path) -> Sample:
    """The photographs of a folder by class, and then in the order of the numbers in their names."""
    paths = sorted(folder.glob("*/*.jpg"), key=lambda path: (path.parent, len(path.name), path))
    _, labels = np.unique([path.parent.name for path in paths], return_inverse=True)
    return Sample([Image.open(path).convert("RGB") for path in paths], labels)


def held_out_photographs(sample: Sample) -> list[Image.Image]:
    """The second half of each class. The thresholds for copies were chosen on the first."""
    images = []
    for label in np.unique(sample.labels):
        _, later = np.array_split(np.flatnonzero(sample.labels == label), 2)
        images += [sample.images[row] for row in later]
    return images


def prepared(images: list[Image.Image], side: int) -> np.ndarray:
    return np.stack([square(image, side) for image in images])


def engine(precision: Precision = "float32") -> Engine:
    return start_engine(CPU, Machine(), precision, True)


@cache
def _describer(size: int, precision: Precision) -> Describer:
    return Describer(MODEL, size, engine(precision))


def described(images: list[Image.Image], size: int, precision: Precision = "float32") -> Described:
    """The features that `difficulty` gives. They are cached, with the time that they first took."""
    keys = [files.fingerprint(np.asarray(image))[:32] for image in images]
    image_of = dict(zip(keys, images, strict=True))
    known = ImageCache(FOLDER / f"features-{size}-{precision}")
    missing = known.missing(keys)
    if missing:
        known.add(missing, _timed_features([image_of[key] for key in missing], size, precision))
    return Described(known.gather(keys, "features"), known.gather(keys, "seconds").sum())


def _timed_features(
    images: list[Image.Image], size: int, precision: Precision
) -> Iterator[files.Arrays]:
    """Each image's features, and its share of its batch's CPU seconds."""
    describe = _describer(size, precision)
    for start in range(0, len(images), describe.batch):
        batch = images[start : start + describe.batch]
        started = time.process_time()
        vectors = describe([square(image, size) for image in batch])
        seconds = (time.process_time() - started) / len(batch)
        for vector in vectors:
            yield {"features": vector, "seconds": np.array(seconds)}


def greys(images: list[Image.Image], photographs: bool = False) -> Greys:
    # `GREY_SIZES` has the side for thumbnails, and then that for photographs.
    return of_images(images, GREY_SIZES[photographs])


def quick(features: np.ndarray, labels: np.ndarray, found: files.Arrays) -> np.ndarray:
    """The scores of effort `quick`, given the copies that were `found`."""
    together = groups.together(found)  # Copies must not vouch for each other's labels.
    return label_support(features, labels, CPU, together, found["neighbours"])["support"]


def moved(count: int, draw: int) -> np.ndarray:
    """Return the mask of the labels that are to be made wrong."""
    return stream(draw, "wrong-labels").permutation(count) < MOVED_SHARE * count


def auroc_columns(auroc: Interval, gain: Interval) -> Row:
    return {
        "auroc": auroc.value,
        "ci_low": auroc.low,
        "ci_high": auroc.high,
        "gain": gain.value,
        "gain_low": gain.low,
        "gain_high": gain.high,
    }


def summary(aurocs: pd.Series, baseline: pd.Series) -> Row:
    """The mean over the draws, and the paired gain over `baseline`, with 95% intervals."""
    columns = auroc_columns(mean_interval(aurocs), mean_interval(aurocs - baseline))
    return {"draws": len(aurocs), **columns}


def report(name: str, rows: list[Row]) -> None:
    """Write a benchmark's table, and print it."""
    table = FOLDER / f"{name}.csv"
    write_csv(table, pd.DataFrame(rows), 4)
    print(table.read_text(encoding="utf-8"), end="")
