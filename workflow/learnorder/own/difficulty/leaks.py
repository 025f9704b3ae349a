"""Find the leaks: the images that are tied to an image of another split.

Two images are tied if they are copies, if the user calls them the same, or if they share a group.

Only a direct tie counts, so a false pair removes one image and never a whole chain. If A is a copy
of B and B of C, then A and C count as similar, for the user to decide on.

Splits run from train, the *earliest*, to test. Of two tied images, `curate` removes the one in the
earlier split, and the other is its *match*. A pair that ties its images *holds*. One that does not,
and has no verdict yet, is *open*. `present` names the rows to consider, such as those not dropped.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.features.flaws import is_one_colour
from learnorder.features.groups import join

SPLITS = ("train", "val", "test")  # From the earliest to the latest, which is the most held out.
NO_SPLIT = -1

Key = tuple[int, int]  # The two images' numbers in `Ties.pixels`, sorted.
Reader = Callable[[int], Image.Image]


class Verdict(NamedTuple):
    """The user's decision about two rows."""

    one: int
    other: int
    action: str  # `same`, `different` or `undo`.


class Pair(NamedTuple):
    """Two rows that may show the same thing."""

    one: int
    other: int
    kind: str  # `exact`, `copy` or `similar`; `past` the search's cut-off; or of a user's `group`.
    similarity: float | None = None  # None unless the search listed the pair.

    @property
    def rows(self) -> tuple[int, int]:
        return self.one, self.other


class LeakNotes(NamedTuple):
    """What to tell the user. Each is empty if there is nothing to say."""

    leaks: str
    doubts: str  # About pairs that may be leaks.


class Sides(NamedTuple):
    """A pair, and for each of its images all rows with those pixels, sorted by split."""

    pair: Pair
    one: list[int]
    other: list[int]


class Ties:
    """The pairs among the rows of prepared `data`, and which of them count.

    A pair stands for all files that have the pixels of either image. Blank images, which are of one
    colour, form no pairs. `verdicts` come oldest first. `read` opens a row's file, which is needed
    only where there was no search for `copies`. Without `trusts_copies`, a pair of the kind `copy`
    holds only once the user calls it the same.
    """

    def __init__(
        self,
        data: Path,
        copies: Path | None,
        verdicts: Iterable[Verdict] = (),
        trusts_copies: bool = True,
        read: Reader | None = None,
    ) -> None:
        self.trusts_copies = trusts_copies
        self.splits: list[str] = files.load(data, "splits").tolist()
        self.ranks = [SPLITS.index(split) if split else NO_SPLIT for split in self.splits]
        # Rows with the same pixels have the same number here.
        self.pixels: list[int] = files.load(data, "groups").tolist()
        self.duplicates = _rows_by_number(self.pixels)  # The rows of each number, even if just one.
        self.groups: dict[int, list[int]] = {}  # The rows of each of the user's groups.
        for numbers in files.load_all(data, "user_groups").values():  # One array, or none.
            self.groups = _rows_by_number(numbers.tolist())

        found = files.load_all(copies) if copies else {}
        self.flaws: list[str] = found["flaws"].tolist() if found else _blanks(data, read)
        self.pairs: dict[Key, Pair] = {}
        self.verdicts: dict[Key, str] = {}
        self._add_found(found)
        self._add_verdicts(verdicts)
        self._add_chains()
        self.past = self._past(found)

    def _add(self, pair: Pair) -> None:
        self.pairs.setdefault(self.key(pair.one, pair.other), pair)

    def _add_found(self, found: files.Arrays) -> None:
        repeated = [rows for rows in self.duplicates.values() if len(rows) > 1]
        pairs = [Pair(rows[0], rows[1], "exact", 1.0) for rows in repeated]
        if found:
            rows = found["pairs"].tolist()
            kinds = found["kinds"].tolist()
            similarities = found["similarity"].tolist()
            for (one, other), kind, similarity in zip(rows, kinds, similarities, strict=True):
                pairs.append(Pair(one, other, kind, similarity))
        for pair in pairs:
            if "blank" not in (self.flaws[pair.one], self.flaws[pair.other]):
                self._add(pair)

    def _add_verdicts(self, verdicts: Iterable[Verdict]) -> None:
        """Note the latest verdict on each pair, and add any pair that the search did not list."""
        latest = {self.key(verdict.one, verdict.other): verdict for verdict in verdicts}
        for key, verdict in latest.items():
            if verdict.action != "undo":
                self.verdicts[key] = verdict.action
                self._add(Pair(verdict.one, verdict.other, "similar"))

    def _add_chains(self) -> None:
        """Pair each row without a direct tie with the most held-out row in its chain of copies."""
        links = [key for key, pair in self.pairs.items() if self.holds(pair)]
        chain_of_content = join(max(self.pixels) + 1, np.array(links, int).reshape(-1, 2))
        chains = chain_of_content[self.pixels].tolist()
        rows = self._by_split(range(len(chains)))
        last_of_chain = {chains[row]: row for row in rows}  # Later splits overwrite earlier ones.
        tied = self.matches(range(len(chains)), later=True)
        for row in rows:
            end = last_of_chain[chains[row]]
            if self.precedes(row, end) and row not in tied and self.flaws[row] != "blank":
                self._add(Pair(end, row, "similar"))

    def _past(self, found: files.Arrays) -> list[Pair]:
        """Return the closest pairs past the search's cut-off, among the images without a flaw."""
        if "past" not in found:
            return []
        past = []
        for one, other in found["past"].tolist():
            has_flaw = self.flaws[one] or self.flaws[other]
            if not has_flaw and self.key(one, other) not in self.pairs:
                past.append(Pair(one, other, "past"))
        return past

    def _by_split(self, rows: Iterable[int]) -> list[int]:
        return sorted(rows, key=lambda row: self.ranks[row])

    def key(self, one: int, other: int) -> Key:
        """Return a key for the pair, which is the same for any two files with those pixels."""
        first, second = sorted([self.pixels[one], self.pixels[other]])
        return first, second

    def verdict(self, pair: Pair) -> str:
        """Return the user's verdict on a pair: `same`, `different` or "" for none."""
        if pair.kind == "group":
            return ""
        return self.verdicts.get(self.key(pair.one, pair.other), "")

    def holds(self, pair: Pair) -> bool:
        """Whether a pair ties its images."""
        if pair.kind in ("exact", "group"):
            return True
        if verdict := self.verdict(pair):
            return verdict == "same"
        return pair.kind == "copy" and self.trusts_copies

    def _is_open(self, pair: Pair) -> bool:
        return not self.holds(pair) and not self.verdict(pair)

    def sides(self, present: Collection[int], more: Iterable[Pair] = ()) -> Iterator[Sides]:
        """Yield the pairs, `more` pairs and the groups, with the `present` rows of each side."""

        def there(rows: list[int]) -> list[int]:
            return self._by_split(row for row in rows if row in present)

        for pair in [*self.pairs.values(), *more]:
            one = there(self.duplicates[self.pixels[pair.one]])
            other = there(self.duplicates[self.pixels[pair.other]])
            if one and other:
                yield Sides(pair, one, other)
        for group in self.groups.values():
            if rows := there(group):
                yield Sides(Pair(rows[0], rows[0], "group"), rows, rows)

    def listed(self, present: Collection[int]) -> list[Pair]:
        """Return the search's pairs as the user sees them, the most similar first.

        Of several files with the same pixels, each is paired with the first.
        """
        found = []
        for pair, one, other in self.sides(present):
            if pair.kind == "exact" and one == other:
                found += [pair._replace(one=row, other=one[0]) for row in one[1:]]
            elif pair.kind != "group" and pair.similarity is not None:
                late, early = self._furthest_apart(one, other)
                found.append(pair._replace(one=late, other=early))
        return found

    def _furthest_apart(self, one: list[int], other: list[int]) -> tuple[int, int]:
        """Return one row from each side, with splits as far apart as possible, the later first."""
        one_later = self.ranks[one[-1]] - self.ranks[other[0]]
        other_later = self.ranks[other[-1]] - self.ranks[one[0]]
        if one_later >= other_later:
            return one[-1], other[0]
        return other[-1], one[0]

    def matches(self, present: Collection[int], later: bool, sure: bool = True) -> dict[int, Pair]:
        """Return, for each `present` row with a match in another split, the pair (row, match).

        With `later`, the match is in a later split, and otherwise in an earlier one. With `sure`,
        the pairs that tie their images are searched, and otherwise those that the user has yet to
        decide on.
        """
        counts = self.holds if sure else self._is_open
        found: dict[int, Pair] = {}
        for pair, one, other in self.sides(present):
            if not counts(pair):
                continue
            for rows, others in ((one, other), (other, one)):
                with_split = [row for row in others if self.ranks[row] != NO_SPLIT]
                candidates = with_split or others
                match = candidates[-1] if later else candidates[0]
                for row in rows:
                    crosses = self.precedes(row, match) if later else self.precedes(match, row)
                    if crosses:
                        found.setdefault(row, pair._replace(one=row, other=match))
        return found

    def precedes(self, one: int, other: int) -> bool:
        """Whether `one` is in an earlier split. An image with no split counts as a training one."""
        return max(self.ranks[one], 0) < self.ranks[other]

    def notes(self, present: Collection[int]) -> LeakNotes:
        """Say how many of the `present` held-out rows leak, and how many may."""
        leaks = ""
        if leaked := self.matches(present, later=False):
            leaks = (
                f"The splits leak: for {self._counted(leaked, present)}, another split holds a "
                "copy or an image of the same group, so accuracy measured on them may be too high."
            )
        doubts = ""
        if doubted := self.matches(present, later=False, sure=False):
            doubts = (
                f"The splits may leak: for {self._counted(doubted, present)}, another split holds "
                "a similar image. It stays unless you say, in the review, that the two are the "
                "same."
            )
        return LeakNotes(leaks, doubts)

    def _counted(self, rows: Iterable[int], present: Collection[int]) -> str:
        """Return a phrase such as `3 of 40 val images and 1 of 50 test images`."""
        counts = Counter(self.splits[row] for row in rows)
        sizes = Counter(self.splits[row] for row in present)
        splits = [split for split in SPLITS if counts[split]]
        return " and ".join(f"{counts[name]:,} of {sizes[name]:,} {name} images" for name in splits)


def _rows_by_number(numbers: list[int]) -> dict[int, list[int]]:
    """Return the rows that have each number, leaving out those with -1."""
    rows = defaultdict(list)
    for row, number in enumerate(numbers):
        if number >= 0:
            rows[number].append(row)
    return rows


def _blanks(data: Path, read: Reader | None) -> list[str]:
    """Return each row's flaw when there was no search for copies.

    Only repeated blank images are marked, since they alone would form false pairs.
    """
    images = files.load(data, "images")
    pixels = files.load(data, "groups")
    flaws = [""] * len(pixels)
    is_repeated = np.bincount(pixels)[pixels] > 1
    for row in np.flatnonzero(is_repeated).tolist():
        if not is_one_colour(images[row]):
            continue
        # A fine texture, too, can be of one colour once it is shrunk. So look at the file.
        if read is None or is_one_colour(np.asarray(read(row))):
            flaws[row] = "blank"
    return flaws
