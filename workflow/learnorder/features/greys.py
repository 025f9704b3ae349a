"""The small grey version of each image, on which the search for copies works."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.features.flaws import flaw
from learnorder.features.picture import Picture


class Grey(NamedTuple):
    """An image resized to a grey square, with its original width and height, and its flaw."""

    pixels: np.ndarray
    size: tuple[int, int]
    flaw: str


class Greys(NamedTuple):
    """The fields of `Grey` for all rows of a data set, and a way to read the full-size images."""

    pixels: np.ndarray
    sizes: np.ndarray
    flaws: np.ndarray
    contents: np.ndarray  # A digest of each image's pixels.
    read: Callable[[int], np.ndarray]  # A row's image at full size, in RGB.

    def picture(self, row: int) -> Picture:
        width, height = self.sizes[row].tolist()
        return Picture(self.pixels[row], (width, height), partial(self.read, row))


def shrink(image: Image.Image, side: int) -> Grey:
    """Make the grey picture of an RGB image."""
    pixels = np.asarray(image.convert("L").resize((side, side), Image.Resampling.LANCZOS))
    picture = Picture(pixels, image.size, partial(np.asarray, image))
    # An image below `side` was enlarged, and would look blurred. `picture.side` undoes that.
    return Grey(pixels, image.size, flaw(picture.read(), picture.shrunk(picture.side)))


def of_images(images: Sequence[Image.Image], side: int) -> Greys:
    """The grey pictures of RGB images that are in memory."""
    shrunk = [shrink(image, side) for image in images]
    return Greys(
        pixels=np.stack([each.pixels for each in shrunk]),
        sizes=np.array([each.size for each in shrunk]),
        flaws=np.array([each.flaw for each in shrunk]),
        contents=np.array([files.fingerprint(np.asarray(image)) for image in images]),
        read=lambda row: np.asarray(images[row]),
    )


def of_squares(images: np.ndarray) -> Greys:
    """Return the grey pictures of a data set's small square RGB images, without resizing them."""
    pixels = np.stack([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in images])
    return Greys(
        pixels=pixels,
        sizes=np.full((len(images), 2), images.shape[1]),
        flaws=np.array([flaw(image, small) for image, small in zip(images, pixels, strict=True)]),
        contents=np.array([files.fingerprint(image) for image in images]),
        read=lambda row: images[row],
    )
