"""The facts about each image that the review page's script needs to draw its card.

On a card, the user keeps, relabels or drops the image. They may then score the cleaned set and
review it again, so a page can be about fewer images than they first gave. Images are always
numbered by their rows in that *first input*. A *place* is an index into the scored images' arrays.

An `Outcome` is the first input with the decisions so far, and its `ties` are the pairs among its
images. Splits run from train to test. If a pair *holds*, as a copy does, `curate` removes the image
in the earlier split as a leak. The script repeats that rule while the user decides, from each
image's `ties` and `bound`.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from learnorder.core import files
from learnorder.own.curate.outcome import Outcome
from learnorder.own.difficulty.leaks import Pair
from learnorder.own.ingest.rows import as_text

MOST_TIES = 8  # A card lists at most so many of its image's held-out matches.
PIXEL_DIGITS = 12  # The page identifies an image's pixels by this many digits of their digest.
# Upper bounds on the JSON that `Cards.add_ties` adds.
BYTES_FOR_KEYS = 30
BYTES_A_TIE = 22


class Facts(TypedDict):
    """One image, as the script reads it. Labels are numbers in the page's list of labels."""

    path: str
    digest: str  # Its identity, which a saved decision repeats.
    pixels: str  # The start of the digest of its pixels.
    first: int  # Its label in the first input.
    split: str
    flaw: NotRequired[str]
    recorded: NotRequired[tuple[str, str]]  # The record's action, and the label that results.
    # These four are missing for an image that was not scored, such as a dropped one.
    score: NotRequired[float]
    support: NotRequired[float]
    label: NotRequired[int]
    rival: NotRequired[int]  # The best other class.
    ties: NotRequired[list[tuple[int, str]]]  # Each held-out match's row, and the kind of pair.
    # Whether it leaks into an image that `ties` does not list, so that no decision on this page can
    # save it.
    bound: NotRequired[bool]
    picture: NotRequired[str]  # A data URL.


class Scored(NamedTuple):
    """The images that were scored, which may be only some of the first input's."""

    rows: list[int]  # The row of each in the first input.
    labels: np.ndarray
    scores: files.Arrays


class LaterMatches(NamedTuple):
    """A pair as seen from one of its images.

    `rows` are the rows on the pair's other side, ordered by split. At least the last of them is in
    a later split than this image.
    """

    pair: Pair
    rows: list[int]


class Cards:
    """Gives the facts of any image. `labels` is the page's list of labels."""

    def __init__(self, outcome: Outcome, scored: Scored, labels: list[str]) -> None:
        self._outcome = outcome
        self._ties = outcome.ties
        self._scored = scored
        self._place_of_row = {row: place for place, row in enumerate(scored.rows)}
        self._number_of_label = {label: number for number, label in enumerate(labels)}
        self._contents: list[str] = files.load(outcome.curation.data, "contents").tolist()
        self._later_matches = _later_matches(outcome)

    def facts(self, row: int) -> Facts:
        """Return the facts of an image, without its ties and its picture."""
        entry = self._outcome.entries[row]
        facts = Facts(
            path=as_text(entry.path),
            digest=self._outcome.identities[row],
            pixels=self._pixels(row),
            first=self._number_of_label[entry.label],
            split=entry.split,
        )
        if self._ties.flaws[row]:
            facts["flaw"] = self._ties.flaws[row]
        if row in self._outcome.decided:
            facts["recorded"] = (self._outcome.action(row), as_text(self._outcome.label(row)))
        if row in self._place_of_row:
            place = self._place_of_row[row]
            scores = self._scored.scores
            rivals = scores.get("rival", scores["suggested"])  # Early releases stored no `rival`.
            facts["score"] = round(float(scores["score"][place]), 3)
            facts["support"] = round(float(scores["support"][place]), 3)
            facts["label"] = int(self._scored.labels[place])
            facts["rival"] = int(rivals[place])
        return facts

    def nearest(self, row: int) -> list[int]:
        """Return the rows of a scored image's nearest neighbours, the nearest first."""
        places = self._scored.scores["nearest"][self._place_of_row[row]]
        return [self._scored.rows[place] for place in places if place >= 0]

    def _pixels(self, row: int) -> str:
        return self._contents[row][:PIXEL_DIGITS]

    def verdicts(self) -> dict[str, str]:
        """Return the record's decisions about pairs, by the script's `pairKey`."""
        found = {}
        for pair in self._ties.pairs.values():
            if verdict := self._ties.verdict(pair):
                key = " ".join(sorted(self._pixels(row) for row in pair.rows))
                found[key] = verdict
        return found

    def bytes_for_ties(self, row: int) -> int:
        """Return an upper bound on the bytes that `add_ties` adds to the page."""
        count = sum(len(matches.rows) for matches in self._later_matches[row])
        return BYTES_FOR_KEYS + BYTES_A_TIE * min(count, MOST_TIES)

    def add_ties(self, facts: Facts, row: int, shown: Collection[int]) -> None:
        """Add to `facts` the held-out matches because of which `curate` may remove this image.

        Only those among the `shown` rows are listed, since the user can decide on no others.
        """
        listed: list[tuple[int, str]] = []
        is_bound = False
        for pair, others in self._later_matches[row]:
            for other in reversed(others):  # From the latest split, until one is not later.
                if not self._ties.precedes(row, other):
                    break
                if other in shown and len(listed) < MOST_TIES:
                    listed.append((other, pair.kind))
                elif other in self._outcome.undropped and self._ties.holds(pair):
                    is_bound = True
                    break
        if listed or is_bound:
            facts["ties"] = listed
            facts["bound"] = is_bound


def _later_matches(outcome: Outcome) -> dict[int, list[LaterMatches]]:
    """For each row, find the pairs that join it to a later split."""
    ties = outcome.ties
    found = defaultdict(list)
    # A side has all rows with one image's pixels. For exact copies and groups the sides are equal.
    # The pairs past the search's cut-off are included, as the user may call them the same.
    for pair, one, other in ties.sides(range(len(outcome.entries)), more=ties.past):
        directions = [(one, other)]
        if one != other:
            directions.append((other, one))
        for near_side, far_side in directions:
            for row in near_side:
                if ties.precedes(row, far_side[-1]):
                    found[row].append(LaterMatches(pair, far_side))
    return found
