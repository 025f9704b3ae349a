"""How well one image can be laid over another, whole, mirrored or cropped.

Features of small images move with blur and compression. A coarse grey picture does not.
"""

import numpy as np
import torch
from torch import Tensor

SIDE = 12  # Of the coarse picture.
# A crop's share of the side, and the number of places at which it is tried, across and down.
CROPS = (1, 1), (0.93, 3), (0.87, 5), (0.81, 7), (0.75, 7)
BLOCK = 128


def _windows(side: int, share: float, places: int) -> Tensor:
    """The weights that shrink a row of pixels to SIDE values, for each place in turn."""
    starts = torch.linspace(0, 1 - share, places)[:, None]
    centres = side * (starts + share * (torch.arange(SIDE) + 0.5) / SIDE).reshape(-1, 1)
    width = max(share * side / SIDE / 2, 0.5)
    return (-(((torch.arange(side) + 0.5 - centres) / width) ** 2) / 2).softmax(1)


def _views(images: np.ndarray, windows: list[Tensor]) -> Tensor:
    """(images, views, SIDE²), each with mean 0 and length 1. A flat view is all zeros."""
    grey, views = torch.from_numpy(images).float() @ torch.ones(3), []
    grey -= grey.mean((1, 2), keepdim=True)
    for weights in windows:
        places = len(weights) // SIDE
        tiles = (weights @ grey @ weights.T).view(-1, places, SIDE, places, SIDE)
        views.append(tiles.transpose(2, 3).reshape(len(grey), -1, SIDE, SIDE))
    found = torch.cat(views, 1)
    found -= found.mean(3, keepdim=True)  # Or any two horizons would match.
    return torch.nn.functional.normalize(found.flatten(2), dim=2, eps=1)


def mismatch(images: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """For each image and each of its neighbours: 1 - the best correlation of a view with it."""
    windows = [_windows(images.shape[1], *crop) for crop in CROPS]
    blocks = [slice(start, start + BLOCK) for start in range(0, len(images), BLOCK)]
    whole = torch.cat([_views(images[block], windows[:1])[:, 0] for block in blocks])
    found = np.empty(neighbours.shape, np.float32)
    for block in blocks:
        mirrored = whole[block].view(-1, 1, SIDE, SIDE).flip(3).flatten(2)
        views = torch.cat([mirrored, _views(images[block], windows)], 1)
        found[block] = 1 - (whole[torch.from_numpy(neighbours[block])] @ views.mT).amax(2).numpy()
    return found.clip(0)
