"""Compute each image's features with a pretrained model. A cache keeps those of earlier runs."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from learnorder.core import files
from learnorder.core.progress import in_threads, log
from learnorder.errors import UserError
from learnorder.features.frozen import Extractor
from learnorder.own.ingest.cache import ImageCache, Shard, part_of
from learnorder.own.ingest.decode import square
from learnorder.own.ingest.listing import read_listing
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision
from learnorder.training import hardware
from learnorder.training.engine import Engine, start_engine
from learnorder.training.normalise import Normaliser
from learnorder.training.pretrained import revision

# Images in a batch. A CPU is no quicker with more, and one new image costs a whole batch.
BATCH = {"cpu": 8, "cuda": 256}


class Describer:
    """Computes features with a pretrained model. Its `size` is one that the model takes."""

    def __init__(self, model: str, size: int, engine: Engine) -> None:
        self.model = model
        self.extract = Extractor(model, size, engine)
        self.size = self.extract.size
        self.device = engine.device
        self.normalise = Normaliser(self.size, self.device)
        self.batch = BATCH[self.device.type]

    def __call__(self, images: list[np.ndarray]) -> np.ndarray:
        """Return the features of at most one batch of square images."""
        # Pad to a full batch. The batch size affects rounding, and an image's features must not
        # depend on how many others are new.
        pixels = np.zeros((self.batch, self.size, self.size, 3), np.uint8)
        pixels[: len(images)] = images
        features = self.extract(self.normalise(torch.from_numpy(pixels).to(self.device)))
        if not np.isfinite(features).all():
            raise UserError(f"'{self.model}' gives features that are not finite. Choose another.")
        return features[: len(images)]

    def each(self, images: Iterator[np.ndarray]) -> Iterator[files.Arrays]:
        """Yield the features of any number of images, one by one, as the cache takes them."""
        while batch := list(islice(images, self.batch)):
            for vector in self(batch):
                yield {"features": vector}


def main(
    listing: Path,
    data: Path,
    model: str,
    size: int,
    cache: Path,
    output: Path,
    machine: Machine,
    precision: Precision = "auto",
    shard: Shard = None,
) -> None:
    """Store every image's features. With a `shard`, only fill the cache for that share of them."""
    listed = read_listing(listing)
    # A source is the digest of a file. A content is the digest of its pixels, which several files
    # may share.
    sources = files.load(data, "sources").tolist()
    contents = files.load(data, "contents").tolist()
    content_of = dict(zip(sources, contents, strict=True))
    wanted_sources = part_of(listed.in_order(sources), shard)
    # Files with equal pixels need the model only once, so one source stands for each content.
    source_of = {content_of[source]: source for source in wanted_sources}

    known = ImageCache(cache)
    missing = known.missing(list(source_of))
    log.info("Features: %d images are new, of %d.", len(missing), len(source_of))
    if missing:
        with hardware.claimed(machine) as device:
            engine = start_engine(device, machine, precision, deterministic=True)
            describe = Describer(model, size, engine)

            def read(content: str) -> np.ndarray:
                return square(listed.read(source_of[content]), describe.size)

            images = in_threads(read, missing, "features")
            known.add(missing, describe.each(images))

    if shard:
        files.save(output, {})
    else:
        features = known.gather(contents, "features")
        files.save(output, {"features": features}, {"revision": revision(model)})
