"""One self-contained page on which to review the images. Its size is bounded."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from learnorder.core import files
from learnorder.difficulty.lead import DOUBTED
from learnorder.own import warnings
from learnorder.own.difficulty import leaks, selection
from learnorder.own.difficulty.thumbnails import LARGE, SMALL, Album
from learnorder.own.ingest.rows import Joined, as_text, labels_differ
from learnorder.reporting import page, style

TEMPLATE = "own/difficulty/page.html.j2"
PAGE_BYTES = 19_900_000
BEYOND = 300  # How far past the cut-off the ranking goes on.
NEIGHBOURS = 4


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


def _fill(
    album: Album, lists: dict[str, list[Any]], classes: list[dict[str, Any]], scores: files.Arrays
) -> dict[str, Any]:
    """What the page's script shows. If not all fits, each list keeps its beginning."""
    ends = [
        [[row for row in each[end] if album.take([row], SMALL)] for end in ("easiest", "hardest")]
        for each in classes
    ]
    shown: dict[str, list[Any]] = {name: [] for name in lists}
    for names in (["flagged", "leaks", "copies"], ["beyond"]):
        for place, items in enumerate(zip_longest(*(lists[name] for name in names))):
            for name, item in zip(names, items, strict=True):
                rows = item[:2] if isinstance(item, tuple) else [item]
                if item is not None and len(shown[name]) == place and album.take(rows, LARGE):
                    shown[name].append(item)
    nearest = {}
    for row in shown["flagged"]:
        near = [other for other in scores["nearest"][row].tolist() if other >= 0][:NEIGHBOURS]
        nearest[row] = near if album.take(near, SMALL) else []
    joined, images = album.joined, {}
    rivals = scores.get("rival", scores["suggested"])  # Older files have only the suggestions.
    for row, picture in album.pictures().items():
        entry = joined.entry(row)
        images[row] = {
            "path": as_text(entry.path),
            "label": int(joined.labels[row]),
            "split": entry.split,
            "score": round(float(scores["score"][row]), 3),
            "support": round(float(scores["support"][row]), 3),
            "rival": int(rivals[row]),
            "picture": picture,
        }
    return shown | {"ends": ends, "nearest": nearest, "images": images}


def main(
    listing: Path,
    data: Path,
    scores: Path,
    copies: Path,
    about: dict[str, Any],
    name: str,
    commands: dict[str, str],
    output: Path,
) -> None:
    joined, stored, copied = Joined(listing, data), files.load_all(scores), files.load_all(copies)
    splits, groups = files.load(data, "splits"), copied["groups"]
    kept = np.array([entry.kept for entry in joined.images])[joined.positions]
    flagged, beyond = selection.ranking(stored, kept)
    leaked, others = selection.pairs(joined.labels, splits, copied, kept)
    classes = selection.classes(joined, stored["score"], groups, flagged)
    lists: dict[str, list[Any]] = {"flagged": flagged.tolist(), "leaks": leaked, "copies": others}
    lists["beyond"] = beyond[:BEYOND].tolist()
    accuracy, exact = files.load_record(scores)["accuracy"], joined.duplicates()
    warnings.log_all(notes := warnings.of_difficulty(joined, groups, accuracy))
    # Ranks would make a flat histogram.
    charted = "support" if about["effort"] == "standard" else "score"
    is_flagged = np.isin(np.arange(len(groups)), flagged)
    values = {
        "name": name,
        "about": about,
        "commands": commands,
        "count": len(groups),
        "kept": int(kept.sum()),
        "side": files.load_record(data)["side"],
        "accuracy": accuracy,
        "leak": leaks.sentence(splits, groups),
        "notes": notes,
        "cut_off": DOUBTED,
        "histogram": _histogram(charted, stored[charted], is_flagged),
        "classes": sorted(classes, key=lambda item: (item["mean"], item["name"])),
        "labels": [as_text(label) for label in joined.names],
        "totals": {key: len(items) for key, items in lists.items()},
        "duplicate_count": len(exact),
        "conflict_count": sum(map(labels_differ, exact)),
        "skipped": joined.skipped,
        "skipped_file": "skipped.csv",
    }
    bare = page.filled(TEMPLATE, **values, shown={key: [] for key in lists})
    album = Album(joined, PAGE_BYTES - len(bare.encode()) - 10 * len(classes))
    page.render(TEMPLATE, output, **values, shown=_fill(album, lists, classes, stored))
