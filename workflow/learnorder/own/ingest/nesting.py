"""Decide which folder names an image's class, where class folders hold further folders.

In `cat/video7/1.jpg`, the *outer* folder `cat` is the class. In `pet/cat/1.jpg`, it may be the
*inner* one. A split's folder, as in `train/pet/cat/1.jpg`, counts as neither. layouts.py calls
`with_classes` on what folder.py has listed, with the user's setting `class_folder`.
"""

import re
import shlex
from collections import Counter, defaultdict
from pathlib import Path

from learnorder.errors import UserError
from learnorder.own.ingest.entries import SPLITS, Entry, looks_like_image
from learnorder.own.ingest.folder import WRAPPERS

NO_CLASSES = WRAPPERS | SPLITS.keys()  # An inner folder with such a name is never a class.
DATA_FOLDER = re.compile(r"^(data|images?|imgs?|raw)$|data.?set")
DOMINANT_SHARE = 0.8  # A folder with more of the images than this may be the data set itself.


def with_classes(entries: list[Entry], root: Path, class_folder: str | None) -> list[Entry]:
    """Label the entries by their outer folder, their inner one or both, as `class_folder` says.

    The entries arrive labelled by their outer folders. If the setting is None, decide from the
    folders' names, and raise a `UserError` if they are ambiguous.
    """
    if class_folder is None:
        images = [entry for entry in entries if not entry.fault and looks_like_image(entry.path)]
        _refuse_repository(images, root)
        class_folder = "inner" if _inner_folders_are_classes(images) else "outer"
    if class_folder == "both":
        return [_labelled_by_both(entry) for entry in entries]
    if class_folder == "inner":
        return [_labelled_by_inner(entry) for entry in entries]
    return entries


def _labelled_by_both(entry: Entry) -> Entry:
    return entry._replace(label=f"{entry.label}/{_inner_folder(entry)}".strip("/"))


def _labelled_by_inner(entry: Entry) -> Entry:
    if entry.fault:
        return entry
    return entry._replace(label=_inner_folder(entry) or entry.label)


def _inner_folder(entry: Entry) -> str:
    """Return the deepest folder below the outer one that could be a class, or ""."""
    outer_depth = 2 if entry.split else 1
    below = entry.path.split("/")[outer_depth:-1]
    for name in reversed(below):
        if name.lower() not in NO_CLASSES:
            return name
    return ""


def _refuse_repository(images: list[Entry], root: Path) -> None:
    """Stop if one folder seems to be the data set, beside folders of examples or figures."""
    sizes = Counter(entry.label for entry in images if not entry.split)
    for name, size in sizes.most_common():
        is_suspect = DATA_FOLDER.search(name.lower()) or size > DOMINANT_SHARE * len(images)
        if not is_suspect:
            continue
        inner = {_inner_folder(entry) for entry in images if entry.label == name}
        if len(inner) > 1 and "" not in inner:  # All its images lie in several inner folders.
            raise UserError(
                f"'{name}' holds {size:,} of the {len(images):,} images, in folders such as "
                f"'{min(inner)}'. If those are the classes, give "
                f"images={shlex.quote(str(root / name))}. If '{name}' is a class, add "
                "class_folder=outer to --config."
            )


def _inner_folders_are_classes(images: list[Entry]) -> bool:
    """Whether the inner folders are finer classes, rather than patients or videos.

    Finer classes recur in each split. Patients and videos do not, and their names usually hold
    numbers. Raise a `UserError` if the names do not settle it.
    """
    pairs_of_split = defaultdict(set)  # Each pair is an outer folder and an inner one.
    for entry in images:
        inner = _inner_folder(entry)
        if not inner:
            return False
        pairs_of_split[entry.split].add((entry.label, inner))

    pairs = set().union(*pairs_of_split.values())
    outer_names = {outer for outer, _ in pairs}
    inner_names = {inner for _, inner in pairs}
    if len(pairs) == len(outer_names):  # Each outer folder holds a single inner one.
        return False

    share_names = len(inner_names) < len(pairs)  # As `cat/day` and `dog/day` do.
    have_numbers = all(re.search(r"\d", name) for name in inner_names)
    if len(pairs_of_split) > 1:
        recur_across_splits = len(pairs) < sum(map(len, pairs_of_split.values()))
        if not recur_across_splits:
            return False
        one_split_has_all = pairs in pairs_of_split.values()
        if one_split_has_all and not share_names and not have_numbers:
            return True
    if have_numbers and not share_names:
        return False

    outer, inner = min(pairs)
    message = (
        f"The classes could be the outer folders, such as '{outer}', or the inner ones, such as "
        f"'{inner}'. Add class_folder=outer or class_folder=inner to --config."
    )
    if share_names:
        message += (
            " Inner folders of one name are then one class: class_folder=both keeps them apart."
        )
    raise UserError(message)
