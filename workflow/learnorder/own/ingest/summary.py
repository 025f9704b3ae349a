"""Describe a listing in a few lines, so that a misreading shows before the long work starts.

Every command on a user's images prints these lines first. `images` are the entries that are read,
and `skipped` those with a `fault`, which is the reason. The split "" means no split.
`naming(text, names)` gives one line that quotes a few of the names, or no line if there are none.
"""

import re
from collections import Counter
from pathlib import PurePosixPath

from learnorder.own.ingest.entries import Entry, first_split, looks_like_image, split_in
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.unread import unpacked_name
from learnorder.reporting.text import brief, naming, printable

MAX_CLASSES_SHOWN = 12
MAX_REASONS_SHOWN = 5
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
LIST_SUFFIXES = (".txt", ".lst", ".csv", ".tsv", ".json", ".jsonl", ".xlsx")


def summary(listing: Listing) -> list[str]:
    """Return lines on the layout, classes, splits and skipped files, and then any warnings."""
    images = listing.images
    skipped = [entry for entry in listing.entries if entry.fault]
    lines = [
        f"Layout: {listing.layout}",
        f"Classes: {_classes(images)}",
        f"Splits: {_splits(images)}",
    ]
    groups = {entry.group for entry in images if entry.group}
    if groups:
        lines.append(f"Groups: {len(groups):,}, each of which stays on one side of every split")
    return [
        *lines,
        *skip_reasons(skipped),
        *listing.notes,
        *_unread_containers(images, skipped),
        *_unread_lists(skipped),
        *_split_warnings(images, skipped),
        *_untrained_classes(images),
    ]


def one_line(text: str) -> str:
    """Escape the control characters in users' names, which a terminal would act on."""
    return CONTROL_CHARACTER.sub(lambda found: repr(found.group()).strip("'"), printable(text))


def _classes(images: list[Entry]) -> str:
    sizes = Counter(entry.label for entry in images)
    named = [f"{brief(name)} ({sizes[name]:,})" for name in sorted(sizes)[:MAX_CLASSES_SHOWN]]
    if len(sizes) > MAX_CLASSES_SHOWN:
        named.append(f"and {len(sizes) - MAX_CLASSES_SHOWN:,} more")
    return ", ".join(named)


def _splits(images: list[Entry]) -> str:
    sizes = Counter(entry.split for entry in images)
    if sizes.keys() <= {""}:
        return "none"
    present = [split for split in ("train", "val", "test", "") if sizes[split]]
    return ", ".join(f"{split or 'none'} {sizes[split]:,}" for split in present)


def skip_reasons(skipped: list[Entry]) -> list[str]:
    """Return a line for each of the commonest reasons, with the first file that it applies to."""
    example: dict[str, str] = {}
    for entry in skipped:
        example.setdefault(entry.fault, entry.path)
    reasons = Counter(entry.fault for entry in skipped).most_common()
    lines = [
        f"Skipped: {count:,}, such as '{brief(example[reason])}': {reason}"
        for reason, count in reasons[:MAX_REASONS_SHOWN]
    ]
    rest = sum(count for _, count in reasons[MAX_REASONS_SHOWN:])
    if rest:
        lines.append(f"Skipped for other reasons: {rest:,}")
    return lines


def _unread_containers(images: list[Entry], skipped: list[Entry]) -> list[str]:
    """Warn of skipped containers, except those whose unpacked contents were read.

    `train.zip` needs no warning beside a folder `train/`, nor `train.tar.gz` beside `train.tar`.
    """
    containers = {}  # Each one's path without its suffixes, by its path.
    for entry in skipped:
        if name := unpacked_name(entry.path):
            containers[entry.path] = name
    if not containers:
        return []
    top_folders = {entry.path.partition("/")[0] for entry in images}
    files = {entry.path.partition("#")[0] for entry in images}
    read = top_folders | set(map(unpacked_name, files))
    unread = [path for path, name in containers.items() if name not in read]
    return naming("Warning: files that may hold more images, and are not read", unread)


def _unread_lists(skipped: list[Entry]) -> list[str]:
    """Name the skipped files whose names suggest that they list a split."""
    lists = []
    for entry in skipped:
        if entry.path.lower().endswith(LIST_SUFFIXES):
            name = PurePosixPath(entry.path.rpartition("#")[2]).stem
            if split_in(name) or name.lower().startswith(("train", "test")):
                lists.append(entry.path)
    return naming("Warning: lists that may give splits, and are not used", lists)


def _folder_split(entry: Entry) -> str:
    """Return the split that the entry's folders name. Its class folder does not count."""
    *folders, _ = entry.path.split("/")
    return first_split(name for name in folders if name != entry.label)


def _split_warnings(images: list[Entry], skipped: list[Entry]) -> list[str]:
    """Warn of a split whose images are all skipped, and of splits' folders that are not used."""
    splits = {entry.split for entry in images}
    # Images of one folder and label give the same answer, so the dictionary keeps only one.
    one_in_each_folder = {(entry.path.rpartition("/")[0], entry.label): entry for entry in images}
    folders = set(map(_folder_split, one_in_each_folder.values())) - {""}
    skipped_by_split = Counter(
        entry.split or _folder_split(entry)
        for entry in skipped
        if entry.split or looks_like_image(entry.path)
    )
    lost_splits = skipped_by_split.keys() - splits - folders - {""}
    warnings = [
        f"Warning: the split {split} is left out: all {skipped_by_split[split]:,} are skipped."
        for split in sorted(lost_splits)
    ]
    if splits == {""} and len(folders) > 1:
        warnings.append(
            f"Warning: the images lie in folders for {' and '.join(sorted(folders))}, but count "
            "as one set. To keep them apart, give a table with a column 'split'."
        )
    return warnings


def _untrained_classes(images: list[Entry]) -> list[str]:
    trained = {entry.label for entry in images if entry.split == "train"}
    others = sorted({entry.label for entry in images} - trained)
    if not trained or not others:
        return []
    example = brief(others[0])
    return [f"Warning: classes with no training image: {len(others):,}, such as '{example}'."]
