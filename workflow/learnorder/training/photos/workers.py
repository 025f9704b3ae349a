"""Decoding and cropping photographs on the host, in worker processes, to avoid the GIL.

Each thread of `feed.py` borrows an idle worker, sends it a few JPEGs through a pipe, and waits. The
worker writes the cropped squares into memory that it shares with the *job*, the training process.
"""

import gc
import io
import mmap
import os
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from queue import LifoQueue

import numpy as np
import simplejpeg
import torch
from PIL import Image

from learnorder.errors import UserError
from learnorder.training.photos.crops import Crops, squared

SHARE = 16  # The most photographs that a worker takes at a time.


def decoded(jpeg: bytes) -> np.ndarray:
    """Decode a JPEG to the pixels that Pillow gives, in half of Pillow's time."""
    try:
        return simplejpeg.decode_jpeg(jpeg, strict=False)
    except ValueError:  # TurboJPEG refuses rare kinds of chroma sampling, which a store may hold.
        return np.array(Image.open(io.BytesIO(jpeg)))


def crop_into(pixels: np.ndarray, crops: Crops) -> None:
    """Decode, crop and resize the photographs into the first rows of `pixels`."""
    side = pixels.shape[1]
    for index, jpeg in enumerate(crops.jpegs):
        image = decoded(jpeg)
        down, across, flip = crops.window(index, *image.shape[:2])
        # PyTorch resizes a dense, channels-last crop three times as fast as a view.
        dense = image[None, down, across].copy()
        crop = torch.from_numpy(dense.transpose(0, 3, 1, 2))
        square = squared(crop, side, flip).numpy()[0]
        pixels[index] = square.transpose(1, 2, 0)


class Worker:
    """A forked process that crops into shared memory. It ends when the job's pipe closes."""

    def __init__(self, side: int) -> None:
        # Anonymous memory is not counted against a container's small /dev/shm.
        memory = mmap.mmap(-1, SHARE * side * side * 3)
        self.pixels = np.frombuffer(memory, np.uint8).reshape(SHARE, side, side, 3)
        self.pipe, workers_end = Pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                self._serve(workers_end)
            finally:
                os._exit(0)
        workers_end.close()

    def _serve(self, pipe: Connection) -> None:
        """In the worker: answer each request with None, or with the traceback of its failure."""
        gc.freeze()  # The job's garbage may lie on a GPU, which a forked process must not touch.
        for number in (signal.SIGINT, signal.SIGTERM):  # The job still has a checkpoint to write.
            signal.signal(number, signal.SIG_IGN)
        torch.set_num_threads(1)
        self.pipe.close()
        while True:
            crops = pipe.recv()
            try:
                crop_into(self.pixels, crops)
                pipe.send(None)
            except Exception:
                pipe.send(traceback.format_exc())

    def crop(self, crops: Crops) -> np.ndarray:
        """In the job: return the cropped squares. The next call overwrites them."""
        try:
            self.pipe.send(crops)
            fault = self.pipe.recv()
        except (EOFError, OSError):
            raise UserError(
                "A process that decodes photographs was killed, perhaps for want of memory."
            ) from None
        if fault:
            raise RuntimeError(f"A packed photograph cannot be decoded.\n{fault}")
        return self.pixels[: len(crops.jpegs)]


class Workers:
    """A pool of workers for squares of one size. Each serves one thread at a time."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.all: list[Worker] = []
        self.idle: LifoQueue[Worker] = LifoQueue()

    def grow(self, count: int) -> None:
        """Start workers until there are `count`."""
        while len(self.all) < count:
            worker = Worker(self.side)
            self.all.append(worker)
            self.idle.put(worker)

    @contextmanager
    def cropped(self, crops: Crops) -> Iterator[np.ndarray]:
        """Yield the squares as uint8 (N, side, side, 3). They are valid until the block ends."""
        worker = self.idle.get()
        try:
            yield worker.crop(crops)
        finally:
            self.idle.put(worker)


@cache
def shared_workers(side: int) -> Workers:
    """Return the pool that all feeds of this size share.

    A test set's feed must not fork workers of its own: they would keep a copy of training's memory.
    """
    return Workers(side)
