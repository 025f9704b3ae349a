"""Recognise an image by its content, wherever it has moved, and tell it from its twins.

*Twins* are files with the same bytes. An image's *identity* is the hash of its bytes, then a code
for its *place* (its split and class), and then `-dup` if it has a twin. Twins get a long code, and
other files a short one. Release 0.2.0 gave twins short codes too, and its records hold those.

<32 hex digits>-<6 hex digits>                  an image without a twin
    <32 hex digits>-<13 or more hex digits>-dup     a twin

So the hash finds an image after a move, and the code tells which class it was in before.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from learnorder.core.files import digest
from learnorder.own.ingest.containers import ROW
from learnorder.own.ingest.entries import SPLITS, Entry

FORM = re.compile(r"[0-9a-f]{32}(-[0-9a-f]{6}|-[0-9a-f]{6,20}-dup)?")
HASH_PART = slice(32)  # The prefix of an identity, or of an entry's digest, that hashes the bytes.
SHORT = 6  # The number of digits in a short code.


class Identity(NamedTuple):
    """The parts of a cell in the column `digest`."""

    content: str  # The hash of the image's bytes.
    code: str  # A digest of its split and class: see `place_code`.
    has_twins: bool

    @classmethod
    def parse(cls, text: str) -> "Identity":
        content, _, rest = text.partition("-")
        return cls(content, rest.removesuffix("-dup"), rest.endswith("-dup"))

    def text(self) -> str:
        if self.has_twins:
            return f"{self.content}-{self.code}-dup"
        return f"{self.content}-{self.code[:SHORT]}"


def place_code(split: str, label: str, number: int = 0, count: int = 1) -> str:
    """Return the long code of one of `count` twins in a split and a class.

    It ends in the twin's number, so that no two of them can share it.
    """
    return f"{digest([split, label, number, count])}{number:x}"


def codes_of_class(label: str) -> set[str]:
    """Return the long and short codes that an image of this class can have, in any split.

    The codes of twins that share both split and class are not included.
    """
    codes = {place_code(split, label) for split in {"", *SPLITS.values()}}
    return codes | {code[:SHORT] for code in codes}


def _long_identities(images: Iterable[Entry]) -> dict[Entry, Identity]:
    alike: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    copies: Counter[str] = Counter()
    for entry in images:
        content = entry.digest[HASH_PART]
        alike[content, entry.split, entry.label].append(entry)
        copies[content] += 1
    found = {}
    for (content, split, label), twins in alike.items():
        for number, entry in enumerate(twins):
            code = place_code(split, label, number, len(twins))
            found[entry] = Identity(content, code, has_twins=copies[content] > 1)
    return found


def identities(images: Iterable[Entry]) -> dict[Entry, str]:
    """Return each image's identity, as the column `digest` holds it."""
    return {entry: identity.text() for entry, identity in _long_identities(images).items()}


class _Twins:
    """The identities of all the images that have the same bytes. Usually that is one image."""

    def __init__(self, images: list[Entry]) -> None:
        self.identity: dict[Entry, str] = {}
        self.by_code: dict[str, list[Entry]] = defaultdict(list)  # Both long and short.
        for entry, identity in _long_identities(images).items():
            self.identity[entry] = identity.text()
            self.by_code[identity.code].append(entry)
            self.by_code[identity.code[:SHORT]].append(entry)


class Finder:
    """Finds today's images for the path and identity that an earlier decision holds.

    An input may have a million images and few decisions, so it works out only what is asked for.
    """

    def __init__(self, images: list[Entry]) -> None:
        self._images = images
        self._twins: dict[str, _Twins] = {}  # By the digest of their bytes.

    @cached_property
    def by_path(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self._images:
            found[entry.path].append(entry)
        return found

    @cached_property
    def by_bytes(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self._images:
            found[entry.digest[HASH_PART]].append(entry)
        return found

    def _twins_of(self, content: str) -> _Twins:
        if content not in self._twins:
            self._twins[content] = _Twins(self.by_bytes.get(content, []))
        return self._twins[content]

    def identity(self, entry: Entry) -> str:
        """Return an image's identity, as the column `digest` holds it."""
        return self._twins_of(entry.digest[HASH_PART]).identity[entry]

    def in_place(self, identity: str) -> list[Entry]:
        """Return the images that have these bytes and this code."""
        known = Identity.parse(identity)
        return self._twins_of(known.content).by_code.get(known.code, [])

    def find(self, path: str, identity: str) -> list[Entry]:
        """Return the images that a decision is about: several only if a table repeats a path.

        The strongest evidence is tried first: a long code, then the path with the same bytes, then
        a short code, and last the bytes alone. A decision about one twin never passes to another.
        A typed decision has no identity, and goes by its path.
        """
        at_path = self.by_path.get(path, [])
        if not identity:
            return at_path
        known = Identity.parse(identity)
        in_place = self.in_place(identity)
        if in_place and len(known.code) > SHORT:
            return in_place

        # Among thousands of twins a short code can fit by chance, so the path comes first.
        at_path = [entry for entry in at_path if entry.digest[HASH_PART] == known.content]
        in_both = [entry for entry in at_path if entry in in_place]
        if in_both:
            return in_both
        # An array's row number is weak evidence: if rows were deleted, a twin may have it now.
        may_have_shifted = known.has_twins and ROW.fullmatch(path)
        if at_path and not may_have_shifted:
            return at_path
        if len(in_place) == 1:
            return in_place
        same_bytes = self.by_bytes.get(known.content, [])
        if len(same_bytes) == 1 and not known.has_twins:
            return same_bytes
        return []
