"""The inputs of the timed commands: the studies' settings, photographs, and very many images."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import yaml
from PIL import Image, ImageOps

from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.settings.layers import merge, read_yaml

# The small input. The large one has ten times as many of each.
SEEDS = 2
PHOTOGRAPHS = 60
TINY_IMAGES = 130_000

PHOTOGRAPH_CLASSES = 6
PHOTOGRAPH_SIZE = (512, 384)
TINY_IMAGES_IN_CLASS = 1300  # As in ImageNet.
# The demo's settings with fewer arms and shorter runs, so that what surrounds the training shows.
SHORT_STUDIES = """
device: cpu
cscore: {methods: [bpr, regression, bins-5], recipe: {epochs: 2}}
estimator: {ratios: [0.5], repeats: 2}
ordering: {models: [{name: narrow_resnet, width: 8, batch_sizes: [128]}], lrs: [0.1], folds: 4}
predictors: {only: [neighbours-pixels-50, dynamics-confidence]}
overfitting: {samples: [{rows: 300, epochs: [2]}]}
persistence: {epochs: [1], repeats: 2}
orders: {epochs: [1], lrs: null}
curriculum: {steps: [10], noise: [0.2], lrs: null}
pruning: {steps: 10, removed: [0.5]}
order_effect: {folds: 4, seeds: 2, nudges: 2}
"""


@dataclass
class Inputs:
    """The inputs of one size. Each is made in `folder` when it is first asked for."""

    folder: Path
    factor: int  # 1 for the small size, and 10 for the large one.
    data_dir: Path | None = None
    users_photographs: Path | None = None

    def settings(self, checkout: Path) -> str:
        """Return a config.yaml for the code in `checkout`, with this size's seeds in each study."""
        defaults = read_yaml(checkout / "workflow/scales/defaults.yaml")
        seeds = {}
        for section, values in defaults.items():
            is_study = (checkout / "workflow/learnorder/studies" / section).is_dir()
            if is_study and "seeds" in values:
                seeds[section] = {"seeds": SEEDS * self.factor}
        return yaml.safe_dump(merge(yaml.safe_load(SHORT_STUDIES), seeds))

    @cached_property
    def photographs(self) -> Path:
        """Class folders of photographs: copies of the user's, or else generated ones."""
        root = self.folder / "photographs"
        count = PHOTOGRAPHS * self.factor
        if self.users_photographs:
            for source in sample(self.users_photographs, count):
                class_folder = root / source.parent.name
                class_folder.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, class_folder / source.name)
        else:
            for number in range(count):
                label = number % PHOTOGRAPH_CLASSES
                _write_photograph(root / f"class{label}" / f"{number}.jpg", number, label)
        return root

    @contextmanager
    def one_photograph_swapped(self) -> Iterator[None]:
        """Replace one photograph by its negative, upside down, and put it back afterwards."""
        path = min(self.photographs.glob("*/*"))
        original = path.read_bytes()
        with Image.open(path) as image:
            other = ImageOps.flip(ImageOps.invert(image.convert("RGB")))
        other.save(path)
        try:
            yield
        finally:
            path.write_bytes(original)

    @cached_property
    def tiny_images(self) -> Path:
        """Class folders of images of 8 x 8 pixels.

        Only as many as the small size has are distinct. The rest are hard links, to save the disk.
        """
        root = self.folder / "tiny_images"
        count = TINY_IMAGES * self.factor
        class_folders = [root / f"class{label}" for label in range(count // TINY_IMAGES_IN_CLASS)]
        for folder in class_folders:
            folder.mkdir(parents=True)

        def path_of(number: int) -> Path:
            return class_folders[number % len(class_folders)] / f"{number}.ppm"

        for number in range(TINY_IMAGES):
            pixels = number.to_bytes(4, "big") * 48  # 8 x 8 x 3 bytes, after the header of a PPM.
            path_of(number).write_bytes(b"P6 8 8 255\n" + pixels)
        for number in range(TINY_IMAGES, count):
            path_of(number).hardlink_to(path_of(number % TINY_IMAGES))
        return root

    @cached_property
    def imagenet(self) -> Path:
        """A few generated photographs in ImageNet's layout."""
        root = self.folder / "imagenet"
        for number in range(PHOTOGRAPHS):
            part = "val" if number % 5 == 0 else "train"
            label = number % PHOTOGRAPH_CLASSES
            _write_photograph(root / part / f"n{label:08}" / f"{number}.JPEG", number, label)
        return root


def sample(folder: Path, count: int) -> list[Path]:
    """Return `count` of the photographs in a folder of class folders, evenly spread over them."""
    suffixes = (".jpg", ".jpeg", ".png")
    paths = sorted(path for path in folder.glob("*/*") if path.suffix.lower() in suffixes)
    if len(paths) < count:
        raise UserError(
            f"--images {folder} needs {count} JPEG or PNG files in class folders, "
            f"and has {len(paths)}."
        )
    return [paths[place * len(paths) // count] for place in range(count)]


def _write_photograph(path: Path, number: int, label: int) -> None:
    """Write a JPEG of random patches at several scales, tinted in its class's colour."""
    rng = stream(number, "benchmark-photograph")
    tint = stream(label, "benchmark-class").integers(64, size=3)
    width, height = PHOTOGRAPH_SIZE
    pixels = np.zeros((height, width, 3)) + tint
    for patches in (4, 16, 64):
        coarse = rng.integers(64, size=(patches, patches, 3), dtype=np.uint8)
        pixels += np.asarray(Image.fromarray(coarse).resize(PHOTOGRAPH_SIZE))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, "JPEG", quality=90)
