"""Detect the images that show little: blank, faint, dark or blurred ones."""

import cv2
import numpy as np

FLAWS = "blank", "faint", "dark", "blurred"
DARK = 40  # In a dark image, every grey level is below this.
FAINT = 8  # A faint image spans fewer grey levels than this, once its noise is averaged out.
NOISE = 12  # A larger standard deviation, in grey levels, is texture and not noise.
MARK = 24  # A larger range, at full size, is a mark and not noise.
# An image is blurred if further blurring leaves more than this share of its steepest gradient.
BLURRED = 0.6


def flaw(image: np.ndarray, small: np.ndarray) -> str:
    """Return one of `FLAWS`, or "" for none, given an RGB image and a `small` grey version."""
    pixels = small.astype(np.float32)
    calm = cv2.blur(pixels, (3, 3))
    looks_empty = np.ptp(calm) < FAINT
    if looks_empty and is_one_colour(image):
        return "blank"
    if calm.max() < DARK:
        return "dark"
    if looks_empty:
        return "" if _has_fine_detail(image) else "faint"
    blurred = cv2.GaussianBlur(pixels, (0, 0), 2)
    kept = _steepest(blurred) / (_steepest(pixels) + 1e-6)
    return "blurred" if kept > BLURRED else ""


def is_one_colour(image: np.ndarray) -> bool:
    return bool((image == image[0, 0]).all())


def _has_fine_detail(image: np.ndarray) -> bool:
    """Whether an image shows what shrinking hides, such as a weave or a small mark."""
    pixels = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    _, spread = cv2.meanStdDev(pixels)
    return bool(spread.item() > NOISE or np.ptp(cv2.blur(pixels, (5, 5))) > MARK)


def _steepest(pixels: np.ndarray) -> float:
    return float(cv2.magnitude(cv2.Sobel(pixels, -1, 1, 0), cv2.Sobel(pixels, -1, 0, 1)).max())
