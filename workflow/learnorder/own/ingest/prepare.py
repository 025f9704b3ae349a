"""Decode the listed files into one array of small images, for the training loop.

Rows are sorted by a hash of their pixels, so no result depends on names, formats or the order of a
CSV file. Exact duplicates share a number in the array `groups`. If the input has groups of its own,
such as patients, `user_groups` numbers them, with -1 for none.

Besides `images` and `labels`, the file has each row's `splits`, its `contents` (the hash of its
decoded pixels) and its `sources` (the listing's digest of its file). It has no paths: rows.py finds
them through `sources`. Its record has the classes' `names`, and the `faults` of the files that
could be opened when they were listed, but not decoded now.
"""

import hashlib
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnorder.core import files
from learnorder.core.progress import in_threads
from learnorder.data.images import Images
from learnorder.errors import UserError
from learnorder.own.ingest.cache import ImageCache, Shard, part_of
from learnorder.own.ingest.decode import square
from learnorder.own.ingest.entries import MIN_IMAGES, Entry, check_readable
from learnorder.own.ingest.listing import Listing, read_listing
from learnorder.own.ingest.opening import Unreadable


class Row(NamedTuple):
    """One image of the prepared data. The rows are sorted by these fields, in this order."""

    pixel_hash: str
    label: str
    split: str
    digest: str
    group: str


def main(listing: Path, side: int, cache: Path, output: Path, shard: Shard = None) -> None:
    """Decode what `cache` lacks, and store all images. With a `shard`, only fill its share.

    Args:
        listing: The stored `Listing` of the input.
        side: Each image becomes a square with this side, in pixels.
        cache: The folder of an `ImageCache`, which keeps the decoded images between commands.
        output: The file to write. For a shard it has no arrays, and only shows that it is done.
        shard: (number, count), if this is one of several jobs that fill the cache beforehand.
    """
    listed = read_listing(listing)
    decoded = ImageCache(cache)
    digests = [entry.digest for entry in listed.images]
    missing = decoded.missing(part_of(digests, shard))
    decoded.add(missing, in_threads(partial(_decode, listed, side), missing, "reading images"))
    if shard:
        files.save(output, {})
        return

    all_faults = _by_digest(decoded, digests, "faults")
    faults = {digest: fault for digest, fault in all_faults.items() if fault}
    entries = with_faults(listed, faults)
    check_readable(entries)

    pixel_hashes = _by_digest(decoded, digests, "pixels")
    rows = sorted(
        Row(pixel_hashes[entry.digest], entry.label, entry.split, entry.digest, entry.group)
        for entry in entries
        if not entry.fault
    )
    _save(output, rows, decoded, side, faults)


def _decode(listing: Listing, side: int, digest: str) -> files.Arrays:
    """Return an image's values for the cache: its small square, its pixels' hash, any fault."""
    small = np.zeros((side, side, 3), np.uint8)
    pixel_hash = ""
    fault = ""
    try:
        image = listing.read(digest)
    except Unreadable as error:
        fault = str(error)
    else:
        small = square(image, side)
        pixel_hash = hashlib.sha256(str(image.size).encode() + image.tobytes()).hexdigest()
    return {
        "images": small,
        "pixels": np.array(pixel_hash, "U32"),  # This keeps the first 32 characters.
        "faults": np.array(fault, "U120"),
    }


def _by_digest(cache: ImageCache, digests: list[str], name: str) -> dict[str, str]:
    return dict(zip(digests, cache.gather(digests, name).tolist(), strict=True))


def with_faults(listing: Listing, faults: dict[str, str]) -> list[Entry]:
    """Return the entries, marking as skipped those whose digests are in decoding's `faults`."""
    return [
        entry._replace(fault=faults[entry.digest]) if entry.digest in faults else entry
        for entry in listing.entries
    ]


def _save(
    output: Path, rows: list[Row], decoded: ImageCache, side: int, faults: dict[str, str]
) -> None:
    pixel_hashes = [row.pixel_hash for row in rows]
    distinct, groups = np.unique(pixel_hashes, return_inverse=True)
    if len(distinct) < MIN_IMAGES:
        raise UserError(f"{MIN_IMAGES} distinct images are needed, and there are {len(distinct)}.")

    # The classes are numbered as they first occur, so their names do not matter either.
    names = list(dict.fromkeys(row.label for row in rows))
    number_of = {name: number for number, name in enumerate(names)}
    labels = np.array([number_of[row.label] for row in rows])
    digests = [row.digest for row in rows]
    images = Images(decoded.gather(digests, "images"), labels)

    arrays = {"images": images.pixels, "labels": images.labels, "groups": groups}
    if any(row.group for row in rows):
        arrays["user_groups"] = group_numbers([row.group for row in rows])
    texts = {"contents": pixel_hashes, "splits": [row.split for row in rows], "sources": digests}
    record = {
        "classes": len(names),
        "side": side,
        "fingerprint": images.fingerprint(),
        "names": names,
        "faults": faults,
    }
    files.save(output, arrays | texts, record)


def group_numbers(names: list[str]) -> np.ndarray:
    """Number the groups from 0, in the order of their names. The empty name gets -1."""
    _, numbers = np.unique(["", *names], return_inverse=True)  # "" sorts first, and so gets 0.
    return numbers[1:] - 1
