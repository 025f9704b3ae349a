"""Decoding and cropping photographs on the host, in processes that share no interpreter lock."""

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
from learnorder.training.photo_crops import Crops, squared

SHARE = 16  # The most photographs that a worker takes at a time.


def decoded(jpeg: bytes) -> np.ndarray:
    """Pillow's pixels, in half its time."""
    try:
        return simplejpeg.decode_jpeg(jpeg, strict=False)
    except ValueError:  # TurboJPEG refuses rare kinds of chroma sampling, which a store may hold.
        return np.array(Image.open(io.BytesIO(jpeg)))


def crop_into(pixels: np.ndarray, crops: Crops) -> None:
    for index, jpeg in enumerate(crops.jpegs):
        image = decoded(jpeg)
        down, across, flip = crops.window(index, *image.shape[:2])
        # PyTorch resizes a dense, channels-last crop three times as fast as a view.
        dense = torch.from_numpy(image[None, down, across].copy().transpose(0, 3, 1, 2))
        pixels[index] = squared(dense, pixels.shape[1], flip).numpy()[0].transpose(1, 2, 0)


class Worker:
    """A forked process that writes to shared memory. It ends with this one, however that ends."""

    def __init__(self, side: int) -> None:
        # Anonymous memory is not counted against a container's small /dev/shm.
        memory = mmap.mmap(-1, SHARE * side * side * 3)
        self.pixels = np.frombuffer(memory, np.uint8).reshape(SHARE, side, side, 3)
        self.pipe, theirs = Pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                self._serve(theirs)
            finally:
                os._exit(0)
        theirs.close()

    def _serve(self, pipe: Connection) -> None:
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
    def __init__(self, side: int) -> None:
        self.side = side
        self.all: list[Worker] = []
        self.idle: LifoQueue[Worker] = LifoQueue()

    def grow(self, count: int) -> None:
        while len(self.all) < count:
            self.all.append(Worker(self.side))
            self.idle.put(self.all[-1])

    @contextmanager
    def cropped(self, crops: Crops) -> Iterator[np.ndarray]:
        """Yield uint8 (N, side, side, 3), which holds until the block ends."""
        worker = self.idle.get()
        try:
            yield worker.crop(crops)
        finally:
            self.idle.put(worker)


# All feeds share them. Forked again after training, they would keep a copy of its memory.
shared_workers = cache(Workers)
