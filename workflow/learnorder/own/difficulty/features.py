"""Describe each image by a pretrained model, reusing what has been computed before."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from learnorder.core import files
from learnorder.core.progress import Progress, log
from learnorder.errors import UserError
from learnorder.features.frozen import Extractor
from learnorder.own.ingest.cache import ImageCache
from learnorder.own.ingest.decode import square
from learnorder.own.ingest.listing import read_listing
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision
from learnorder.training import hardware
from learnorder.training.engine import Engine, start_engine
from learnorder.training.feed import Normaliser
from learnorder.training.pretrained import revision

BATCH = {"cpu": 32, "cuda": 256}


class Describer:
    def __init__(self, model: str, size: int, engine: Engine) -> None:
        self.extract = Extractor(model, size, engine)
        self.model, self.size, self.device = model, self.extract.size, engine.device
        self.normalise, self.batch = Normaliser(self.size, self.device), BATCH[self.device.type]

    def __call__(self, images: list[np.ndarray]) -> np.ndarray:
        """Every batch is filled up, since its size decides how the arithmetic rounds."""
        pixels = np.zeros((self.batch, self.size, self.size, 3), np.uint8)
        pixels[: len(images)] = images
        features = self.extract(self.normalise(torch.from_numpy(pixels).to(self.device)))
        if not np.isfinite(features).all():
            raise UserError(f"'{self.model}' gives features that are not finite. Choose another.")
        return features[: len(images)]


def main(
    listing: Path,
    data: Path,
    model: str,
    size: int,
    cache: Path,
    output: Path,
    machine: Machine,
    precision: Precision = "auto",
) -> None:
    contents, sources = (files.load(data, key).tolist() for key in ("contents", "sources"))
    source_of, listed = dict(zip(contents, sources, strict=True)), read_listing(listing)
    known = ImageCache(cache)
    missing, done = known.missing(contents), 0
    log.info(
        "Features: %d images are new, and %d known.", len(missing), len(source_of) - len(missing)
    )

    def read(content: str) -> np.ndarray:
        return square(listed.read(source_of[content]), describe.size)

    def compute(keys: list[str]) -> files.Arrays:
        nonlocal done
        parts = []
        for start in range(0, len(keys), describe.batch):
            parts.append(describe(list(pool.map(read, keys[start : start + describe.batch]))))
            progress.update(done := done + len(parts[-1]))
        return {"features": np.concatenate(parts)}

    if missing:
        with (
            hardware.claimed(machine) as device,
            ThreadPoolExecutor(torch.get_num_threads()) as pool,
        ):
            describe = Describer(model, size, start_engine(device, machine, precision, True))
            progress = Progress("features", len(missing), "image", every=10)
            known.add(missing, compute)
    files.save(
        output, {"features": known.gather(contents, "features")}, {"revision": revision(model)}
    )
