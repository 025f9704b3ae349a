"""Work out from its pixels how an image was compressed, and compress another in the same way.

That shows how large an error compression alone explains, which `noise` needs to tell a copy from a
second shot. All images here are 8-bit greyscale.

JPEG rounds each DCT coefficient of each 8×8 block to a multiple of a *quantisation step*, which
grows as the quality falls. So the decoded image's coefficients still lie near those multiples.
"""

import io
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from scipy.fft import dct

BLOCK = 8  # The side of JPEG's blocks.
COSINES = dct(np.eye(BLOCK, dtype=np.float32), axis=0, norm="ortho")  # JPEG's DCT, as a matrix.
MOST_BLOCKS = 1000  # About this many blocks of an image are looked at.
# The five lowest frequencies of a block, without the constant term, and JPEG's standard
# quantisation steps for them at quality 50.
ROWS = 0, 1, 1, 0, 2
COLUMNS = 1, 0, 1, 2, 0
STANDARD_STEPS = 11, 12, 12, 10, 14
STEPS = np.arange(2, 41)  # The quantisation steps that are tried.
ON_THE_GRID = 0.5  # A step fits if the mean of cos(2π × coefficient / step) is at least this.
FEWEST_COEFFICIENTS = 20  # With fewer non-zero coefficients, a step's fit is scaled down.
WEBP_QUALITIES = 50, 100  # The range that is searched.
DETAIL_MARGIN = 0.03  # Where a range of qualities keeps about as much detail, the highest is taken.
HALVINGS = 4  # The number of bisection steps in the search for a WebP quality.


class Compression(NamedTuple):
    """A format, as Pillow names it, and a quality up to 100."""

    format: str
    quality: int

    def applied(self, grey: np.ndarray) -> np.ndarray:
        """Return the image after encoding and decoding it with this format and quality."""
        file = io.BytesIO()
        Image.fromarray(grey).save(file, self.format, quality=self.quality)
        return np.asarray(Image.open(file).convert("L"))


def block_spectra(grey: np.ndarray) -> np.ndarray:
    """Return the DCTs of an evenly spaced sample of the image's 8×8 JPEG blocks."""
    rows = grey.shape[0] // BLOCK
    columns = grey.shape[1] // BLOCK
    whole_blocks = grey[: rows * BLOCK, : columns * BLOCK]
    blocks = whole_blocks.reshape(rows, BLOCK, columns, BLOCK).swapaxes(1, 2)
    stride = max(round((rows * columns / MOST_BLOCKS) ** 0.5), 1)
    sample = blocks[::stride, ::stride].reshape(-1, BLOCK, BLOCK)
    return COSINES @ sample.astype(np.float32) @ COSINES.T


def as_jpeg(grey: np.ndarray) -> Compression | None:
    """Estimate the image's last JPEG compression. Return None if it shows no trace of one."""
    spectra = block_spectra(grey)
    percentages = []
    for row, column, standard in zip(ROWS, COLUMNS, STANDARD_STEPS, strict=True):
        step = _quantisation_step(spectra[:, row, column])
        if step is not None:
            percentages.append(100 * step / standard)
    if len(percentages) < 2:  # One frequency alone may fit by chance.
        return None
    # libjpeg scales the standard steps by a percentage, which follows from the quality.
    percentage = float(np.mean(percentages))
    quality = 100 - percentage / 2 if percentage <= 100 else 5000 / percentage
    return Compression("JPEG", round(quality))


def _quantisation_step(coefficients: np.ndarray) -> int | None:
    """Return the quantisation step that these DCT coefficients were rounded to, if any."""
    turns = coefficients[:, None] / STEPS.astype(np.float32)  # Near whole numbers if a step fits.
    is_telling = abs(turns) > 0.5  # Zero is a multiple of every step.
    counts = is_telling.sum(axis=0)
    cosines = is_telling * np.cos(2 * np.pi * turns)
    fits = cosines.sum(axis=0) / counts.clip(FEWEST_COEFFICIENTS)
    if fits.max() < ON_THE_GRID:
        return None
    return int(STEPS[fits.argmax()])


def as_webp(original: np.ndarray, copy: np.ndarray) -> Compression:
    """Return the WebP compression that leaves `original` as much fine detail as `copy` has.

    Unlike JPEG's, WebP's quality cannot be read from quantised coefficients. A copy that lost no
    detail gets a high quality.
    """
    wanted = fine_detail(copy) + DETAIL_MARGIN
    lowest, highest = WEBP_QUALITIES
    for _ in range(HALVINGS):
        middle = Compression("WEBP", (lowest + highest) // 2)
        if fine_detail(middle.applied(original)) < wanted:
            lowest = middle.quality
        else:
            highest = middle.quality
    return Compression("WEBP", (lowest + highest) // 2)


def fine_detail(grey: np.ndarray) -> float:
    """Return the mean log of the local variance. The log makes faint detail count like edges."""
    pixels = grey.astype(np.float32)
    detail = pixels - cv2.blur(pixels, (5, 5))
    variances = cv2.blur(detail**2, (BLOCK, BLOCK))[::4, ::4]
    return float(np.log(variances + 0.3).mean())
