"""What is known of each file of an input. A file is read again only if its size or times change.

Hashing every image is the slow part of listing an input. So survey.py calls `gather_facts`, which
keeps the facts of all the input's images in one JSON file, through the plan's `Memo`.

An `image` is an entry's path: a file, or `FILE#MEMBER` for an image inside a container. A *state*
is a file's size and times. All images of a container share its state.
"""

import json
import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from tqdm import tqdm

from learnorder.core import files
from learnorder.core.launch import cores
from learnorder.core.memo import Memo
from learnorder.core.progress import in_threads
from learnorder.own.ingest.containers import MEMBER
from learnorder.own.ingest.decode import inspect
from learnorder.own.ingest.entries import MAX_PIXELS, Found, PastLimit
from learnorder.own.ingest.opening import Unreadable
from learnorder.own.ingest.scale import Span

MOST_THREADS = 8


class Facts(NamedTuple):
    """What is known of one image. Memos store the fields in this order."""

    state: str = ""  # See `file_state`. It is empty for an unreadable image, which is thus retried.
    fault: str = ""
    digest: str = ""
    side: int = 0  # The shorter side, in pixels.
    span: Span | None = None  # The range of its values, or None for an ordinary 8-bit image.
    has_further_frames: bool = False


def file_state(path: str | Path) -> str:
    """Return a file's size and times as text, or "" if it is not there.

    The times include the ctime, which every write updates and, unlike the mtime, no program can set
    back.
    """
    try:
        stat = os.stat(path)  # noqa: PTH116 (A `Path` for each of a million files is slow.)
    except (OSError, ValueError):
        return ""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


class ImageFiles:
    """Finds the file that holds each image under `root`. Each container's state is read once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._container_states: dict[str, str] = {}

    def file_of(self, image: str) -> str:
        """Return the path of the image's container or, if it is a file of its own, the image's."""
        member = MEMBER.fullmatch(image) if "#" in image else None
        if not member:
            return image
        container = member["file"]
        if container not in self._container_states:
            path = self.path(container)
            is_file = os.path.isfile(path)  # noqa: PTH113 (No error for an overlong name.)
            self._container_states[container] = file_state(path) if is_file else ""
        # With no such container, the `#` is just a part of an ordinary file's name.
        return container if self._container_states[container] else image

    def state(self, image: str) -> str:
        """Return the state of the file that holds the image."""
        file = self.file_of(image)
        return self._container_states.get(file) or file_state(self.path(file))

    def path(self, file: str) -> str:
        return file if file.startswith("/") else f"{self.root}/{file}"


def gather_facts(source: Path, found: Found, memo: Memo, afresh: bool) -> dict[str, Facts]:
    """Return the facts of each image that was `found` in the input `source`, by its path.

    Only new and changed files are read. If `afresh` is false, as in a cluster job, files that are
    already known are assumed to be unchanged.
    """
    memo_file = memo.file_for(["facts", str(source.resolve())])
    known = _read_known(memo_file)
    image_files = ImageFiles(found.root.resolve())
    facts = {}
    new = []
    for image in dict.fromkeys(entry.path for entry in found.entries if not entry.fault):
        old = known.get(image)
        if old and old.state and (not afresh or old.state == image_files.state(image)):
            facts[image] = old
        else:
            new.append(image)

    threads = min(cores(), MOST_THREADS)
    examined = in_threads(partial(examine, image_files), new, "checking files", threads)
    # This runs during planning, before any job reports progress, so it has a bar of its own.
    shown = tqdm(examined, "checking files", len(new), leave=False, disable=None, delay=2)
    facts.update(zip(new, shown, strict=True))

    if facts != known:
        memo.keep(memo_file, json.dumps({"format": files.FORMAT, "files": facts}))
    return facts


def _read_known(memo_file: Path) -> dict[str, Facts]:
    try:
        stored = files.read_json(memo_file)["files"]
    except files.DamagedFile:
        return {}
    known = {}
    for image, (state, fault, digest, side, span, has_further_frames) in stored.items():
        extent = Span(*span) if span else None
        known[image] = Facts(state, fault, digest, side, extent, has_further_frames)
    return known


def examine(image_files: ImageFiles, image: str) -> Facts:
    """Read an image's file, and return its facts."""
    state = image_files.state(image)  # Before reading, so a change during it shows next time.
    try:
        found = inspect(image_files.root / image)
    except Unreadable as fault:
        return Facts(fault=str(fault))
    except Image.DecompressionBombError:
        raise PastLimit(
            f"'{image}' has more than {MAX_PIXELS // 10**6} megapixels, which is the limit. "
            "Shrink it or move it away."
        ) from None
    return Facts(state, "", found.digest, found.side, found.span, found.has_further_frames)
