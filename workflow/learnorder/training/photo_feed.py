"""Batches of photographs, decoded and cropped by threads while the network trains."""

import io
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from learnorder.core import files
from learnorder.core.streams import example_uniforms
from learnorder.data.imagenet.store import Store
from learnorder.settings.spec import Augmentation
from learnorder.training.engine import Engine
from learnorder.training.feed import Feed, Normaliser, TensorFeed

ATTEMPTS = 10
DRAWS = 2 * ATTEMPTS + 3
PREFETCH = 2
# With fewer threads than this, the host cannot keep up with a recent GPU. It is a rule and not a
# timing, because the two decoders round differently and a run must be repeatable.
HOST_DECODING_THREADS = 12

Box = tuple[int, int, int, int]  # top, left, height, width


def random_box(height: int, width: int, uniforms: list[float]) -> Box:
    """The usual random resized crop: 8% to 100% of the area, with an aspect of 3/4 to 4/3."""
    for attempt in range(ATTEMPTS):
        area = height * width * (0.08 + 0.92 * uniforms[2 * attempt])
        aspect = (4 / 3) ** (2 * uniforms[2 * attempt + 1] - 1)
        h, w = round((area / aspect) ** 0.5), round((area * aspect) ** 0.5)
        if 0 < h <= height and 0 < w <= width:
            return int(uniforms[-3] * (height - h + 1)), int(uniforms[-2] * (width - w + 1)), h, w
    h, w = min(height, round(width * 4 / 3)), min(width, round(height * 4 / 3))
    return (height - h) // 2, (width - w) // 2, h, w


def centre_box(height: int, width: int) -> Box:
    """The centre 224 of 256."""
    side = max(round(min(height, width) * 224 / 256), 1)
    return round((height - side) / 2), round((width - side) / 2), side, side


def resized(image: Tensor, box: Box, side: int, flip: bool) -> Tensor:
    """Crop (3, H, W) to (side, side, 3), bilinear with antialiasing."""
    top, left, height, width = box
    crop = image[None, :, top : top + height, left : left + width]
    # Only the CPU has a uint8 kernel.
    crop = torch.nn.functional.interpolate(
        crop.float() if crop.is_cuda else crop, (side, side), mode="bilinear", antialias=True
    )
    crop = crop.round_() if crop.is_cuda else crop
    return (crop.flip(3) if flip else crop)[0].permute(1, 2, 0)


class PhotoFeed:
    def __init__(self, data: Path, augmentation: Augmentation, engine: Engine) -> None:
        assert augmentation.crop
        self.store, self.device = Store(data), engine.device
        self.side, self.flips = augmentation.crop, augmentation.flip
        self.normalise = Normaliser(self.side, self.device)
        threads, cuda = torch.get_num_threads(), self.device.type == "cuda"
        self.decode = engine.machine.decode if cuda else "cpu"
        if self.decode == "auto":
            self.decode = "cpu" if threads >= HOST_DECODING_THREADS else "cuda"
        # On a CPU the network has the cores, and one mostly idle thread keeps ahead of it.
        self.workers = max(threads - 1, 1) if cuda and self.decode == "cpu" else 1
        # nvJPEG writes its output without waiting for queued kernels. A stream of its own has its
        # own pool of memory, so it cannot be handed a block that training has yet to read.
        self.stream = torch.cuda.Stream(self.device) if self.decode == "cuda" else None

    def augmented(
        self, rows: np.ndarray, visits: np.ndarray, seed: int, batches: Sequence[slice]
    ) -> Iterator[Tensor]:
        return self._stream(
            (rows[batch], example_uniforms(seed, rows[batch], visits[batch], DRAWS).tolist())
            for batch in batches
        )

    def plain(self, rows: np.ndarray, batches: Sequence[slice]) -> Iterator[Tensor]:
        return self._stream((rows[batch], [[]] * len(rows[batch])) for batch in batches)

    def _stream(self, requests: Iterator[tuple[np.ndarray, list[list[float]]]]) -> Iterator[Tensor]:
        pending: deque[tuple[Tensor, list[Future[None]]]] = deque()

        def oldest() -> Tensor:
            pixels, parts = pending.popleft()
            for part in parts:
                part.result()
            if pixels.is_cuda:
                pixels.record_stream(torch.cuda.current_stream(self.device))
            return self.normalise(pixels.to(self.device, non_blocking=True))

        fill = self._fill_on_gpu if self.decode == "cuda" else self._fill_on_host
        with ThreadPoolExecutor(self.workers) as pool:
            for rows, draws in requests:
                pixels = self._buffer(len(rows))
                shares = [slice(i, None, self.workers) for i in range(self.workers)]
                parts = [pool.submit(fill, pixels[s], rows[s], draws[s]) for s in shares]
                pending.append((pixels, parts))
                if len(pending) > PREFETCH:
                    yield oldest()
            while pending:
                yield oldest()

    def _buffer(self, count: int) -> Tensor:
        shape = (count, self.side, self.side, 3)
        if self.stream is None:
            return torch.empty(shape, dtype=torch.uint8, pin_memory=self.device.type == "cuda")
        with torch.cuda.stream(self.stream):
            return torch.empty(shape, dtype=torch.uint8, device=self.device)

    def _crop(self, image: Tensor, uniforms: list[float]) -> Tensor:
        _, height, width = image.shape
        if not uniforms:
            return resized(image, centre_box(height, width), self.side, False)
        flip = self.flips and uniforms[-1] < 0.5
        return resized(image, random_box(height, width, uniforms), self.side, flip)

    def _fill_on_host(self, pixels: Tensor, rows: np.ndarray, draws: list[list[float]]) -> None:
        # NumPy makes the copy, because PyTorch would start a team of threads for it.
        for slot, row, uniforms in zip(pixels.numpy(), rows, draws, strict=True):
            decoded = np.array(Image.open(io.BytesIO(self.store.jpeg(row))))
            slot[:] = self._crop(torch.from_numpy(decoded).permute(2, 0, 1), uniforms).numpy()

    def _fill_on_gpu(self, pixels: Tensor, rows: np.ndarray, draws: list[list[float]]) -> None:
        from torchvision.io import ImageReadMode, decode_jpeg

        jpegs = [torch.frombuffer(bytearray(self.store.jpeg(r)), dtype=torch.uint8) for r in rows]
        assert self.stream is not None
        with torch.cuda.stream(self.stream), warnings.catch_warnings(action="ignore"):
            images = decode_jpeg(jpegs, ImageReadMode.RGB, self.device)
            pixels.copy_(torch.stack(list(map(self._crop, images, draws))))
            self.stream.synchronize()  # Only this thread waits.


class ResizedFeed(TensorFeed):
    """Small test images, resized for a network that was trained on photographs."""

    def plain(self, rows: np.ndarray, batches: Sequence[slice]) -> Iterator[Tensor]:
        for images in super().plain(rows, batches):
            yield torch.nn.functional.interpolate(
                images, self.augmentation.crop, mode="bilinear", antialias=True
            )


def open_feed(data: Path, augmentation: Augmentation, engine: Engine) -> Feed:
    if "shards" in files.load_record(data):
        return PhotoFeed(data, augmentation, engine)
    return ResizedFeed(files.load(data, "images"), augmentation, engine.device)
