"""The feed of small images. They all lie on the device, where whole batches are augmented.

The loop gets its batches from `augmented`, and the evaluation from `plain`. `batches` are slices of
`rows`, and `visits` says for each of these how often that row has come before. An image's random
numbers are a hash of the seed, its row and that count. So two orders of the same rows differ in
nothing but the order.
"""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from learnorder.core.streams import example_uniforms
from learnorder.settings.spec import Augmentation
from learnorder.training.normalise import Normaliser


def draw(augmentation: Augmentation, seed: int, rows: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Draw each example's augmentation.

    The columns are its shift in x, its shift in y, 1 if it is flipped, and its angle in degrees.
    """
    for_x, for_y, for_flip, for_angle = example_uniforms(seed, rows, visits, 4).T
    offsets = 2 * augmentation.pad + 1
    shift_x = np.floor(for_x * offsets) - augmentation.pad
    shift_y = np.floor(for_y * offsets) - augmentation.pad
    if augmentation.alternate:  # The first visit's flip is random, and each later one reverses it.
        _, _, for_first_flip = example_uniforms(seed, rows, np.zeros_like(visits), 3).T
        is_odd_visit = visits % 2 == 1
        flips = (for_first_flip < 0.5) ^ is_odd_visit
    else:
        flips = for_flip < 0.5
    angles = (2 * for_angle - 1) * augmentation.rotate
    columns = [shift_x, shift_y, flips & augmentation.flip, angles]
    return np.column_stack(columns).astype(np.float32)


class TensorFeed:
    """A `Feed` of the square uint8 `images`, of shape (N, side, side, 3)."""

    decode: str | None = None

    def __init__(self, images: np.ndarray, augmentation: Augmentation, device: torch.device):
        with warnings.catch_warnings(action="ignore"):  # Memory-mapped images are read-only.
            self.images = torch.from_numpy(images).to(device)
        self.augmentation = augmentation
        self.device = device
        self.side = images.shape[1]
        self.normalise = Normaliser(self.side, device)
        self.centre = (self.side - 1) / 2
        # Each pixel's distance from the centre, along one axis.
        self.grid = torch.arange(self.side, device=device) - self.centre

    def augmented(
        self,
        rows: np.ndarray,
        visits: np.ndarray,
        seed: int,
        batches: Sequence[slice],
        done: float = 1,
    ) -> Iterator[Tensor]:
        augmentation = self.augmentation
        # Early epochs may train on a smaller crop: `margin` pixels less on each side, and shifted
        # by up to as many. `done` and `windowed` are shares of the epochs.
        margin = self.side // 8 if done < augmentation.windowed else 0
        if margin:
            augmentation = augmentation.model_copy(update={"pad": margin})
        draws = draw(augmentation, seed, rows, visits)
        shifts_and_flips = draws[:, :3]
        radians = np.deg2rad(draws[:, 3].astype(np.float64))
        moves = np.column_stack([shifts_and_flips, np.cos(radians), np.sin(radians)])

        device_moves = torch.from_numpy(moves.astype(np.float32)).to(self.device)
        device_rows = torch.from_numpy(rows).to(self.device)
        for batch in batches:
            yield self.normalise(self.transform(device_rows[batch], device_moves[batch], margin))

    def plain(self, rows: np.ndarray, batches: Sequence[slice]) -> Iterator[Tensor]:
        device_rows = torch.from_numpy(rows).to(self.device)
        for batch in batches:
            yield self.normalise(self.images.index_select(0, device_rows[batch]))

    def transform(self, rows: Tensor, moves: Tensor, margin: int) -> Tensor:
        """Pad and crop, flip, then rotate the images of `rows`, less `margin` pixels on each side.

        Each output pixel is traced back to its source pixel, so all three are one gather.
        The columns of `moves` are the shift in x and in y, the flip, and the angle's cos and sin.
        """
        side = self.side
        centre = self.centre
        size = side - 2 * margin
        shift_x, shift_y, flip, cos, sin = moves.T[:, :, None, None]

        # Undo the rotation. Without one, x stays a single line and y a single column.
        grid = self.grid[margin : side - margin]
        x = across = grid[None, None, :]
        y = down = grid[None, :, None]
        if self.augmentation.rotate:
            x = (cos * across + centre - sin * down).round_().sub_(centre)
            y = (sin * across + centre + cos * down).round_().sub_(centre)

        # Undo the flip and the shift.
        mirror = 1 - 2 * flip
        column, inside_x = self._source(x, x * mirror + shift_x)
        line, inside_y = self._source(y, y + shift_y)

        # Number the pixels of all images in one sequence, and gather.
        image_starts = rows[:, None, None] * side**2
        sources = column.add(line, alpha=side).long().add_(image_starts)
        pixels = self.images.view(-1, 3).index_select(0, sources.flatten())
        lines = pixels.view(-1, size, 3 * size)

        # What came from outside the image now repeats its edge, which is the fill "edge".
        if self.augmentation.fill == "black":
            if self.augmentation.rotate:
                lines.mul_(_for_each_channel(inside_x.mul_(inside_y)))
            elif self.augmentation.pad:
                lines.mul_(_for_each_channel(inside_x)).mul_(inside_y)
        return lines.view(-1, size, size, 3)

    def _source(self, unrotated: Tensor, unshifted: Tensor) -> tuple[Tensor, Tensor]:
        """Return the index of each source pixel along one axis, and 1 where it is in the image.

        The arguments are its distances from the centre, after the rotation is undone, and after the
        shift is undone too. Either can lead outside the image, where the nearest edge is taken.
        """
        is_inside = torch.maximum(unrotated.abs(), unshifted.abs()) <= self.centre
        index = unshifted.add_(self.centre).clamp_(0, self.side - 1)
        return index, is_inside.view(torch.uint8)


def _for_each_channel(mask: Tensor) -> Tensor:
    """Repeat each entry three times along the line: (N, H, W) becomes (N, H, 3 W)."""
    return torch.stack([mask] * 3, 3).flatten(2)
