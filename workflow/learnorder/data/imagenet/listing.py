"""Digest a part of ImageNet by the names and sizes of its images, whatever their layout.

The planning names the packed files by this digest, so adding or removing an image packs and trains
anew. Reading every image at each command would take too long. An image that was overwritten by one
of the same size keeps the digest, so a listing also names the `newest` images, which `verify.py`
compares with their packed form. To force a new packing, the user raises `imagenet.revision`.
"""

import heapq
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from learnorder.core.files import digest
from learnorder.core.memo import Memo
from learnorder.data.imagenet.layouts import Part, readable

NEWEST = 200  # How many of the most recently changed images a listing names.
THREADS = 16  # A network file system answers slowly, but answers many requests at once.


class Listing(NamedTuple):
    content: str  # A digest of the images' names and sizes.
    images: int
    newest: list[tuple[int, str]]  # The change time and name of the last changed images.


def listing(
    root: Path | None, folder: str, revision: int, memo: Memo, afresh: bool = True
) -> Listing:
    """List the part `folder`, "train" or "val". Changing `revision` changes the digest.

    The result is cached by the times of the class folders. Overwriting a file does not change its
    folder's time, so that is noticed only with `afresh`, which checks every file again. Images in
    tar files never need that, since a tar file's own time shows any change.
    """
    part = Part(root, folder) if root else None
    if not part or not part.place.exists():
        return Listing("absent", 0, [])
    watched = part.watched()
    has_folders = any(path.is_dir() for path in watched)
    fields = memo.remembered(
        f"the images of {folder} at {revision}",
        watched,
        compute=partial(_list_part, part, revision),
        afresh=afresh and has_folders,
    )
    return Listing(*fields)


def _list_part(part: Part, revision: int) -> Listing:
    with ThreadPoolExecutor(THREADS) as pool:
        classes = list(pool.map(partial(_list_class, part), part.classes()))
    content = digest([each.content for each in classes])
    # The default revision adds nothing to the digest.
    if revision != 1:
        content = digest([content, revision])
    newest = heapq.nlargest(NEWEST, chain.from_iterable(each.newest for each in classes))
    return Listing(content, sum(each.images for each in classes), newest)


def _list_class(part: Part, name: str) -> Listing:
    sizes = []
    times = []
    for image in part.images(name):
        with readable(image):
            stat = image.file.stat()
        sizes.append((image.name, stat.st_size if image.size is None else image.size))
        times.append((stat.st_ctime_ns, f"{part.part}/{name}/{image.name}"))
    return Listing(digest([name, sizes]), len(sizes), heapq.nlargest(NEWEST, times))
