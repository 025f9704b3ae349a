"""Generate copies of images, with edits that are common on the web, and look-alike non-copies.

The benchmarks `near_copies` and `copy_pairs` plant these among real images, so that they know which
pairs the search for copies should find. An `Edit` makes one copy, and its name is a column of the
table. A plain copy is only shrunk, mirrored or trimmed, and then compressed. The functions from
`fixed_camera` on make different images that look alike, of which none should be called a copy.
"""

import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from learnorder.core.streams import stream

Edit = Callable[[Image.Image, np.random.Generator], Image.Image]

PILLOW_FILTERS = [Image.Resampling[name] for name in ("NEAREST", "BILINEAR", "BICUBIC", "LANCZOS")]
OPENCV_FILTERS = cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_AREA


class Planted(NamedTuple):
    copies: list[Image.Image]
    rows: np.ndarray  # The row of each copy's original.


def compressed(image: Image.Image, codec: str, quality: int) -> Image.Image:
    """The image as it comes back from a JPEG or WEBP file."""
    file = io.BytesIO()
    image.save(file, codec, quality=quality)
    return Image.open(file).convert("RGB")


def resized(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    return ImageOps.scale(image, 2 ** (rng.choice([-1, 1]) * rng.uniform(0.3, 1)))


def reencoded(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    return compressed(image, "JPEG", int(rng.integers(40, 91)))


def mirrored(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    return ImageOps.mirror(image)


def cropped(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    kept = (np.array(image.size) * rng.uniform(0.8, 0.95)).astype(int)
    corner = rng.integers(image.size - kept + 1)
    return image.crop((*corner, *corner + kept))


def recoloured(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    for change in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = change(image).enhance(rng.uniform(0.7, 1.3))
    tinted = np.asarray(image) * rng.uniform(0.85, 1.15, 3)
    return Image.fromarray(tinted.clip(0, 255).astype(np.uint8))


def framed(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Add a frame all round, or bars on two sides."""
    sides = rng.permutation([1, int(rng.integers(2))])  # For each axis, 1 if it gets a border.
    border = (sides * image.size * rng.uniform(0.05, 0.2)).round().astype(int)
    return ImageOps.expand(image, tuple(border.tolist()), rng.choice(["black", "white", "teal"]))


def turned(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Turn by quarters, or flip over any axis but the upright one."""
    return image.transpose(Image.Transpose(int(rng.integers(1, 7))))


def shrunk(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    filters = Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS
    return ImageOps.scale(image, rng.uniform(0.4, 0.9), filters[rng.integers(len(filters))])


def scaled_by_any_filter(image: Image.Image, scale: float, rng: np.random.Generator) -> Image.Image:
    """Resize by a random one of Pillow's and OpenCV's usual filters. Half of them do not smooth."""
    size = round(scale * image.width), round(scale * image.height)
    if rng.random() < 0.5:
        return image.resize(size, rng.choice(PILLOW_FILTERS))
    interpolation = int(rng.choice(OPENCV_FILTERS))
    return Image.fromarray(cv2.resize(np.asarray(image), size, interpolation=interpolation))


def noisy(image: Image.Image, deviation: float, rng: np.random.Generator) -> Image.Image:
    """Add grey, white noise, as a camera's sensor does."""
    pixels = np.asarray(image) + rng.normal(0, deviation, (image.height, image.width, 1))
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def trimmed(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Take up to a tenth off each side."""
    left, top, right, bottom = (rng.uniform(0, 0.1, 4) * np.tile(image.size, 2)).astype(int)
    return image.crop((left, top, image.width - right, image.height - bottom))


KINDS = resized, reencoded, mirrored, cropped, recoloured, framed, turned
PLAIN_KINDS = shrunk, mirrored, trimmed
QUALITIES = 60, 95  # The lowest and the highest at which a plain copy is saved.


def plant(images: list[Image.Image], count: int, kinds: Sequence[Edit] = KINDS) -> Planted:
    """Make a copy each of `count` images, with the `kinds` in turn."""
    rng = stream(0, "planted-copies")
    rows = rng.permutation(len(images))[:count]
    copies = [kinds[n % len(kinds)](images[row], rng) for n, row in enumerate(rows)]
    return Planted(copies, rows)


def plant_plain(images: list[Image.Image], codec: str) -> Planted:
    """Make a plain copy of every image, saved at a random one of the usual qualities."""
    edited = plant(images, len(images), PLAIN_KINDS)
    qualities = stream(0, "planted-qualities").integers(*QUALITIES, len(images), endpoint=True)
    copies = [
        compressed(image, codec, int(quality))
        for image, quality in zip(edited.copies, qualities, strict=True)
    ]
    return Planted(copies, edited.rows)


def fixed_camera(count: int, side: int) -> list[Image.Image]:
    """Washers before a fixed camera. They differ by their noise, and some by place or a scratch."""
    rng = stream(0, "fixed-camera")
    images = []
    for number in range(count):
        image = Image.new("L", (side, side), 45)
        draw = ImageDraw.Draw(image)
        centre = side / 2 + rng.integers(-1, 2, 2)
        draw.circle(centre.tolist(), side / 3, 175)
        draw.circle(centre.tolist(), side / 9, 45)
        if number % 5 == 0:
            ends = centre + side * rng.uniform(0.1, 0.22, (2, 2))
            draw.line(ends.ravel().tolist(), 80)
        pixels = np.asarray(image) * rng.uniform(0.95, 1.05) + rng.normal(0, 2, (side, side))
        images.append(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).convert("RGB"))
    return images


def dark_and_blurred(images: list[Image.Image]) -> list[Image.Image]:
    """Spoil different images, so that they come to look alike."""
    dark = [image.point(lambda level: level // 32) for image in images[::2]]
    blurred = [image.filter(ImageFilter.GaussianBlur(image.width / 8)) for image in images[1::2]]
    return [compressed(image, "JPEG", 75) for image in dark + blurred]


def form(number: int, total: str) -> Image.Image:
    """A page that differs from others of its kind in two short fields."""
    page = Image.new("RGB", (800, 1000), "white")
    draw = ImageDraw.Draw(page)
    font = ImageFont.load_default(18)
    draw.rectangle((60, 40, 560, 110), "navy")
    fields = {"Order": str(number), "Supplier": "Mill & Sons", "Due": "in 14 days", "Total": total}
    for row, (name, value) in enumerate(fields.items()):
        top = 180 + 110 * row
        draw.rectangle((60, top, 740, top + 64), outline="black", width=2)
        draw.text((80, top + 22), name, "black", font)
        draw.text((260, top + 22), value, "black", font)
    return page


def forms(count: int) -> list[Image.Image]:
    rng = stream(0, "forms")
    return [form(48_100 + number, f"{rng.uniform(10, 999):.2f}") for number in range(count)]
