"""Leave out the segmentation masks that lie among the images of a folder.

File names such as `7.jpg` and `7_mask.png` suggest pairs of an image and its mask. Pairs with the
same naming pattern are accepted or rejected together, from the pixels of a few of them.

Otherwise, in a layout of class folders, each mask would count as an image of its folder's class.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from learnorder.own.ingest.entries import Entry, looks_like_image
from learnorder.own.ingest.opening import Unreadable, opened

MASK_WORDS = r"masks?|seg|segmentations?|gt|ground_?truth|labels?|annotations?|trimaps?"
# The parts of a path in which a mask may differ from its image.
ROLE = re.compile(
    rf"[_ .-]?(?<![a-z])(?:({MASK_WORDS})|images?|imgs?)(?![a-z])"  # A word, as in `masks/`.
    r"|(?<=[\d)]_mask)_\d"  # The number of one of several masks, as in `7_mask_1`.
    r"|\.\w+$"  # The extension.
)
LEADING_PUNCTUATION = re.compile(r"(^|/)[/_ .-]+")
TRIED_PAIRS = 5
MOST_SHADES = 16  # A mask has at most this many grey levels, apart from soft edges.
SOFT_MASKS_FLATNESS = 0.8  # The least flatness if the name says "mask", to allow for soft edges.


class NameForm(NamedTuple):
    """A path's naming pattern: the words in it that suggest a mask, and its extension."""

    mask_words: str
    extension: str


class Pair(NamedTuple):
    """The path of a possible mask, and that of its image."""

    mask: str
    image: str


class Appearance(NamedTuple):
    size: tuple[int, int]
    flatness: float  # The share of the pixels that have one of the `MOST_SHADES` commonest levels.


def without_masks(entries: list[Entry], file_of: Callable[[str], Path]) -> list[Entry]:
    """Mark the masks as skipped. `file_of` gives the file that an entry's path stands for."""
    images = [entry.path for entry in entries if not entry.fault and looks_like_image(entry.path)]
    masks: set[str] = set()
    for (mask_form, image_form), pairs in _pairs_by_form(images).items():
        if len(mask_form.mask_words) < len(image_form.mask_words):
            continue  # Pairs come both ways round, and `7.jpg` is not the mask of `7_mask.png`.
        least_flatness = SOFT_MASKS_FLATNESS if mask_form.mask_words else 1
        if _are_masks(pairs, file_of, least_flatness):
            masks.update(pair.mask for pair in pairs)
    fault = "it is another image's mask"
    return [Entry(entry.path, fault=fault) if entry.path in masks else entry for entry in entries]


def _pairs_by_form(paths: list[str]) -> dict[tuple[NameForm, NameForm], list[Pair]]:
    """Return the possible (mask, image) pairs, grouped by the naming patterns of the two.

    Files are namesakes if their paths differ only in what `ROLE` matches. Each is paired, as a
    mask, with the namesake whose `NameForm` sorts first: one with no mask word, if there is one.
    For example, `cat/images/7.jpg` and `cat/masks/7.png` both come down to `cat/7`.
    """
    namesakes = defaultdict(list)
    for path in paths:
        without_role = ROLE.sub("", path.lower())
        namesakes[LEADING_PUNCTUATION.sub(r"\1", without_role)].append(path)

    pairs = defaultdict(list)
    for same in namesakes.values():
        if len(same) < 2:
            continue
        for mask in same:
            image = min((path for path in same if path != mask), key=_name_form)
            pairs[_name_form(mask), _name_form(image)].append(Pair(mask, image))
    return pairs


def _name_form(path: str) -> NameForm:
    lower = path.lower()
    # `findall` gives only the one group in `ROLE`: a mask word, or "" for any other match.
    return NameForm(mask_words="".join(ROLE.findall(lower)), extension=lower.rpartition(".")[2])


def _are_masks(pairs: list[Pair], file_of: Callable[[str], Path], least_flatness: float) -> bool:
    """Whether most of a few evenly spaced pairs look like a mask and its image."""
    tried = pairs[:: max(len(pairs) // TRIED_PAIRS, 1)]
    votes = sum(_is_mask(file_of(mask), file_of(image), least_flatness) for mask, image in tried)
    return votes > len(tried) / 2


def _is_mask(mask_file: Path, image_file: Path, least_flatness: float) -> bool:
    try:
        mask = _appearance(mask_file)
        image = _appearance(image_file)
    except (Unreadable, Image.DecompressionBombError):
        return False
    is_flat = mask.flatness >= least_flatness and mask.flatness > image.flatness
    return mask.size == image.size and is_flat


def _appearance(path: Path) -> Appearance:
    with opened(path) as image:
        _shades, counts = np.unique(np.asarray(image.convert("F")), return_counts=True)
        commonest = np.sort(counts)[-MOST_SHADES:]
        return Appearance(image.size, commonest.sum() / counts.sum())
