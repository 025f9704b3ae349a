"""The verdicts on single pairs that are hard to judge, without the search that proposes them.

Each case makes one pair from each photograph, and saves the second image as JPEG and as WebP.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from learnorder.benchmark import planting, samples
from learnorder.core.calls import reported
from learnorder.core.streams import stream
from learnorder.features.compare import judge

Rng = np.random.Generator
NOISE = 3  # The standard deviation of a noisy photograph's noise, in grey levels.
LOOK_ALIKES = "68", "38", "56", "08", "89", ".,"  # Pairs of characters that are easily confused.


class Pair(NamedTuple):
    """Two images, of which the second is yet to be compressed."""

    first: Image.Image
    second: Image.Image


class Case(NamedTuple):
    """A way to make a pair from a photograph. Those that draw pages ignore the photograph."""

    name: str
    is_copy: bool  # The right answer.
    make: Callable[[Image.Image, Rng], Pair]


class Row(NamedTuple):
    """How many pairs of a case were called a copy, and how many similar."""

    case: str
    is_copy: bool
    codec: str
    pairs: int
    called_copy: int
    called_similar: int


def _shrunk(image: Image.Image, rng: Rng) -> Image.Image:
    return planting.scaled_by_any_filter(image, rng.uniform(0.4, 0.9), rng)


def _plain(image: Image.Image, rng: Rng) -> Pair:
    """Return the image and a plain copy: one that is only shrunk, mirrored or trimmed."""
    edit = planting.PLAIN_KINDS[rng.integers(len(planting.PLAIN_KINDS))]
    return Pair(image, edit(image, rng))


def _small(photograph: Image.Image, width: int) -> Image.Image:
    height = round(width * photograph.height / photograph.width)
    return planting.compressed(photograph.resize((width, height)), "JPEG", 92)


def plain_at_160(photograph: Image.Image, rng: Rng) -> Pair:
    return _plain(_small(photograph, 160), rng)


def plain_at_100(photograph: Image.Image, rng: Rng) -> Pair:
    return _plain(_small(photograph, 100), rng)


def plain_of_noisy(photograph: Image.Image, rng: Rng) -> Pair:
    return _plain(planting.noisy(photograph, NOISE, rng), rng)


def plain_on_white(photograph: Image.Image, rng: Rng) -> Pair:
    """The middle of the photograph is cut out, as products are for a catalogue."""
    outline = Image.new("1", photograph.size)
    ImageDraw.Draw(outline).circle(
        np.divide(photograph.size, 2).tolist(), photograph.height / 2.5, 1
    )
    white = Image.new("RGB", photograph.size, "white")
    return _plain(Image.composite(photograph, white, outline), rng)


def any_filter(photograph: Image.Image, rng: Rng) -> Pair:
    return Pair(photograph, _shrunk(photograph, rng))


def thumbnail(photograph: Image.Image, rng: Rng) -> Pair:
    return Pair(photograph, planting.scaled_by_any_filter(photograph, 64 / photograph.width, rng))


def marked(photograph: Image.Image, rng: Rng) -> Pair:
    """A square of 6 pixels turns from light to dark, or from dark to light."""
    pixels = np.array(photograph)
    top, left = (rng.uniform(0.2, 0.8, 2) * pixels.shape[:2]).astype(int)
    pixels[top : top + 6, left : left + 6] += 128  # In uint8, this wraps around.
    return Pair(photograph, _shrunk(Image.fromarray(pixels), rng))


def second_shot(photograph: Image.Image, rng: Rng) -> Pair:
    """The photograph twice, each time with noise of its own in place of its finest detail."""
    scene = photograph.filter(ImageFilter.MedianFilter(3))
    return Pair(planting.noisy(scene, NOISE, rng), planting.noisy(scene, NOISE, rng))


def shrunk_second_shot(photograph: Image.Image, rng: Rng) -> Pair:
    shots = second_shot(photograph, rng)
    return Pair(shots.first, _shrunk(shots.second, rng))


def pages(characters: str, rng: Rng) -> Pair:
    """Two pages that are the same but for one character, which is each of `characters` in turn."""
    size = int(rng.choice([11, 14, 18, 28]))
    font = ImageFont.load_default(size)
    spacing = int(rng.choice([size // 2, 3 * size]))
    numbers = rng.integers(1000, 9999, 5)
    drawn = []
    for character in characters:
        lines = [f"Item {number}, due in 14 days" for number in numbers]
        lines.insert(3, f"Total 1{character}50")
        page = Image.new("RGB", (480, 720), "white")
        draw = ImageDraw.Draw(page)
        draw.rectangle((30, 20, 300, 60), "navy")
        draw.multiline_text((45, 100), "\n".join(lines), "black", font, spacing=spacing)
        drawn.append(page)
    return Pair(*drawn)


def plain_of_page(_: Image.Image, rng: Rng) -> Pair:
    return _plain(pages("66", rng).first, rng)


def other_character(_: Image.Image, rng: Rng) -> Pair:
    both = pages(rng.choice(LOOK_ALIKES), rng)
    return Pair(both.first, _shrunk(both.second, rng))


def six_or_eight(_: Image.Image, rng: Rng) -> Pair:
    return Pair(planting.form(48_160, "12.50"), _shrunk(planting.form(48_180, "12.50"), rng))


CASES = (
    Case("plain_at_160", True, plain_at_160),
    Case("plain_at_100", True, plain_at_100),
    Case("any_filter", True, any_filter),
    Case("thumbnail", True, thumbnail),
    Case("plain_on_white", True, plain_on_white),
    Case("plain_of_noisy", True, plain_of_noisy),
    Case("plain_of_page", True, plain_of_page),
    Case("six_or_eight", False, six_or_eight),
    Case("other_character", False, other_character),
    Case("marked", False, marked),
    Case("second_shot", False, second_shot),
    Case("shrunk_second_shot", False, shrunk_second_shot),
)


def measure(case: Case, codec: str, photographs: list[Image.Image]) -> Row:
    """Judge the pair that a case makes of each photograph, as the search for copies would."""
    rng = stream(0, f"copy-pairs-{case.name}-{codec}")
    kinds = []
    for photograph in photographs:
        pair = case.make(photograph, rng)
        quality = int(rng.integers(*planting.QUALITIES, endpoint=True))
        saved = planting.compressed(pair.second, codec, quality)
        greys = samples.greys([pair.first, saved], photographs=True)
        kinds.append(judge(greys.picture(0), greys.picture(1)).kind)
    return Row(
        case.name, case.is_copy, codec, len(kinds), kinds.count("copy"), kinds.count("similar")
    )


def main() -> None:
    args = samples.parser(__spec__.name, __doc__, "photos").parse_args()
    cv2.setNumThreads(1)
    with reported():
        photographs = samples.held_out_photographs(samples.photographs(args.photos))
        rows = []
        for case in CASES:
            # Small images are judged quickly. The other cases take every fifth photograph.
            is_quick = case.make in (plain_at_160, plain_at_100)
            chosen = photographs if is_quick else photographs[::5]
            rows += [measure(case, codec, chosen) for codec in ("JPEG", "WEBP")]
        samples.report("copy_pairs", [row._asdict() for row in rows])


if __name__ == "__main__":
    main()
