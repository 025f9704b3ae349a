"""One self-contained page about the scores. Its size is bounded, whatever the data set's."""

import io
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.orders.pool import Pool
from learnorder.own import warnings
from learnorder.own.ingest.prepare import read_listed
from learnorder.own.ingest.rows import Joined, labels_differ
from learnorder.reporting import page, style

# Base64 makes the thumbnails 9.3 MB. The rest of the 20 is for names, at their longest.
THUMBNAIL_BYTES = 7_000_000
THUMBNAIL_SIDE = 160
GALLERY_IMAGES = 4_000
PER_END, SUSPECTS, NEIGHBOURS, DUPLICATES = 6, 40, 5, 60


class Shown(NamedTuple):
    row: int
    path: str
    label: str
    score: float


def shrunk(image: Image.Image, budget: int) -> bytes:
    """The largest WebP thumbnail within `budget` bytes."""
    side = min(THUMBNAIL_SIDE, max(image.size))
    image.info.clear()
    while True:
        image.thumbnail((side, side))
        buffer = io.BytesIO()
        image.save(buffer, "WEBP", quality=90 if side <= 64 else 75)
        if buffer.tell() <= budget or side <= 8:
            return buffer.getvalue()
        side = side * 3 // 4


def _histogram(name: str, score: np.ndarray, suspect: np.ndarray) -> str:
    figure = style.canvas(2.2)
    axes = figure.subplots()
    axes.hist(
        [score[suspect], score[~suspect]],
        np.linspace(0, 1, 41).tolist(),
        stacked=True,
        color=style.COLOURS[1::-1],
        label=["Likely wrong label", "Other images"],
        rwidth=0.9,
    )
    axes.set(xlabel=f"{name.capitalize()}, from hard to easy", ylabel="Images", xlim=(0, 1))
    axes.locator_params("y", integer=True)
    style.legend(figure)
    return page.picture(figure)


def main(
    listing: Path,
    data: Path,
    scores: Path,
    about: dict[str, Any],
    name: str,
    output: Path,
) -> None:
    joined, stored = Joined(listing, data), files.load_all(scores)
    score, suggested = stored["score"], stored["suggested"]

    def shown(rows: Any) -> list[Shown]:
        return [Shown(row, *joined.entry(row)[:2], score[row]) for row in rows if row >= 0]

    def distinct(rows: np.ndarray) -> np.ndarray:
        """Without later copies of an image."""
        return rows[np.sort(np.unique(joined.groups[rows], return_index=True)[1])]

    classes, per_end = [], min(PER_END, GALLERY_IMAGES // (2 * len(joined.names)))
    for members in Pool(joined.labels).classes():
        ranked = distinct(members[np.argsort(score[members], kind="stable")])
        classes.append(
            {
                "name": joined.names[joined.labels[members[0]]],
                "count": len(members),
                "mean": score[members].mean(),
                "quartiles": np.quantile(score[members], [0.25, 0.75]),
                "suspects": int((suggested[members] >= 0).sum()),
                "hardest": shown(ranked[: min(per_end, (len(ranked) + 1) // 2)]),
                "easiest": shown(ranked[::-1][: min(per_end, len(ranked) // 2)]),
            }
        )
    doubted = np.flatnonzero(suggested >= 0)
    suspects = [
        (
            image,
            joined.names[suggested[image.row]],
            shown(stored["nearest"][image.row, :NEIGHBOURS]),
        )
        for image in shown(distinct(doubted[np.argsort(stored["support"][doubted])])[:SUSPECTS])
    ]
    copies, row_of = joined.duplicates(), dict(zip(joined.images, joined.rows, strict=True))
    duplicates = [
        (shown([row_of[same[0]]])[0], same, labels_differ(same)) for same in copies[:DUPLICATES]
    ]
    tiles = 2 * per_end * len(classes) + (1 + NEIGHBOURS) * len(suspects) + len(duplicates)

    @cache
    def thumbnail(row: int) -> str:
        entry = joined.entry(row)
        image = read_listed(joined.root / entry.path, entry.digest)
        return page.embedded(shrunk(image, THUMBNAIL_BYTES // tiles), "webp")

    accuracy = files.load_record(scores)["accuracy"]
    warnings.log_all(notes := warnings.of_difficulty(joined, accuracy))
    # Ranks would make a flat histogram.
    charted = "support" if about["effort"] == "standard" else "score"
    page.render(
        "own/difficulty/page.html.j2",
        output,
        name=name,
        about=about,
        count=len(score),
        side=files.load_record(data)["side"],
        accuracy=accuracy,
        notes=notes,
        histogram=_histogram(charted, stored[charted], suggested >= 0),
        classes=sorted(classes, key=lambda item: (item["mean"], item["name"])),
        suspects=suspects,
        suspect_count=len(doubted),
        duplicates=duplicates,
        duplicate_count=len(copies),
        conflict_count=sum(map(labels_differ, copies)),
        thumbnail=thumbnail,
        skipped=joined.skipped,
        skipped_file="skipped.csv",
    )
