"""Shrink the larger of two images in the way in which the smaller may have been made from it.

Libraries shrink differently. Some average all pixels, some sharpen too, and some skip most pixels,
which leaves jagged edges and false patterns. Those would pass for real differences when the search
for copies compares the two.

`warp` is an affine 3×3 matrix from the pixels of the smaller image (`coarser`) to those of the
larger (`finer`). `onto(Box.around(image))` maps the square of side 1 about the origin to an image.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from learnorder.features.align import SAME_SCALE, Aligned, ImagePair
from learnorder.features.overlay import onto, refined
from learnorder.features.picture import Box
from learnorder.features.pixels import to_grey

SLACK = 0.08  # How far the warp may be off at a corner, as a share of the longer side.
PILLOW = Image.Resampling.BILINEAR, Image.Resampling.LANCZOS
OPENCV = cv2.INTER_NEAREST_EXACT, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_AREA
# The corners of the square of side 1 about the origin, in homogeneous coordinates.
CORNERS = np.array([[-0.5, -0.5, 1], [0.5, -0.5, 1], [-0.5, 0.5, 1], [0.5, 0.5, 1]])


def shrunk_alike(images: ImagePair) -> Aligned | None:
    """Return the smaller image, and the larger shrunk by the common filter that matches it best.

    Return None unless the smaller shows, at a smaller scale, the whole of the larger or an
    axis-aligned crop of it.
    """
    zoom = np.linalg.norm(images.warp[:2, :2], axis=1).max()
    if zoom < 1 + SAME_SCALE:
        return None
    large = images.finer
    small, warp = _upright(images.coarser, images.warp)
    corners = _corners(small, warp)
    whole = _corners(large, np.eye(3))
    slack = SLACK * max(large.shape)
    if not _is_upright_part(corners, whole, slack):
        return None

    grey = to_grey(small)
    large_grey = to_grey(large)
    versions: list[np.ndarray] = []
    if abs(corners - whole).max() <= slack:  # The smaller shows the whole, and no crop.
        versions += _resized(large, small)
    warp = refined(grey, large_grey, warp, steps=6)
    versions += _sampled(large, small, warp)
    rows, columns = _kept_lines(grey, large_grey, warp)
    versions.append(large[rows][:, columns])
    # ECC is OpenCV's correlation coefficient.
    closest = max(versions, key=lambda version: cv2.computeECC(grey, to_grey(version)))
    return Aligned(small, np.ascontiguousarray(closest), np.ones(grey.shape, np.uint8))


def _upright(small: np.ndarray, warp: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rotate and mirror an image to match its partner. Return it, and its new warp."""
    from_square = warp @ onto(Box.around(small))
    if abs(warp[0, 1]) > abs(warp[0, 0]):  # Down in the one is across in the other.
        small = small.swapaxes(0, 1)
        from_square = from_square[:, [1, 0, 2]]
    across = 1 if from_square[0, 0] > 0 else -1
    down = 1 if from_square[1, 1] > 0 else -1
    small = np.ascontiguousarray(small[::down, ::across])
    from_square = from_square @ np.diag([across, down, 1])
    return small, from_square @ np.linalg.inv(onto(Box.around(small)))


def _corners(image: np.ndarray, warp: np.ndarray) -> np.ndarray:
    """Where a warp takes an image's top left, top right, bottom left and bottom right corner."""
    return CORNERS @ (warp @ onto(Box.around(image)))[:2].T


def _is_upright_part(corners: np.ndarray, whole: np.ndarray, slack: float) -> bool:
    """Whether `corners` form an axis-aligned rectangle inside `whole`, to within `slack` pixels."""
    top_left, top_right, bottom_left, bottom_right = corners
    tilt = max(abs(top_left - top_right)[1], abs(top_left - bottom_left)[0])
    overhang = max((whole[0] - top_left).max(), (bottom_right - whole[-1]).max())
    return bool(max(tilt, overhang) <= slack)


def _resized(large: np.ndarray, small: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the whole of `large` at the size of `small`, once for each common filter."""
    size = small.shape[1], small.shape[0]
    in_pillow = Image.fromarray(large)
    for resampling in PILLOW:
        yield np.asarray(in_pillow.resize(size, resampling))
    for interpolation in OPENCV:
        yield cv2.resize(large, size, interpolation=interpolation)


def _sampled(large: np.ndarray, small: np.ndarray, warp: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the crop of `large` that `small` shows, by bilinear and by bicubic sampling."""
    size = small.shape[1], small.shape[0]
    for interpolation in (cv2.INTER_LINEAR, cv2.INTER_CUBIC):
        flags = interpolation | cv2.WARP_INVERSE_MAP
        yield cv2.warpAffine(large, warp[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _kept_lines(
    small: np.ndarray, large: np.ndarray, warp: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of `large` that a nearest-neighbour filter kept for `small`.

    Libraries round differently, and a crop shifts the grid, so each row and column is searched for.
    """
    height, width = small.shape
    rows = warp[1, 1] * np.arange(height) + warp[1, 0] * width / 2 + warp[1, 2]
    columns = warp[0, 0] * np.arange(width) + warp[0, 1] * height / 2 + warp[0, 2]
    kept_columns = _inside(columns.round(), large.shape[1])
    for _ in range(2):  # The best rows depend on the columns, and the other way round.
        kept_rows = _closest_rows(small, large[:, kept_columns], rows)
        kept_columns = _closest_rows(small.T, large[kept_rows].T, columns)
    return kept_rows, kept_columns


def _closest_rows(small: np.ndarray, tall: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each row of `small`, return the best match of the three rows of `tall` at its place."""
    offered = np.stack([_inside(places.round() + step, len(tall)) for step in (0, -1, 1)])
    misfits = (tall[offered] - small.astype(np.float32)).var(2)
    return np.choose(misfits.argmin(0), offered)


def _inside(places: np.ndarray, length: int) -> np.ndarray:
    return places.clip(0, length - 1).astype(int)
