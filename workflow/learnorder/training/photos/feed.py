"""Batches of photographs, decoded and cropped while the network trains.

A *feed* turns row numbers into normalised batches: `augmented` with random crops for training, and
`plain` with centre crops for testing. `training/feed.py` describes their arguments. The JPEGs come
from a `Store`, into which ImageNet was packed beforehand. A batch takes one of three ways:

- Training on a CPU: worker processes decode and crop, and the threads here normalise.
- Training on a GPU, decoding on the host: the workers' bytes are copied over, and normalised there.
- Decoding on the GPU: nvJPEG decodes, on a CUDA stream of its own, and no worker process is used.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.core.streams import example_uniforms
from learnorder.data.imagenet.store import Store
from learnorder.errors import UserError
from learnorder.settings.spec import Augmentation
from learnorder.training.engine import Engine
from learnorder.training.normalise import Normaliser
from learnorder.training.photos import gpu
from learnorder.training.photos.crops import DRAWS, Crops
from learnorder.training.photos.workers import SHARE, shared_workers
from learnorder.training.tensor_feed import TensorFeed

PREFETCH = 2  # Batches that are decoded ahead of the network.
# With fewer threads than this, the host cannot keep up with a recent GPU. The limit is fixed, not
# measured, because the two decoders round differently and a run must be repeatable.
HOST_DECODING_THREADS = 8


class Request(NamedTuple):
    """The rows of one batch, and the random numbers of their crops."""

    rows: np.ndarray
    draws: np.ndarray


class PendingBatch(NamedTuple):
    """A batch's buffer, and the tasks that are filling its parts."""

    pixels: Tensor
    parts: list[Future[None]]


def place_of_decoding(setting: str, threads: int) -> str:
    """Return where a GPU job decodes, "cpu" or "cuda", given the setting `decode`."""
    if setting == "cpu" or (setting == "auto" and threads >= HOST_DECODING_THREADS):
        return "cpu"
    try:
        gpu.nvjpeg()
    except UserError as error:
        if setting == "cuda":
            raise
        log.warning("Warning: the host decodes, and may not keep up. %s", error)
        return "cpu"
    return "cuda"


class PhotoFeed:
    """A `Feed` of a store of JPEGs.

    Threads fill the buffers of the next few batches. Each thread has a worker process decode its
    part of a batch, or else one thread has the GPU decode all of it.
    """

    decode: str | None

    def __init__(self, data: Path, augmentation: Augmentation, engine: Engine) -> None:
        assert augmentation.crop
        self.store = Store(data)
        self.device = engine.device
        self.side = augmentation.crop
        self.flips = augmentation.flip
        self.normalise = Normaliser(self.side, self.device)
        # The same constants for several lines at once, which NumPy applies faster. Their number
        # is at most 8, and must divide the side.
        host = Normaliser(self.side * math.gcd(self.side, 8), torch.device("cpu"))
        self.host_scale = host.scale.numpy()
        self.host_shift = host.shift.numpy()

        threads = torch.get_num_threads()
        self.cuda = self.device.type == "cuda"
        self.decode = place_of_decoding(engine.machine.decode, threads) if self.cuda else "cpu"
        # On a CPU the network has the cores, and a few mostly idle workers keep ahead of it.
        spare = threads - 1 if self.cuda else threads // 4
        self.workers = max(spare, 1) if self.decode == "cpu" else 1
        # nvJPEG writes its output without waiting for queued kernels. A stream of its own has its
        # own pool of memory, so it cannot be handed a block that training has yet to read.
        self.stream = torch.cuda.Stream(self.device) if self.decode == "cuda" else None

    def augmented(
        self,
        rows: np.ndarray,
        visits: np.ndarray,
        seed: int,
        batches: Sequence[slice],
        done: float = 1,
    ) -> Iterator[Tensor]:
        return self._batches(
            Request(rows[batch], example_uniforms(seed, rows[batch], visits[batch], DRAWS))
            for batch in batches
        )

    def plain(self, rows: np.ndarray, batches: Sequence[slice]) -> Iterator[Tensor]:
        no_draws = np.empty((len(rows), 0))
        return self._batches(Request(rows[batch], no_draws[batch]) for batch in batches)

    def _batches(self, requests: Iterator[Request]) -> Iterator[Tensor]:
        """Yield the batches in order, while later ones are being decoded."""
        pending: deque[PendingBatch] = deque()
        on_host = self.decode == "cpu"
        if on_host:
            shared_workers(self.side).grow(self.workers)
        fill = self._fill_on_host if on_host else self._fill_on_gpu
        with ThreadPoolExecutor(self.workers) as pool:
            for rows, draws in requests:
                pixels = self._buffer(len(rows))
                size = SHARE if on_host else len(rows)  # A worker takes `SHARE` images at a time.
                chunks = [slice(start, start + size) for start in range(0, len(rows), size)]
                parts = [pool.submit(fill, pixels[s], rows[s], draws[s]) for s in chunks]
                pending.append(PendingBatch(pixels, parts))
                # Small batches need a longer queue, to keep every worker busy.
                if len(pending) > max(PREFETCH, 2 * self.workers // len(chunks)):
                    yield self._finished(pending.popleft())
            while pending:
                yield self._finished(pending.popleft())

    def _finished(self, batch: PendingBatch) -> Tensor:
        """Wait until the batch is filled, and return it as the network takes it."""
        pixels, parts = batch
        for part in parts:
            part.result()
        if pixels.is_cuda:
            pixels.record_stream(torch.cuda.current_stream(self.device))
        if self.cuda:
            return self.normalise(pixels.to(self.device, non_blocking=True))
        return pixels.permute(0, 3, 1, 2)

    def _buffer(self, count: int) -> Tensor:
        """Return an empty batch: of bytes for a GPU, which normalises them, or else of floats."""
        shape = (count, self.side, self.side, 3)
        if not self.cuda:
            return torch.empty(shape)
        if self.stream is None:
            return torch.empty(shape, dtype=torch.uint8, pin_memory=True)
        with torch.cuda.stream(self.stream):
            return torch.empty(shape, dtype=torch.uint8, device=self.device)

    def _read(self, rows: np.ndarray, draws: np.ndarray) -> Crops:
        return Crops([self.store.jpeg(row) for row in rows], draws, self.flips)

    def _fill_on_host(self, pixels: Tensor, rows: np.ndarray, draws: np.ndarray) -> None:
        # All in NumPy, because PyTorch would start a team of threads for each thread here.
        with shared_workers(self.side).cropped(self._read(rows, draws)) as squares:
            if self.cuda:
                pixels.numpy()[:] = squares
                return
            images = pixels.numpy().reshape(len(rows), -1, len(self.host_scale))
            for image, square in zip(images, squares, strict=True):  # One image fits in the cache.
                image[:] = square.reshape(image.shape)
                image *= self.host_scale
                image += self.host_shift

    def _fill_on_gpu(self, pixels: Tensor, rows: np.ndarray, draws: np.ndarray) -> None:
        assert self.stream is not None
        with torch.cuda.stream(self.stream):
            pixels.copy_(gpu.cropped(self._read(rows, draws), self.side, self.device))
            self.stream.synchronize()  # Only this thread waits.


class ResizedFeed(TensorFeed):
    """Small test images, resized for a network that was trained on photographs."""

    def plain(self, rows: np.ndarray, batches: Sequence[slice]) -> Iterator[Tensor]:
        for images in super().plain(rows, batches):
            yield torch.nn.functional.interpolate(
                images, self.augmentation.crop, mode="bilinear", antialias=True
            )


def open_feed(data: Path, augmentation: Augmentation, engine: Engine) -> PhotoFeed | ResizedFeed:
    """Return the feed of a data set, for a network that takes crops of photographs."""
    if "shards" in files.load_record(data):  # Only a packed store of JPEGs has shards.
        return PhotoFeed(data, augmentation, engine)
    return ResizedFeed(files.load(data, "images"), augmentation, engine.device)
