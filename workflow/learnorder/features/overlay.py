"""Ways to align one picture with another.

A *warp* is an affine 3×3 matrix that maps pixel coordinates in one picture to those in the other.
Products of warps read from the right. `by_views` and `by_key_points` each find a rough warp, and
`refined` and `refined_on_edges` make one precise.

A `Picture` is a small grey version of an image. Its *views* are very coarse pictures, with a norm
of 1, of many crops of it. The first two views are its *outlines*: what lies inside any frame, and
the whole. If one picture is a crop of another, one of its outlines matches a view of the other.
"""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from learnorder.features.picture import COARSE, Box, Picture
from learnorder.features.pixels import reduced

# The eight ways to turn and mirror a square about its centre: four flips, and each transposed.
MIRRORS = (1, 1), (-1, 1), (1, -1), (-1, -1)  # The directions across and down.
FLIPS = [np.diag([across, down, 1.0]) for across, down in MIRRORS]
TRANSPOSITION = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1]])
TURNS = FLIPS + [flip @ TRANSPOSITION for flip in FLIPS]

MATCH_RATIO = 0.8  # A key point's match must be nearer than this share of the next best's distance.
RIM = 4  # Within this many pixels of the border, soft edges depend on what lies outside it.
MIN_MATCHES = 4  # The fewest matches that a warp is fitted to.


class Match(NamedTuple):
    """A warp, and how good it is: a correlation, or a number of key points."""

    score: float
    warp: np.ndarray


NO_MATCH = Match(0, np.eye(3))


def onto(box: Box) -> np.ndarray:
    """Return the warp from the square of side 1 about the origin to the pixels of a box."""
    across = box.left + (box.width - 1) / 2
    down = box.top + (box.height - 1) / 2
    return np.array([[box.width, 0, across], [0, box.height, down], [0, 0, 1]])


def rescaling(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the warp from `source` to `target`, which are one picture at two sizes."""
    across = target.shape[1] / source.shape[1]
    down = target.shape[0] / source.shape[0]
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def warped(
    pixels: np.ndarray, warp: np.ndarray, frame: np.ndarray, border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    """Return `pixels` resampled onto the grid of `frame`. `warp` maps `frame` to `pixels`."""
    height, width = frame.shape[:2]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, warp[:2], (width, height), flags=flags, borderMode=border)


def covered(pixels: np.ndarray, warp: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """Return a mask in the shape of `frame`: 1 where the warped `pixels` cover it, else 0."""
    height, width = frame.shape[:2]
    everywhere = np.ones(pixels.shape[:2], np.uint8)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(everywhere, warp[:2], (width, height), flags=flags)


def refined(one: np.ndarray, other: np.ndarray, warp: np.ndarray, steps: int = 10) -> np.ndarray:
    """Return the warp near `warp` at which two grey pictures correlate best."""
    affine = warp[:2].astype(np.float32)
    until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 1e-4
    with suppress(cv2.error):  # It gives up on pictures that have too little in common.
        _, affine = cv2.findTransformECC(  # type: ignore[call-overload]  # A mask may be None.
            one, other, affine.copy(), cv2.MOTION_AFFINE, until, None, 1
        )
    return np.vstack([affine, [0, 0, 1]])


def refined_on_edges(
    one: np.ndarray, other: np.ndarray, warp: np.ndarray, side: int, steps: int = 10
) -> np.ndarray:
    """Refine a warp on the soft edges of two grey pictures, with `one` shrunk to this longer side.

    Soft edges still overlap if the warp is a pixel or two off. Raw pixels would mislead the search
    in pictures that are mostly smooth shading, which fits equally well in many positions.
    """
    factor = max(max(one.shape) / side, 1)
    zoom = abs(np.linalg.det(warp)) ** 0.5
    first = _soft_edges(reduced(one, factor, factor))
    other_factor = max(factor * zoom, 1)
    second = _soft_edges(reduced(other, other_factor, other_factor))
    # `start` leads from `first` back to `one`, and `given` is `warp` from `first` to `second`.
    start = rescaling(first, one)
    given = rescaling(other, second) @ warp @ start
    common = Box(*cv2.boundingRect(covered(second, given, first))).without(RIM)
    if min(common.width, common.height) <= 2 * RIM:
        return warp
    first = common.cut(first)  # Fit on the overlap alone. The warps must follow the new origin.
    shift = np.array([[1, 0, common.left], [0, 1, common.top], [0, 0, 1]])
    start = start @ shift
    given = given @ shift
    fitted = refined(first, second, given, steps)

    def misfit(candidate: np.ndarray) -> float:
        return -cv2.computeECC(first, warped(second, candidate, first))

    better = min(given, fitted, key=misfit)
    return rescaling(second, other) @ better @ np.linalg.inv(start)


def _soft_edges(pixels: np.ndarray) -> np.ndarray:
    soft = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 1)
    return soft - cv2.blur(soft, (7, 7))


def fits(picture: Picture, outlines: np.ndarray) -> np.ndarray:
    """Correlate the `outlines` of other pictures, turned every way, with each view of this one.

    The axes of the result are the other picture, its outline, the turn and the view.
    """
    rows = outlines.reshape(*outlines.shape[:2], -1)
    turned = rows.take(_turned_pixels(), axis=2)
    correlations = turned.reshape(-1, picture.views.shape[1]) @ picture.views.T
    return correlations.reshape(*turned.shape[:3], -1)


@cache
def _turned_pixels() -> np.ndarray:
    """For each of the `TURNS`, return the permutation that it applies to a view's pixels."""
    pixels = np.arange(COARSE**2).reshape(COARSE, COARSE)
    flips = [pixels[::down, ::across] for across, down in MIRRORS]
    return np.stack(flips + [flip.T for flip in flips]).reshape(len(TURNS), -1)


def by_views(one: Picture, other: Picture) -> Match:
    """Return the best match of either picture, turned any way, with a view of the other."""
    forward = _best_view(one, other)
    backward = _best_view(other, one)
    if backward.score > forward.score:
        return Match(backward.score, np.linalg.inv(backward.warp))
    return forward


def _best_view(one: Picture, other: Picture) -> Match:
    correlations = fits(one, other.outlines[None])[0]
    outline, turn, view = np.unravel_index(correlations.argmax(), correlations.shape)
    start = onto(one.box(int(view)))
    end = onto(other.box(int(outline)))
    return Match(float(correlations.max()), end @ TURNS[turn] @ np.linalg.inv(start))


def by_key_points(one: Picture, other: Picture) -> Match:
    """Return the affine warp, mirrored or not, that the most matching key points agree with."""
    first = one.key_points
    second = other.key_points
    if min(len(first.places), len(second.places)) < MIN_MATCHES:
        return NO_MATCH
    best = NO_MATCH
    for offered in (second.descriptors, _mirrored(second.descriptors)):
        starts = []
        ends = []
        for nearest, runner_up in cv2.BFMatcher().knnMatch(first.descriptors, offered, 2):
            if nearest.distance < MATCH_RATIO * runner_up.distance:
                starts.append(nearest.queryIdx)
                ends.append(nearest.trainIdx)
        match = _consensus(first.places[starts], second.places[ends])
        if match.score > best.score:
            best = match
    return best


def _mirrored(descriptors: np.ndarray) -> np.ndarray:
    """Return the SIFT descriptors of the mirrored picture.

    A descriptor has 4×4 cells of 8 directions, which mirroring only rearranges.
    """
    cells = descriptors.reshape(-1, 4, 4, 8)
    return cells[:, ::-1, :, -np.arange(8)].reshape(descriptors.shape)


def _consensus(starts: np.ndarray, ends: np.ndarray) -> Match:
    """Fit a warp from `starts` to `ends` by RANSAC. Its score counts the distinct inliers."""
    if len(starts) < MIN_MATCHES:
        return NO_MATCH
    affine, inliers = cv2.estimateAffine2D(starts, ends, ransacReprojThreshold=2, maxIters=500)
    if affine is None:
        return NO_MATCH
    agree = inliers[:, 0] > 0
    count = min(_distinct_places(starts[agree]), _distinct_places(ends[agree]))
    return Match(count, np.vstack([affine, [0, 0, 1]]))


def _distinct_places(places: np.ndarray) -> int:
    return len({(across, down) for across, down in places.round().tolist()})
