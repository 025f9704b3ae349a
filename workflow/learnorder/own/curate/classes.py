"""Recognise a class by its images, after the user has given it another name.

A decision such as "relabel a.png to glass" names a class. If the user then renames the folder
glass/ to bottles/, it should follow. So we look at where the images that were in glass are today:
if nearly all are in bottles, the class was renamed. If they are scattered or gone, it is *unclear*.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from learnorder.own.ingest.entries import Entry

# Here, an image's "content" is this prefix of the hash of its bytes, which is enough to tell the
# images of one input apart.
SHORT_HASH = slice(16)
# A class still counts as renamed if one in this many of its images goes elsewhere.
ONE_STRAY_IN = 10

Members = dict[str, list[str]]  # By class, the contents of its images.


class Renaming(NamedTuple):
    """What has become of the classes of an earlier state. Classes not named here are unchanged."""

    new_names: dict[str, str]  # By the earlier name.
    unclear: set[str]  # Deleted, split up, or renamed only in part.

    def name_now(self, label: str) -> str:
        return self.new_names.get(label, label)

    def meaning_of(self, label: str) -> str | None:
        """Return the class that an earlier label means today, or None if that is unclear."""
        return None if label in self.unclear else self.name_now(label)


def _by_content(images: list[Entry]) -> dict[str, Entry]:
    """Return one image for each content, leaving out the contents that are in several classes."""
    found: dict[str, Entry] = {}
    disputed = set()
    for entry in images:
        content = entry.digest[SHORT_HASH]
        first = found.setdefault(content, entry)
        if first.label != entry.label:
            disputed.add(content)
    return {content: entry for content, entry in found.items() if content not in disputed}


def members_of(images: list[Entry]) -> Members:
    """Return the contents of each class, in an order that does not depend on the paths."""
    members: Members = {label: [] for label in sorted({entry.label for entry in images})}
    for content, entry in sorted(_by_content(images).items()):
        members[entry.label].append(content)
    return members


def renaming(earlier: Members, images: list[Entry], relabelled: Collection[str]) -> Renaming:
    """Work out which `earlier` classes were renamed, from the labels that their images have today.

    The `relabelled` contents do not count, as the user may have moved those to where they belong.
    """
    today = _by_content(images)
    sizes = Counter(entry.label for entry in today.values())
    classes = {entry.label for entry in images}
    new_names = {}
    unclear = set()
    without_images = set()  # Classes with no image left to judge by.
    with_newcomers = set()  # Classes that have gained images since then.
    for name, contents in earlier.items():
        present = [content for content in contents if content in today]
        staying = [content for content in present if today[content].label == name]
        if sizes[name] > len(staying):
            with_newcomers.add(name)
        remaining = [today[content] for content in present if content not in relabelled]
        if not remaining:
            without_images.add(name)
            continue
        label = _common_label(remaining)
        if label == name:
            continue
        if label is not None and _holds_in_each_split(label, remaining):
            new_names[name] = label
        else:
            unclear.add(name)

    taken = set(new_names.values())
    # A class with nothing to judge by is unchanged, unless its name is gone or went to another.
    unclear |= {name for name in without_images if name in taken or name not in classes}
    # If a renamed class's old name has new images, the name is ambiguous, unless another class was
    # renamed to it, as in a swap.
    unclear |= (new_names.keys() & with_newcomers) - taken
    clear_names = {old: new for old, new in new_names.items() if old not in unclear}
    return Renaming(clear_names, unclear)


def _common_label(images: list[Entry]) -> str | None:
    """Return the label that nearly all of the images have, if there is one."""
    label, count = Counter(entry.label for entry in images).most_common(1)[0]
    strays = len(images) - count
    allowed = max(1, len(images) // ONE_STRAY_IN)
    return label if strays <= allowed and strays < count else None


def _holds_in_each_split(label: str, images: list[Entry]) -> bool:
    """Whether most of the images have this label in every split.

    If a small split has kept the old label, the large one was corrected and not renamed.
    """
    labels: dict[str, list[str]] = defaultdict(list)
    for entry in images:
        labels[entry.split].append(entry.label)
    return all(2 * found.count(label) > len(found) for found in labels.values())
