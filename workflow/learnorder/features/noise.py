"""Tell a copy of a noisy photograph from a second shot of the same, unchanged scene.

The two shots share the scene's texture, so their grain agrees in part. But each has its own noise,
and so they differ by more than a copy would. To see by how much a copy would, the original is
compressed as the other image was.

The *coarser* and the *finer* image show the scene at the lower and at the higher resolution.
`images.scale`, up to 1, is the factor that shrinks the finer to fit, and its noise is taken to
shrink by as much. The finer counts as the *original* or, at one scale, the one with more detail.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import chdtri

from learnorder.features import compression
from learnorder.features.align import SAME_SCALE, Aligned, ImagePair
from learnorder.features.compression import Compression, fine_detail
from learnorder.features.pixels import (
    difference_beyond_softness,
    local_contrast,
    quantile,
    to_grey,
    without_rim,
)
from learnorder.features.tone import in_one_tone

# The frequencies of a block on which noise is measured. JPEG wipes out the high ones.
FREQUENCIES = np.add.outer(range(compression.BLOCK), range(compression.BLOCK))
MIDDLE = (FREQUENCIES >= 3) & (FREQUENCIES <= 5)
HIGH = FREQUENCIES >= 8
CLIPPED = 8  # Blocks within this many levels of black or white are skipped: their noise is clipped.
FEWEST_BLOCKS = 32

# Noise is measured as a standard deviation, in grey levels. Unlike texture, it is white (as strong
# at high frequencies as at middle ones) or even (as strong in many blocks as in the calmest).
# From here up, it is noise at high frequencies, or at middle ones if it is even.
STRONG_NOISE = 2.7
FAINT_NOISE = 1.8  # From here up, it is noise if it is white.
WHITE = 0.7  # White noise is at least this share as strong at high frequencies as at middle ones.
EVEN = 1.25  # Even noise is, in many blocks, at most this many times as strong as in the calmest.
VISIBLE = 0.8  # With less noise at the smaller image's size, two shots count as one picture.

# Images are compared after a band-pass filter, the difference of Gaussian blurs with this sigma and
# with twice this sigma. Compression changes that band little.
BLUR = 2
RIM = 3 * BLUR
CALM = 0.7  # They are compared on this share of the pixels: those with the least contrast.

# A second shot adds up to twice the variance of the noise to the error of compression.
OF_COMPRESSION = 1.15  # A copy's error may be this many times the error of compression,
OF_NOISE = 0.5  # plus this share of the noise's variance.
WEBP_SLACK = 1  # WebP wipes out most noise, so for WebP that second term is capped at this.
WEBP_HIDES = 3  # For WebP, an error above this many times the variance could hide a second shot.


class Shot(NamedTuple):
    """One of two aligned images in grey, and the JPEG compression of its file if it shows one."""

    grey: np.ndarray
    jpeg: Compression | None


def may_be_second_shot(images: ImagePair, pair: Aligned) -> bool:
    """Whether noisy images differ by more than compression explains, or by enough to hide that.

    `pair` holds the two `images` after alignment, with the coarser first.
    """
    coarser = to_grey(images.coarser)
    finer = to_grey(images.finer)
    has_one_scale = images.scale > 1 - SAME_SCALE  # Then either may be the original.
    noise = noise_level(finer) * images.scale
    if has_one_scale:
        noise = max(noise, noise_level(coarser))
    is_shared = without_rim(pair.shared, RIM) > 0
    if noise < VISIBLE or not is_shared.any():
        return False

    toned = in_one_tone(pair)  # Matched in brightness, contrast and tint.
    copy = Shot(to_grey(toned.first).round().astype(np.uint8), compression.as_jpeg(coarser))
    original = Shot(to_grey(toned.second).round().astype(np.uint8), compression.as_jpeg(finer))
    if has_one_scale and fine_detail(copy.grey) > fine_detail(original.grey):
        copy, original = original, copy
    contrast = local_contrast(cv2.blur(original.grey, (3, 3)), 7)
    is_calm = is_shared & (contrast <= np.quantile(contrast[is_shared], CALM))
    error = _error(original.grey, copy.grey, is_calm)
    if error <= noise**2:  # A second shot lacks the original's noise, so it differs by more.
        return False

    def error_of(used: Compression) -> float:
        return _error(original.grey, used.applied(original.grey), is_calm)

    explained = error_of(copy.jpeg or compression.as_webp(original.grey, copy.grey))
    if original.jpeg:  # Both may have been made from a third image.
        explained += images.scale**2 * error_of(original.jpeg)
    return error > _allowed_error(explained, noise**2, is_jpeg=copy.jpeg is not None)


def _allowed_error(explained: float, noise_variance: float, is_jpeg: bool) -> float:
    """Return the largest error that a copy may have.

    The limit is stricter for WebP, whose quality can only be guessed, than for JPEG.
    """
    slack = OF_NOISE * noise_variance
    if is_jpeg:
        return OF_COMPRESSION * explained + slack
    return min(OF_COMPRESSION * explained + min(slack, WEBP_SLACK), WEBP_HIDES * noise_variance)


def noise_level(grey: np.ndarray) -> float:
    """The standard deviation of an image's noise, or 0 if it is faint or may be texture."""
    spectra = compression.block_spectra(grey)
    means = spectra[:, 0, 0] / compression.BLOCK  # From each block's constant DCT term.
    spectra = spectra[(means > CLIPPED) & (means < 255 - CLIPPED)]
    if len(spectra) < FEWEST_BLOCKS:
        return 0
    calmest = _deviation(spectra[:, MIDDLE], share=0.02)
    high = _deviation(spectra[:, HIGH], share=0.1)
    is_white = high >= WHITE * calmest
    if high >= STRONG_NOISE or (high >= FAINT_NOISE and is_white):
        return high
    is_even = _deviation(spectra[:, MIDDLE], share=0.3) <= EVEN * calmest
    if calmest >= STRONG_NOISE and is_even:
        return calmest
    return 0


def _deviation(coefficients: np.ndarray, share: float) -> float:
    """Estimate the noise's standard deviation from the `share` quantile of the blocks' energies."""
    energies = (coefficients**2).sum(axis=1)
    of_unit_noise = chdtri(coefficients.shape[1], 1 - share)  # A quantile of chi-squared.
    return float(np.sqrt(quantile(energies, share) / of_unit_noise))


def _error(one: np.ndarray, other: np.ndarray, where: np.ndarray) -> float:
    """Return the variance of the white noise that would explain the band-passed difference."""
    difference = difference_beyond_softness(_band_passed(one), _band_passed(other), where)
    of_unit_noise = 0.45 / (4 * np.pi * BLUR**2)  # The sum of the band-pass's squared weights.
    return float(np.mean(difference[where] ** 2) / of_unit_noise)


def _band_passed(grey: np.ndarray) -> np.ndarray:
    pixels = grey.astype(np.float32)
    return cv2.GaussianBlur(pixels, (0, 0), BLUR) - cv2.GaussianBlur(pixels, (0, 0), 2 * BLUR)
