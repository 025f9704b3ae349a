"""The lists of images and pairs on the review page, and how much of each fits into it.

The page is one file of bounded size. An `Album` keeps that budget: `reserve` books room for some
images' pictures, or says that it has run out. The lists are:

- `flagged`: images whose label is doubted. `beyond`: the next ones, past that cut-off.
- `leaks`, `doubts`: pairs across splits that surely, or perhaps, show the same thing.
- `copies`: the other pairs that the search found. `past`: the closest that it did not list.
- `flawed`: blank, faint, dark or blurred images.
- `decided`, `judged`: the images and the pairs on which the user decided earlier.

A *row* numbers an image in the first input, before any cleaning. Rankings and class summaries have
*places* among the scored images instead, and `rows[place]` converts them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from learnorder.own.curate.outcome import Outcome
from learnorder.own.difficulty.cards import Cards, Facts
from learnorder.own.difficulty.leaks import Pair
from learnorder.own.difficulty.selection import ClassSummary, Ranking, pair_lists
from learnorder.own.difficulty.thumbnails import LARGE, SMALL, Album

LONGEST = 5_000  # The most items in one list. A browser needs over a minute for 18,000 cards.
BEYOND = 300  # The most images that the ranking shows past the cut-off.
NEIGHBOURS = 4  # The nearest neighbours that are shown for a flagged image.
# The urgent lists get their room on the page first, and the others share what is left.
URGENT_LISTS = ("flagged", "leaks", "doubts", "copies")
OTHER_LISTS = ("beyond", "past", "flawed", "decided", "judged")
WITH_SMALL_PICTURES = ("flawed", "decided", "judged")

Item = int | Pair  # An image is given by its row in the first input.
Lists = Mapping[str, Sequence[Item]]  # By the names above, which the template and script use too.


@dataclass
class Contents:
    """What fits into the page."""

    lists: Lists
    # For each class, the rows of its easiest and of its hardest images.
    ends: dict[int, tuple[list[int], list[int]]] = field(default_factory=dict)
    nearest: dict[int, list[int]] = field(default_factory=dict)  # Each flagged image's neighbours.
    images: dict[int, Facts] = field(default_factory=dict)


def whole_lists(outcome: Outcome, rows: list[int], ranking: Ranking) -> Lists:
    """Return the lists in full, before they are cut to fit. `rows` are the scored images."""
    ties = outcome.ties
    pairs = pair_lists(outcome, set(rows))
    flawed = [row for row in rows if ties.flaws[row] and row not in outcome.decided]
    oldest_first = sorted(outcome.decided, key=lambda row: outcome.decided[row].time)
    return {
        "flagged": [rows[place] for place in ranking.flagged],
        "beyond": [rows[place] for place in ranking.beyond[:BEYOND]],
        "leaks": pairs.leaks,
        "doubts": pairs.doubts,
        "copies": pairs.copies,
        "past": pairs.past,
        "flawed": sorted(flawed, key=lambda row: ties.flaws[row]),
        "decided": oldest_first[::-1],
        "judged": [ties.pairs[key] for key in reversed(ties.verdicts)],
    }


def fitting_contents(
    album: Album, cards: Cards, lists: Lists, classes: list[ClassSummary], rows: list[int]
) -> Contents:
    """Fill the album: with each class's easiest and hardest images, the lists, and neighbours."""
    ends = {}
    for summary in classes:
        easiest = _fitting_rows(album, [rows[place] for place in summary.easiest])
        hardest = _fitting_rows(album, [rows[place] for place in summary.hardest])
        ends[summary.label] = (easiest, hardest)

    shown = _fitting_beginnings(album, lists, URGENT_LISTS)
    shown |= _fitting_beginnings(album, lists, OTHER_LISTS)

    nearest = {}
    for row in shown["flagged"]:
        assert isinstance(row, int)
        neighbours = cards.nearest(row)[:NEIGHBOURS]
        nearest[row] = neighbours if album.reserve(neighbours, SMALL) else []

    images = {}
    pictures = album.pictures()
    for row, picture in pictures.items():
        facts = cards.facts(row)
        cards.add_ties(facts, row, shown=pictures.keys())
        facts["picture"] = picture
        images[row] = facts
    return Contents(shown, ends, nearest, images)


def _fitting_rows(album: Album, rows: list[int]) -> list[int]:
    return [row for row in rows if album.reserve([row], SMALL)]


def _fitting_beginnings(album: Album, lists: Lists, names: Sequence[str]) -> dict[str, list[Item]]:
    """Return as much of the start of each named list as fits.

    The lists take turns to add an item. A list ends at its first item that does not fit.
    """
    shown: dict[str, list[Item]] = {name: [] for name in names}
    growing = list(names)
    for place in range(LONGEST):
        for name in growing.copy():
            items = lists[name]
            size = SMALL if name in WITH_SMALL_PICTURES else LARGE
            if place < len(items) and album.reserve(_rows_of(items[place]), size):
                shown[name].append(items[place])
            else:
                growing.remove(name)
    return shown


def _rows_of(item: Item) -> Sequence[int]:
    return item.rows if isinstance(item, Pair) else [item]
