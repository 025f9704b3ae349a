"""Score each of a user's images with a trained network.

This is the job of `predict`. The weights file has a `Description` of its network: how to build it,
what loss it was trained with, and how its images were cropped. A high score means easy. Images go
by the digest of their bytes, so equal files are scored once.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from learnorder.core import files
from learnorder.core.progress import in_threads
from learnorder.errors import UserError
from learnorder.own.ingest.decode import square
from learnorder.own.ingest.listing import Listing, read_listing
from learnorder.own.ingest.opening import Unreadable
from learnorder.settings.machine import Machine
from learnorder.training import hardware, weights
from learnorder.training.description import SUFFIX, Description
from learnorder.training.engine import start_engine
from learnorder.training.normalise import Normaliser
from learnorder.training.task import build_task

BATCH = 256
CENTRE_SHARE = 224 / 256  # Of a photograph's shorter side, as ImageNet's test images are cropped.


def _pixels(listing: Listing, digest: str, description: Description) -> np.ndarray | None:
    """Return an image cropped and resized for the network, or None if it cannot be decoded."""
    try:
        image = listing.read(digest)
    except Unreadable:
        return None
    if description.is_cropped:
        side = round(min(image.size) * CENTRE_SHARE)
        left = (image.width - side) // 2
        top = (image.height - side) // 2
        image = image.crop((left, top, left + side, top + side))
    return square(image, description.side)


def _scorer(file: Path, device: torch.device, machine: Machine) -> Callable[..., np.ndarray]:
    """Return a function from a batch of pixels to its scores."""
    network, description = weights.load(file)
    network.to(device)
    start_engine(device, machine, "float32", deterministic=True)
    normalise = Normaliser(description.side, device)
    objective = description.objective
    if objective.is_users:  # A user's loss trains one output, as regression does.
        objective = objective.model_copy(update={"name": "regression", "options": {}})
    # The task turns the network's outputs into a score. Only its loss would need real targets.
    task = build_task(objective, np.zeros(1), description.outputs)

    @torch.no_grad()
    def score(pixels: np.ndarray) -> np.ndarray:
        images = normalise(torch.from_numpy(pixels).to(device))
        if description.network.is_users:  # Its `view` may fail on our channels-last layout.
            images = images.contiguous()
        return task.score(task.look(network, images).float()).cpu().numpy()

    return score


def main(listing: Path, model: Path, machine: Machine, output: Path) -> None:
    """Store each image's score. `model` is a weights file, or a run that has one beside it."""
    file = model.with_suffix(SUFFIX) if model.suffix == ".npz" else model
    if not file.exists():
        raise UserError(f"{model.parent.name} has no weights, as it diverged. Choose another run.")
    description = Description.of(file)
    listed = read_listing(listing)
    digests = listed.in_order(entry.digest for entry in listed.images)
    decoded = in_threads(lambda digest: _pixels(listed, digest, description), digests, "scoring")

    scores = np.full(len(digests), np.nan, np.float32)  # A damaged image keeps its NaN.
    with hardware.claimed(machine) as device:
        score = _scorer(file, device, machine)
        for start in range(0, len(digests), BATCH):
            rows = range(start, min(start + BATCH, len(digests)))
            batch = {row: next(decoded) for row in rows}
            readable = {row: pixels for row, pixels in batch.items() if pixels is not None}
            if readable:
                scores[list(readable)] = score(np.stack(list(readable.values())))
    files.save(output, {"digests": np.array(digests), "score": scores})
