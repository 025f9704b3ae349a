"""How many planted copies are found, and how many other pairs are called copies.

A real copy that was not planted counts as wrong, so the precision is a lower bound.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from learnorder.benchmark import planting, samples
from learnorder.benchmark.planting import Edit, Planted
from learnorder.benchmark.samples import Row
from learnorder.core import files
from learnorder.core.calls import reported
from learnorder.features import copies, groups
from learnorder.own.ingest.decode import read_rgb
from learnorder.own.ingest.listing import THUMBNAIL

# The search lists pairs of rows, the lower first, each of the kind "exact", "copy" or "similar".
# To plant a copy is to add an edited version of an image to the set, after all the originals.
Pair = tuple[int, int]
NOTHING = Planted([], np.empty(0, int))
TIMED_IN_FLOAT32 = 64  # How many images are timed in float32: a whole number of batches.


class Search(NamedTuple):
    """What one search found, its CPU seconds, and those of its features."""

    kinds: dict[Pair, str]
    largest_group: int  # The most images that the pairs join, and so keep on one side of a split.
    seconds: float
    feature_seconds: float

    def sure(self) -> list[Pair]:
        """The pairs that were called exact or a copy."""
        return [pair for pair, kind in self.kinds.items() if kind != "similar"]


def _size(photographs: bool) -> int:
    return samples.PHOTOGRAPH_SIZE if photographs else samples.THUMBNAIL_SIZE


def search(images: list[Image.Image], photographs: bool) -> Search:
    """Search as `difficulty` does, with features in the processor's fastest precision."""
    features, feature_seconds = samples.described(images, _size(photographs), "auto")
    started = time.process_time()
    found = copies.find(features, samples.greys(images, photographs), samples.CPU)
    seconds = time.process_time() - started
    pairs = [(one, other) for one, other in found["pairs"].tolist()]
    kinds = dict(zip(pairs, found["kinds"].tolist(), strict=True))
    largest_group = int(np.bincount(groups.together(found)).max())
    return Search(kinds, largest_group, seconds, feature_seconds)


def float32_seconds(images: list[Image.Image], photographs: bool) -> float:
    """Return the seconds that the features would take in float32, from the first few images."""
    timed = images[:TIMED_IN_FLOAT32]
    _, seconds = samples.described(timed, _size(photographs), "float32")
    return seconds * len(images) / len(timed)


def measure(
    name: str, originals: list[Image.Image], planted: Planted = NOTHING, edits: Sequence[Edit] = ()
) -> Row:
    """Search the originals and the copies that were `planted`, by these `edits` in turn.

    Returns:
        A row of the table. Of the planted pairs, `listed` is the share that was found as any kind,
        and `called_copy` the share that was found as exact or a copy. Each edit has a column with
        its own `listed`. `others` counts the sure pairs that were not planted. `second_search`
        counts the sure pairs that show after one image of each has been removed.
    """
    photographs = bool(np.median([min(image.size) for image in originals]) > THUMBNAIL)
    images = originals + planted.copies
    found = search(images, photographs)
    others = _not_planted(found, len(originals), planted)
    _save_for_a_look(name, images, others)
    removed = {one for one, _ in found.sure()}
    rest = [image for row, image in enumerate(images) if row not in removed]
    again = search(rest, photographs) if removed else found
    row: Row = {
        "dataset": name,
        "images": len(originals),
        "planted": len(planted.copies),
        "listed": np.nan,
        "called_copy": np.nan,
        "others": len(others),
        "precision": np.nan,
        "similar": len(found.kinds) - len(found.sure()),
        "second_search": len(again.sure()),
        "largest_group": found.largest_group,
        "time_beside_features": found.seconds / found.feature_seconds,
        "time_beside_float32": found.seconds / float32_seconds(images, photographs),
    }
    if not planted.copies:
        return row

    wanted = [(source, len(originals) + n) for n, source in enumerate(planted.rows.tolist())]
    kinds = np.array([found.kinds.get(pair, "") for pair in wanted])
    is_listed = kinds != ""
    is_called = np.isin(kinds, ["exact", "copy"])
    row["listed"] = is_listed.mean()
    row["called_copy"] = is_called.mean()
    row["precision"] = is_called.sum() / max(is_called.sum() + len(others), 1)
    for place, edit in enumerate(edits):
        row[edit.__name__] = is_listed[place :: len(edits)].mean()
    return row


def _not_planted(found: Search, count: int, planted: Planted) -> list[Pair]:
    """The other sure pairs. A planted copy stands for its original, so a real pair counts once."""
    sources = [*range(count), *planted.rows.tolist()]
    pairs = set()
    for one, other in found.sure():
        first, second = sorted([sources[one], sources[other]])
        if first != second:
            pairs.add((first, second))
    return sorted(pairs)


def _save_for_a_look(name: str, images: list[Image.Image], pairs: list[Pair]) -> None:
    for one, other in pairs:
        both = np.hstack([np.asarray(images[row].resize((256, 256))) for row in (one, other)])
        with files.atomic(samples.FOLDER / "not_planted" / name / f"{one}-{other}.png") as path:
            Image.fromarray(both).save(path, "PNG")


def of_every_kind(name: str, images: list[Image.Image], count: int) -> Row:
    return measure(name, images, planting.plant(images, count), planting.KINDS)


def of_plain_copies(name: str, images: list[Image.Image]) -> list[Row]:
    rows = []
    for codec in ("JPEG", "WEBP"):
        planted = planting.plant_plain(images, codec)
        rows.append(measure(f"{name}_plain_{codec.lower()}", images, planted, planting.PLAIN_KINDS))
    return rows


def of_different_images(photographs: list[Image.Image]) -> list[Row]:
    """Sets of images that look alike, and among which none is a copy."""
    larger = [planting.compressed(image, "JPEG", 85) for image in planting.fixed_camera(100, 256)]
    return [
        measure("fixed_camera", planting.fixed_camera(300, 64)),
        measure("fixed_camera_jpeg", larger),
        measure("dark_and_blurred", planting.dark_and_blurred(photographs[::3])),
        measure("forms", planting.forms(100)),
    ]


def images_in(folder: Path) -> list[Image.Image]:
    """Read the PNG and JPEG files at any depth below a folder."""
    suffixes = (".png", ".jpg", ".jpeg")
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    return [read_rgb(path) for path in paths]


def main() -> None:
    parser = samples.parser(__spec__.name, __doc__, "cifar10", "fashion", "photos")
    parser.add_argument("--more", type=Path, nargs="+", default=[], help="folders of PNG or JPEG")
    args = parser.parse_args()
    with reported():
        samples.engine()  # Called for its effect: it sets the process's options as a job does.
        rows = []
        for name in ("cifar10", "fashion"):  # The thresholds were chosen on other thumbnails.
            images = samples.thumbnails(name, getattr(args, name), 2000).images
            rows.append(of_every_kind(name, images, 420))
        photographs = samples.held_out_photographs(samples.photographs(args.photos))
        rows.append(measure("photos_as_they_are", photographs))
        rows.append(of_every_kind("photos", photographs, 210))
        rows += of_plain_copies("photos", photographs)
        rows += of_different_images(photographs)
        for folder in args.more:
            images = images_in(folder)
            rows.append(of_every_kind(folder.name, images, min(len(images), 70)))
            rows += of_plain_copies(folder.name, images)
        samples.report("near_copies", rows)


if __name__ == "__main__":
    main()
