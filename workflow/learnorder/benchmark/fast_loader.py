"""SPDL, a loader built for speed. It is given our packed JPEGs and our normalisation.

It is a rival in the benchmark's case that only loads photographs. It does what ours does: a random
resized crop and a random flip, here as FFmpeg's filters. `serve` times its `steps`.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import spdl.io
import torch
from spdl.pipeline import PipelineBuilder
from torch import Tensor

from learnorder.benchmark.cases import Case
from learnorder.core.streams import stream
from learnorder.data.imagenet.store import Store
from learnorder.training import hardware
from learnorder.training.normalise import Normaliser
from learnorder.training.photos.crops import DRAWS, random_box


def steps(case: Case, folder: Path, device: torch.device) -> Iterator[int]:
    """Load for ever, and yield the number of images in each batch."""
    store = Store(folder / "store.npz")
    side = case.augmentation.crop
    cores = torch.get_num_threads()
    assert side

    def load(number: int) -> Tensor:
        rng = stream(number, "spdl")
        frames = []
        for row in rng.integers(len(store.places), size=case.batch_size[device.type]):
            packets = spdl.io.demux_image(store.jpeg(row))
            draws = rng.random(DRAWS).tolist()
            top, left, height, width = random_box(packets.height, packets.width, draws)
            filters = [f"crop={width}:{height}:{left}:{top}"]
            if draws[-1] < 0.5:
                filters.append("hflip")
            filters += [f"scale={side}:{side}:flags=bilinear", "format=rgb24"]
            frames.append(spdl.io.decode_packets(packets, filter_desc=",".join(filters)))
        pixels = spdl.io.to_torch(spdl.io.convert_frames(frames))
        return pixels.pin_memory() if device.type == "cuda" else pixels

    hardware.keep_freed_memory()
    torch.set_num_threads(1)  # The cores are the decoders'.
    normalise = Normaliser(side, device)
    stages: Any = PipelineBuilder()
    stages.add_source(count()).pipe(load, concurrency=cores).add_sink(2)
    pipeline = stages.build(num_threads=cores, max_failures=0)
    with pipeline.auto_stop():
        for pixels in pipeline:
            yield len(normalise(pixels.to(device, non_blocking=True)))
