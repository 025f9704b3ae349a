"""Share the review page's limited bytes among its pictures, and encode them.

The pictures are embedded in the page. First the caller asks an `Album` to `reserve` the least
useful number of bytes for each image that it wants, the most important first. Then `pictures`
raises all these budgets by one factor, to use the room that is left, and encodes each image.

`joined` reads the file of a row. `cards` has the facts about it, which take room on the page too.
"""

import io
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from PIL import Image

from learnorder.core import files
from learnorder.core.progress import in_threads
from learnorder.own.difficulty.cards import Cards
from learnorder.own.ingest.rows import Joined
from learnorder.reporting import page

OVERHEAD_BYTES = 100  # An allowance for the JSON of one item in a list, or around one picture.
HEADER_BYTES = 300  # The size of a WebP file's header.
SMALLEST_SIDE = 8


class Size(NamedTuple):
    side: int  # The longest side, in pixels.
    least_bytes: int  # With fewer, a photograph is too poor to review.


LARGE = Size(512, 6_000)
SMALL = Size(224, 900)


class Encoded(NamedTuple):
    content: bytes
    is_full_size: bool  # Whether it fitted its budget at the first try.


def shrunk(image: Image.Image, side: int, budget: int) -> Encoded:
    """Encode as WebP with sides of at most `side`, shrinking further to fit `budget` bytes."""
    full_side = min(side, max(image.size))
    side = full_side
    image.info.clear()  # No metadata is to be saved with it.
    while True:
        image.thumbnail((side, side))
        buffer = io.BytesIO()
        image.save(buffer, "WEBP", quality=90 if side <= 64 else 75, method=2)
        content = buffer.getvalue()
        if len(content) <= budget or side <= SMALLEST_SIDE:
            return Encoded(content, is_full_size=side == full_side)
        # The bytes grow with the area. Aim a little low, so that one more try is usually enough.
        scale = (budget / len(content)) ** 0.5
        side = max(int(0.92 * side * scale), SMALLEST_SIDE)


class LastPictures:
    """A cache of the previous page's pictures, since the next page shows mostly the same images.

    Pictures that had to shrink are not cached, as their size depends on all else on the page.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._earlier: files.Arrays = {}
        self._used: files.Arrays = {}
        with suppress(files.DamagedFile):  # Also raised if the file does not exist yet.
            self._earlier = files.load_all(file)

    def encoded(self, joined: Joined, row: int, side: int, budget: int) -> bytes:
        """Return what `shrunk` gives for this row's image, if possible without reading it."""
        entry = joined.entry(row)
        key = f"{entry.digest}-{side}"
        earlier = self._earlier.get(key)
        if earlier is not None and len(earlier) <= budget:
            picture = Encoded(earlier.tobytes(), is_full_size=True)
        else:
            picture = shrunk(joined.read(entry), side, budget)
        if picture.is_full_size:
            self._used[key] = np.frombuffer(picture.content, np.uint8)
        return picture.content

    def save(self) -> None:
        """Keep this page's pictures, in place of the last one's."""
        if self._used.keys() != self._earlier.keys():
            files.save(self._file, self._used)


class Album:
    """Reserves a minimum of bytes for each picture while `room` lasts, then shares out the rest."""

    def __init__(self, cards: Cards, joined: Joined, room: int, last: LastPictures) -> None:
        self._cards = cards
        self._joined = joined
        self._room = room
        self._last = last
        self._sizes: dict[int, Size] = {}

    def reserve(self, rows: Iterable[int], size: Size) -> bool:
        """Reserve room for all of these rows' pictures or for none, and say whether they fit."""
        # An image in several lists is embedded once, at the largest size that any of them wants.
        new_sizes = {row: max(size, self._sizes.get(row, size)) for row in rows}
        cost = OVERHEAD_BYTES
        for row, new_size in new_sizes.items():
            cost += self._cost(row, new_size)
            if row in self._sizes:
                cost -= self._cost(row, self._sizes[row])
        if cost > self._room:
            return False
        self._room -= cost
        self._sizes.update(new_sizes)
        return True

    def _least_bytes(self, row: int, size: Size) -> int:
        """Return the bytes to reserve. A tiny image needs no more than a byte for each pixel."""
        return min(size.least_bytes, HEADER_BYTES + self._joined.entry(row).side ** 2)

    def _cost(self, row: int, size: Size) -> int:
        """Return the bytes that an image adds to the page: its facts, its ties and its picture."""
        facts = htmlsafe_json_dumps(self._cards.facts(row), json.dumps)
        in_base64 = self._least_bytes(row, size) * 4 // 3
        return len(facts) + self._cards.bytes_for_ties(row) + OVERHEAD_BYTES + in_base64

    def pictures(self) -> dict[int, str]:
        """Return the picture of each reserved row, as a data URL."""
        least = {row: self._least_bytes(row, size) for row, size in self._sizes.items()}
        spare = self._room * 3 / 4  # What remains, before Base64.
        factor = 1 + spare / max(sum(least.values()), 1)

        def picture(row: int) -> str:
            budget = int(factor * least[row])
            content = self._last.encoded(self._joined, row, self._sizes[row].side, budget)
            return page.embedded(content, "webp")

        # Containers are read fastest in the order of their files.
        rows = sorted(least, key=lambda row: self._joined.positions[row])
        pictures = dict(zip(rows, in_threads(picture, rows, "drawing the page"), strict=True))
        self._last.save()
        return pictures
