"""What a part of ImageNet counts as: the names and sizes of its images, whatever their layout."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from learnorder.core.files import digest
from learnorder.core.memo import remembered
from learnorder.data.imagenet.layouts import Part


class Listing(NamedTuple):
    content: str
    images: int


def listing(root: Path | None, folder: str, revision: int) -> Listing:
    """The images are listed again only if a time stamp of their folders or `revision` changes."""
    part = Part(root, folder) if root else None
    if not part or not part.place.exists():
        return Listing("absent", 0)

    def of_class(name: str) -> Listing:
        sizes = [(image.name, image.length()) for image in part.images(name)]
        return Listing(digest([name, sizes]), len(sizes))

    def of_part() -> Listing:
        with ThreadPoolExecutor(16) as pool:  # A network file system answers slowly, but at once.
            classes = list(pool.map(of_class, part.classes()))
        content = digest([each.content for each in classes])
        content = content if revision == 1 else digest([content, revision])
        return Listing(content, sum(each.images for each in classes))

    return Listing(*remembered(f"{folder} at revision {revision}", part.watched(), of_part))
