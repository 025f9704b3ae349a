"""Match two images in tone (brightness, contrast, saturation, tint), which a copy may change.

The images are aligned pixel by pixel, and `shared` marks the pixels that both show. One affine map
of colours is fitted to the whole pair, so what still differs afterwards is not a change of tone.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import lsq_linear

from learnorder.features.align import Aligned

SAMPLE = 1500  # The change of tone is fitted to about this many pixels.
# From red, green, blue and 1 to brightness, the two colour differences of YCrCb, and 1.
TO_YCC = np.array(
    [[0.299, 0.587, 0.114, 0], [0.5, -0.419, -0.081, 0], [-0.169, -0.331, 0.5, 0], [0, 0, 0, 1]]
)
TO_RGB = np.linalg.inv(TO_YCC[:3, :3])
# Bounds on a change of tone, which is a YCrCb matrix that is added to the identity. An unbounded
# map could turn a red stamp into white paper, or a red lamp into a green one.
LOWEST = np.array([[-0.7, -0.2, -0.2, -255], [-0.3, -1, -0.2, -255], [-0.3, -0.2, -1, -255]])
HIGHEST = np.array([[2, 0.2, 0.2, 255], [0.3, 1, 0.2, 255], [0.3, 0.2, 1, 255]])


class Toned(NamedTuple):
    """Two images after one was given the other's brightness, contrast and tint."""

    first: np.ndarray
    second: np.ndarray
    change: float  # By how many grey levels that lowered their mean difference.


class ToneMap(NamedTuple):
    """An affine map of RGB colours, and the mean error that it leaves."""

    matrix: np.ndarray
    error: float

    def applied(self, image: np.ndarray) -> np.ndarray:
        return cv2.transform(image, self.matrix).clip(0, 255)


def in_one_tone(pair: Aligned) -> Toned:
    """Return the pair with one image's tone mapped to the other's.

    Both directions are tried and the better is taken, since lost colours or highlights cannot be
    restored.
    """
    first = pair.first.astype(np.float32, copy=False)
    second = pair.second.astype(np.float32, copy=False)
    step = max(round((pair.shared.size / SAMPLE) ** 0.5), 1)
    is_sampled = pair.shared[::step, ::step] > 0
    if not is_sampled.any():
        return Toned(first, second, 0)
    first_sample = first[::step, ::step][is_sampled]
    second_sample = second[::step, ::step][is_sampled]
    before = float(abs(first_sample - second_sample).mean())
    forward = _fit(first_sample, second_sample)
    backward = _fit(second_sample, first_sample)
    if forward.error <= backward.error:
        return Toned(forward.applied(first), second, max(before - forward.error, 0))
    return Toned(first, backward.applied(second), max(before - backward.error, 0))


def _fit(source: np.ndarray, target: np.ndarray) -> ToneMap:
    """Fit the bounded change of tone that takes the `source` colours closest to the `target`."""
    colours = np.column_stack([source, np.ones(len(source))])
    is_clipped = ((target < 3) | (target > 252)).any(1)  # No affine map fits those pixels.
    weights = np.where(is_clipped, 0.01, 1)
    sqrt_weights = np.sqrt(weights / weights.sum())[:, None]
    inputs = sqrt_weights * (colours @ TO_YCC.T)
    wanted = sqrt_weights * ((target - source) @ TO_YCC[:3, :3].T)

    # Reduce the least-squares problem to four equations. The ridge penalty keeps the change near
    # zero for colours of which the sample says nothing.
    penalty = np.diag([1, 1, 1, 1e-6])
    cholesky_factor = np.linalg.cholesky(inputs.T @ inputs + penalty)
    right_sides = np.linalg.solve(cholesky_factor, inputs.T @ wanted)
    change = np.linalg.solve(cholesky_factor.T, right_sides).T
    is_beyond_limits = ((change < LOWEST) | (change > HIGHEST)).any(1)
    for row in np.flatnonzero(is_beyond_limits):
        bounds = LOWEST[row], HIGHEST[row]
        change[row] = lsq_linear(cholesky_factor.T, right_sides[:, row], bounds, method="bvls").x

    matrix = np.eye(3, 4) + TO_RGB @ change @ TO_YCC
    errors = (colours @ matrix.T).clip(0, 255) - target
    return ToneMap(matrix, float(abs(errors).mean()))
