"""Judge whether two images are copies of one picture, similar, or unrelated.

Their small grey pictures are aligned and compared first. That settles a pair of thumbnails, whose
grey pictures have the full resolution. Other pairs that match are then compared in `closeup`.

A `Picture` holds an image's *grey picture*, a small grey square, as `pixels`. Its `size` is that of
the file, and its `side` is the resolution at which the grey picture has real detail. A *thumbnail*
is a file with no side above `THUMBNAIL` pixels, and any other is *large*.

To align two pictures is to find a *warp*: an affine 3×3 matrix from the pixels of one to those of
the other. We first try very coarse *views* of crops, turned every way, and then SIFT key points.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from learnorder.features import closeup
from learnorder.features.align import SAME_SCALE, ImagePair
from learnorder.features.edges import Edges, agree_between_edges
from learnorder.features.filters import shrunk_alike
from learnorder.features.overlay import (
    RIM,
    by_key_points,
    by_views,
    refined,
    refined_on_edges,
    rescaling,
    warped,
)
from learnorder.features.picture import THUMBNAIL, Picture
from learnorder.features.pixels import local_mean, to_grey
from learnorder.features.regions import differs_at_a_glance

KINDS = "exact", "copy", "similar", ""  # From the most certain down. "" means unrelated.

# Thresholds on the correlation of two pictures' coarse views (see `picture`).
FIT = 0.88  # From here up, the pair is aligned and compared.
CLOSE_FIT = 0.95  # From here up, differing edges may be an artefact of shrinking,
MUCH_SMALLER = 2  # provided that one file's side is this many times shorter.

# Thresholds on the number of matching key points.
SOME_POINTS = 5  # With this many, the pair is aligned and compared.
SECOND_SHOT = 10  # With this many, the pair is at least similar.

MAX_ZOOM = 2.5  # Pictures whose scales differ by this factor or more are not compared.
COVERED = 0.75  # The least share of the more tightly cropped picture that the other must cover.
CORNERS = 110  # Below this value of `Edges.corners`, a picture is plain and must match better.
FITTED_AT = 48, 128  # The sides at which the warp between large images is refined, in turn.

# Upper limits on the mismatch of two pictures' edges, which is 1 minus their correlation.
WORTH_READING = 0.25  # For the full-size files to be read and compared.
ALIKE = 0.15  # For the pictures to be similar.
COPY = 0.05  # For a thumbnail and its copy.
PATCH = 0.6  # For the worst patch of a thumbnail and its copy.


class Verdict(NamedTuple):
    """One of `KINDS`, and the correlation of the two pictures' edges."""

    kind: str
    similarity: float


UNRELATED = Verdict("", 0.0)


class Overlay(NamedTuple):
    """Two aligned grey pictures. `shared` is the mask of the pixels where they overlap."""

    first: np.ndarray
    second: np.ndarray
    shared: np.ndarray
    warp: np.ndarray  # From the pixels of the picture that was given first to the other's.


def rank(verdict: Verdict) -> tuple[int, float]:
    """A key that sorts the surest verdicts first."""
    return KINDS.index(verdict.kind), -verdict.similarity


def judge(one: Picture, other: Picture) -> Verdict:
    """Return `copy`, `similar` or unrelated. The order of the two arguments does not matter."""
    one, other = sorted((one, other), key=Picture.sort_key)
    fit, warp = by_views(one, other)
    verdict = _judge_at(one, other, warp) if fit >= FIT else UNRELATED
    # The views match closely but the edges do not, which aliasing could explain.
    if fit >= CLOSE_FIT and verdict.similarity < 1 - WORTH_READING:
        verdict = min(verdict, _judge_as_shrunk(one, other, warp), key=rank)
    if verdict.kind == "copy" or max(one.side, other.side) <= THUMBNAIL:
        return verdict
    if verdict.kind and verdict.similarity >= 1 - COPY and _are_large(one, other):
        return verdict  # They are well aligned, so key points would repeat the same comparison.

    points, warp = by_key_points(one, other)
    if points >= SOME_POINTS:
        verdict = min(verdict, _judge_at(one, other, warp), key=rank)
    if not verdict.kind and points >= SECOND_SHOT:
        return Verdict("similar", verdict.similarity)
    return verdict


def _are_large(one: Picture, other: Picture) -> bool:
    return not (one.is_thumbnail or other.is_thumbnail)


def _judge_at(one: Picture, other: Picture, warp: np.ndarray) -> Verdict:
    """Return the verdict, given an approximate `warp` from `one` to `other`."""
    overlay = _overlaid(one, other, warp)
    if overlay is None:
        return UNRELATED
    edges = Edges.of(overlay.first, overlay.second, overlay.shared)
    agreement = edges.agreement()
    mismatch = 1 - agreement
    detail = min(edges.corners() / CORNERS, 1)  # From 0 for a plain picture to 1.
    allowed = COPY * detail**1.5  # Plain pictures can match by chance, so each limit is tighter.

    is_copy = False
    if not _are_large(one, other):  # With a thumbnail, the grey pictures can prove a copy.
        is_copy = (
            mismatch <= allowed
            and edges.worst_patch() <= PATCH * detail**2
            and agree_between_edges(overlay.first, overlay.second, overlay.shared)
        )
    # A large file has more to show than its grey picture.
    if not is_copy and not (one.is_thumbnail and other.is_thumbnail):
        is_copy = mismatch <= WORTH_READING and _files_agree(one, other, overlay)
    if is_copy:
        return Verdict("copy", agreement)
    if mismatch <= min(6 * allowed, ALIKE):
        return Verdict("similar", agreement)
    return Verdict("", agreement)


def _judge_as_shrunk(one: Picture, other: Picture, warp: np.ndarray) -> Verdict:
    """Return the verdict, supposing that the smaller was shrunk a lot without antialiasing.

    Aliasing creates false edges, so the larger is shrunk in the same way before edges are compared.
    """
    smaller, larger = sorted([max(one.size), max(other.size)])
    if larger <= THUMBNAIL or larger < MUCH_SMALLER * smaller:
        return UNRELATED
    files = _read(one, other, warp)
    pair = shrunk_alike(files)
    if pair is None:
        return UNRELATED
    agreement = Edges.of(to_grey(pair.first), to_grey(pair.second), pair.shared).agreement()
    if agreement >= 1 - WORTH_READING and closeup.is_copy(files):
        return Verdict("copy", agreement)
    return UNRELATED


def _files_agree(one: Picture, other: Picture, overlay: Overlay) -> bool:
    """Whether the files are copies. They are not read if the grey pictures clearly differ."""
    has_one_scale = _have_one_scale(one, other, overlay.warp)
    if has_one_scale and differs_at_a_glance(overlay.first, overlay.second, overlay.shared):
        return False
    return closeup.is_copy(_read(one, other, overlay.warp))


def _read(one: Picture, other: Picture, warp: np.ndarray) -> ImagePair:
    """Read both files. `warp` is the one between their grey pictures."""
    first = one.read()
    second = other.read()
    warp = rescaling(other.pixels, second) @ warp @ rescaling(first, one.pixels)
    return ImagePair.of(first, second, warp)


def _have_one_scale(one: Picture, other: Picture, warp: np.ndarray) -> bool:
    """Whether the files have one scale. Otherwise, aliasing may make their grey pictures differ."""
    one_pixel = math.prod(one.size) / one.pixels.size  # File pixels for each grey pixel.
    other_pixel = math.prod(other.size) / other.pixels.size
    zoom = (abs(np.linalg.det(warp)) * other_pixel / one_pixel) ** 0.5
    return bool(abs(zoom - 1) < SAME_SCALE)


def _overlaid(one: Picture, other: Picture, warp: np.ndarray) -> Overlay | None:
    """Align two pictures at the coarser scale, in the frame of the more tightly cropped one.

    Return None if their scales differ too much, or if they overlap too little.
    """
    zoom = abs(np.linalg.det(warp)) ** 0.5
    if not 1 / MAX_ZOOM < zoom < MAX_ZOOM:
        return None
    is_swapped = zoom > 1  # Then `other` shows the scene larger, and so is the tighter crop.
    if is_swapped:
        one, other = other, one
        warp = np.linalg.inv(warp)
        zoom = 1 / zoom
    side = max(min(one.side, other.side * zoom), 4)
    first = one.shrunk(round(side))
    second = other.shrunk(round(side / zoom))
    fitted = rescaling(other.pixels, second) @ warp @ rescaling(first, one.pixels)
    if _are_large(one, other):
        for fitted_side in FITTED_AT:
            fitted = refined_on_edges(first, second, fitted, fitted_side)
    else:
        fitted = refined(first, second, fitted)
    overlap = warped(np.ones_like(second), fitted, first, cv2.BORDER_CONSTANT) > 0.5
    if overlap.mean() < COVERED:
        return None
    rim = RIM if _are_large(one, other) else 1
    shared = local_mean(overlap, 2 * rim + 1, cv2.BORDER_CONSTANT) > 0.99  # Without its rim.
    warp = rescaling(second, other.pixels) @ fitted @ rescaling(one.pixels, first)
    if is_swapped:
        warp = np.linalg.pinv(warp)
    return Overlay(first, warped(second, fitted, first), shared, warp)
