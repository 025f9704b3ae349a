"""What the benchmark runs, and the generated images that it runs on."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.core.streams import stream
from learnorder.data.imagenet import index as imagenet_index
from learnorder.data.imagenet import pack, store
from learnorder.data.images import Images, save_images
from learnorder.settings.spec import Augmentation, Recipe

THUMBNAILS = Augmentation(pad=4, flip=True, rotate=15)
SHIFTS = Augmentation(pad=4, flip=True)
PHOTOGRAPHS = Augmentation(crop=224, flip=True)
CLASSES = 10
DISTINCT_PHOTOGRAPHS = 100


@dataclass(frozen=True)
class Case:
    """A network and its input, which ours and the stock loop both train."""

    network: str | None  # None for the input pipeline alone.
    augmentation: Augmentation
    batch_size: dict[str, int]  # By the type of device.
    images: int = 0  # The images that a real run trains on, which decides whether ours compiles.

    def recipe(self, device: str, examples: int) -> Recipe:
        """Return a recipe as long as a real run's, if an epoch has this many `examples`."""
        return Recipe(
            optimizer="sgd",
            lr=0.001,
            momentum=0.9,
            weight_decay=0.0005,
            batch_size=self.batch_size[device],
            epochs=max(self.images // examples, 1),
        )


# Small networks, as at the scale `cpu`. The benchmark runs `QUICK`, or `FULL` with --full.
CPU_SCALE = {
    "cifar-small": Case("small", Augmentation(flip=True), {"cpu": 128, "cuda": 128}, 9 * 40_000),
    "cifar-narrow_resnet": Case("narrow_resnet", SHIFTS, {"cpu": 64, "cuda": 64}, 50_000),
    "cifar-narrow_densenet": Case("narrow_densenet", SHIFTS, {"cpu": 49, "cuda": 49}, 50_000),
}
QUICK = {
    "cifar-resnet18": Case("resnet18", THUMBNAILS, {"cpu": 256, "cuda": 256}, 200 * 40_000),
    "cifar-pipeline": Case(None, THUMBNAILS, {"cpu": 256, "cuda": 256}),
    "imagenet-pipeline": Case(None, PHOTOGRAPHS, {"cpu": 64, "cuda": 256}),
    **CPU_SCALE,
}
FULL = {
    "imagenet-resnet18": Case("resnet18", PHOTOGRAPHS, {"cpu": 16, "cuda": 256}, 1_281_167),
    "imagenet-densenet121": Case("densenet121", PHOTOGRAPHS, {"cpu": 16, "cuda": 196}, 1_281_167),
}


def write_thumbnails(path: Path, count: int) -> None:
    pixels = stream(0, "thumbnails").integers(256, size=(count, 32, 32, 3), dtype=np.uint8)
    save_images(path, Images(pixels, np.arange(count) % CLASSES))


def photograph(seed: int) -> Image.Image:
    """500 x 375, with detail at every scale, so that it compresses like a photograph."""
    rng = stream(seed, "photograph")
    pixels = np.full((375, 500, 3), 128.0)
    for size, strength in [(4, 40), (16, 25), (64, 15), (375, 9)]:
        noise = Image.fromarray(rng.integers(256, size=(size, size * 4 // 3, 3), dtype=np.uint8))
        # The mean and the standard deviation of a uniform byte.
        standardised = (np.asarray(noise.resize((500, 375))) - 127.5) / 74
        pixels += standardised * strength
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_tree(root: Path, count: int) -> None:
    """A folder laid out like ImageNet. After the first hundred, its files are links to those."""
    paths = [root / "train" / f"n{i % CLASSES}" / f"{i}.JPEG" for i in range(count)]
    for index, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        if index < DISTINCT_PHOTOGRAPHS:
            photograph(index).save(path, "JPEG", quality=95)
        else:
            os.link(paths[index % DISTINCT_PHOTOGRAPHS], path)
    (root / "val" / "n0").mkdir(parents=True)


def pack_tree(root: Path) -> Path:
    """Pack such a folder as the workflow does by default, and return the store's file."""
    shard = root / "shard.npz"
    imagenet_index.main("train", root / "index.npz", root)
    pack.main(root, root / "index.npz", shard=0, shards=1, quality=90, output=shard, short_side=256)
    store.main(root / "index.npz", [shard], root / "store.npz")
    return root / "store.npz"
