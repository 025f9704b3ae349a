"""An image's small grey picture, and the summaries of it that the search for copies compares.

A *view* is a very coarse picture of the whole image or of a crop. The *outlines* are two of the
views: one of the whole image, and one of what lies inside any frame or plain margin. The
*signature* is a short vector that turning, mirroring and framing do not change. *Key points* are
SIFT features.

Signatures propose pairs that may be copies. Views and key points then say how the two line up: if
one image is a crop of another, one of its outlines correlates with a view of the other.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

THUMBNAIL = 64  # Up to this side, key points are too few to help.
SMALL = 32  # The side from which views and signatures are made.
COARSE = 12  # The side of a view.
WAVES = 10  # A signature uses this many of the lowest frequencies along each axis.
# For each size of crop: its share of the side, and the number of positions tried along each axis.
WHOLE = ((1.0, 1),)
CROPS = (0.93, 3), (0.87, 5), (0.81, 7), (0.75, 7)
EVEN = 0.12  # A row or column is margin if it spans at most this share of the picture's grey range.
KEY_POINTS = 200
STRETCH = 2  # For finding key points, a side is stretched or shrunk by at most this factor.


class Box(NamedTuple):
    """A rectangle, in pixels."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def around(cls, pixels: np.ndarray) -> Self:
        height, width = pixels.shape[:2]
        return cls(0, 0, width, height)

    def cut(self, pixels: np.ndarray) -> np.ndarray:
        left, top, width, height = map(int, self)
        return pixels[top : top + height, left : left + width]

    def without(self, margin: int) -> "Box":
        left, top, width, height = self
        return Box(left + margin, top + margin, width - 2 * margin, height - 2 * margin)


class KeyPoints(NamedTuple):
    """Where each key point lies in the grey picture, and what it looks like."""

    places: np.ndarray
    descriptors: np.ndarray


class Picture:
    """The square grey `pixels` of an image of `size`. `read` gives the image itself, in RGB."""

    def __init__(
        self, pixels: np.ndarray, size: tuple[int, int], read: Callable[[], np.ndarray]
    ) -> None:
        self.pixels = pixels
        self.size = size
        self.read = read
        self.side = min(*size, len(pixels))  # Up to this side, the pixels hold real detail.
        self.is_thumbnail = max(size) <= THUMBNAIL

    def sort_key(self) -> tuple[bytes, tuple[int, int]]:
        """A key that puts two pictures in one order, whichever was given first."""
        return self.pixels.tobytes(), self.size

    def shrunk(self, side: int, box: Box | None = None) -> np.ndarray:
        """The picture, or a box of it, as a square of this side."""
        part = self.pixels if box is None else box.cut(self.pixels)
        return cv2.resize(part.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)

    @cached_property
    def inside(self) -> Box:
        """The box that is left after removing frames and plain margins."""
        box = Box.around(self.pixels)
        seam = len(self.pixels) // SMALL  # The width over which a frame blends into the picture.
        # There may be a frame within a frame. The later passes skip the seam of the one before.
        for skipped in (0, seam, seam):
            part = box.without(skipped).cut(self.pixels)
            left, right = _even_margins(part, skipped, seam)
            top, bottom = _even_margins(part.T, skipped, seam)
            box = Box(
                box.left + left, box.top + top, box.width - left - right, box.height - top - bottom
            )
        return box

    def signature(self) -> np.ndarray:
        """Return the strengths of the inside's low frequencies, unchanged by transposing it."""
        waves = abs(cv2.dct(self.shrunk(SMALL, self.inside))[:WAVES, :WAVES])
        # Mirroring changes only the signs, which are gone. Weighing by frequency drops the mean.
        waves *= np.add.outer(range(WAVES), range(WAVES))
        symmetric = np.triu(waves + waves.T) + np.tril(abs(waves - waves.T))
        return symmetric.ravel() / (np.linalg.norm(symmetric) + 0.01)

    @cached_property
    def outlines(self) -> np.ndarray:
        """The views of the inside and of the whole."""
        inside = _views(self.shrunk(SMALL, self.inside), WHOLE)
        whole = _views(self.shrunk(SMALL), WHOLE)
        return np.concatenate([inside, whole])

    @cached_property
    def views(self) -> np.ndarray:
        """The outlines and then the views of the crops, each as a row."""
        views = np.concatenate([self.outlines, _views(self.shrunk(SMALL), CROPS)])
        return views.reshape(len(views), -1)

    def box(self, view: int) -> Box:
        """The part of the pixels that a row of `views` shows."""
        if view == 0:
            return self.inside
        return _boxes(len(self.pixels))[view - 1]

    @cached_property
    def key_points(self) -> KeyPoints:
        """The SIFT key points, found at the image's true aspect ratio so that crops share them."""
        side = len(self.pixels)
        stretch = np.clip((self.size[0] / self.size[1]) ** 0.5, 1 / STRETCH, STRETCH)
        shape = round(side * stretch), round(side / stretch)
        pixels = cv2.resize(self.pixels, shape, interpolation=cv2.INTER_CUBIC)
        sift = cv2.SIFT.create(KEY_POINTS, contrastThreshold=0.01, enable_precise_upscale=True)
        points, descriptors = sift.detectAndCompute(pixels, None)
        places = np.array([point.pt for point in points]).reshape(-1, 2)
        in_square = (places + 0.5) * side / shape - 0.5
        return KeyPoints(in_square.astype(np.float32), descriptors)


def _even_margins(part: np.ndarray, skipped: int, seam: int) -> tuple[int, int]:
    """Return the widths of the plain margins at the left and the right.

    `part` lacks `skipped` columns on each side, which are added to any margin that is found.
    """
    varied = np.ptp(part, 0) > EVEN * np.ptp(part)
    if varied.sum() <= 2 * seam + 2:  # Too little would be left to skip a seam on each side.
        return 0, 0
    left = int(varied.argmax())
    right = int(varied[::-1].argmax())
    if left:
        left += skipped
    if right:
        right += skipped
    return left, right


@cache
def _boxes(side: int) -> list[Box]:
    """The whole and each crop, in the order of their views."""
    boxes = []
    for share, places in WHOLE + CROPS:
        starts = side * np.linspace(0, 1 - share, places)
        for top in starts:
            boxes += [Box(left, top, side * share, side * share) for left in starts]
    return boxes


@cache
def _windows(share: float, places: int) -> np.ndarray:
    """Return Gaussian weights that shrink SMALL pixels to COARSE values, for each crop position."""
    starts = np.linspace(0, 1 - share, places)[:, None]
    centres = (starts + share * (np.arange(COARSE) + 0.5) / COARSE).reshape(-1, 1)
    offsets = ((np.arange(SMALL) + 0.5) / SMALL - centres) * 2 * COARSE / share
    weights = np.exp(-(offsets**2) / 2).clip(1e-9)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def _views(small: np.ndarray, crops: tuple[tuple[float, int], ...]) -> np.ndarray:
    """Return a coarse picture of each crop, scaled to a norm of 1.

    The means of its rows and columns are taken out, or any two horizons would match.
    """
    tiles = []
    for share, places in crops:
        weights = _windows(share, places)
        grid = (weights @ small @ weights.T).reshape(places, COARSE, places, COARSE)
        tiles.append(grid.swapaxes(1, 2).reshape(-1, COARSE, COARSE))
    centring = np.eye(COARSE, dtype=np.float32) - np.float32(1 / COARSE)
    views = centring @ np.concatenate(tiles) @ centring
    return views / (np.linalg.norm(views, axis=(1, 2), keepdims=True) + 0.01)
