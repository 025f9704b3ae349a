"""The folder for an input's results, results/own/NAME/.

The folder's source.json names the input that owns it, so that no other input overwrites the
results. A user can pass one of the folder's tables, such as curated.csv, as a new input. The *first
input* is then the original data set that the table was made from.

The folder also holds the user's decisions, in record.csv, and these must survive a move of the
input. An input counts as *moved* if the owner's path is gone, and it has most of the owner's
images. A moved input of the same name keeps its folder. One with a new name gets a new folder,
which takes over the decisions of the *former* one.
"""

import heapq
import json
import re
from functools import partial
from pathlib import Path
from typing import NotRequired, TypedDict, cast

from learnorder.core import files
from learnorder.core.files import RESULTS
from learnorder.errors import UserError
from learnorder.own.ingest.cells import read_csv
from learnorder.own.ingest.columns import header_score
from learnorder.own.ingest.decode import HASH_LENGTH
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.table import is_ours

SOURCE = "source.json"
TABLES = ("difficulty.csv", "curated.csv")
SAMPLE_SIZE = 32  # How many image hashes are kept, to recognise the input after a move.


class Owner(TypedDict):
    """What source.json says of the first input. Earlier releases wrote fewer of these keys."""

    path: str
    root: str  # The folder that its images' paths are relative to.
    name: str
    content: str  # A digest of its images, labels, splits and groups.
    sample: NotRequired[list[str]]  # See `sample_of`.
    # The two settings with which it was read.
    columns: NotRequired[dict[str, str]]
    class_folder: NotRequired[str | None]
    former_folders: NotRequired[list[str]]  # Its results folders under its earlier names.
    # State that goes with record.csv: the decision rows already applied.
    taken: NotRequired[list[str]]
    typed: NotRequired[dict[str, list[str]]]
    kept: NotRequired[list[tuple[str, str]]]  # Release 0.1.0's digests and labels.


def check_outside(images: Path, results: Path) -> None:
    """Make sure that no result would be written into the input."""
    if results.resolve().is_relative_to(images.resolve()):
        raise UserError(
            f"The results would be written inside '{images}', which is only read. "
            "Work in a folder outside it."
        )


def _root(source: Path) -> Path:
    return source.parent if source.is_file() else source


def owner_of(folder: Path) -> Owner | None:
    """Return the input whose results are in the folder, or None if it has none."""
    if not (folder / SOURCE).exists():
        return None
    stored = files.read_json(folder / SOURCE)
    stored.setdefault("name", folder.resolve().name)
    stored.setdefault("root", str(_root(Path(stored["path"]))))
    return cast(Owner, stored)


def origin(table: Path) -> Owner | None:
    """Return the first input behind one of our own tables, or None for any other input."""
    try:
        owner = owner_of(table.parent)
        if owner is None or not owner["content"] or table.suffix.lower() == ".parquet":
            return None
        if table.name in TABLES or is_ours(read_csv(table, partial(header_score, column_names={}))):
            return owner
    except (OSError, TypeError, KeyError, UserError):
        pass  # A data set may come with a source.json of its own.
    return None


def sample_of(listing: Listing) -> list[str]:
    """Return the smallest image hashes. Adding or removing a few images changes few of them."""
    return heapq.nsmallest(SAMPLE_SIZE, {entry.digest[:HASH_LENGTH] for entry in listing.images})


def has_most_of(sample: list[str], listing: Listing) -> bool:
    """Whether the listing has more than half of the images of the sample."""
    left = set(sample).intersection(entry.digest[:HASH_LENGTH] for entry in listing.images)
    return 2 * len(left) > len(sample)


def _has_moved(owner: Owner, listing: Listing) -> bool:
    """Whether the owner's path no longer exists, and `listing` has most of the owner's images."""
    if Path(owner["path"]).exists():
        return False
    return has_most_of(owner.get("sample", []), listing) or owner["content"] == listing.content()


def _folder_name(name: str) -> str:
    """Return `name` with the characters replaced that a path or Snakemake would misread."""
    # Snakemake takes {this} for a wildcard, and <this> for a variable.
    name = re.sub(r"<([a-z][a-z0-9_]*)>", r"(\1)", name)
    name = name.replace("{", "(").replace("}", ")")
    name = re.sub(r"[\x00-\x1f/]|^\.\.?$", "_", name)
    return name.encode(errors="replace").decode()


def _default_name(images: Path) -> str:
    """Return a folder's name, or a file's without its suffix. A link keeps its own name."""
    if images.name in ("", ".."):
        images = images.resolve()
    return images.name if images.is_dir() else images.stem


class ResultFolder:
    """Where the results of `images=` go. One of our own tables shares its first input's folder.

    Attributes:
        given: The path that `images=` names.
        origin: What source.json says of the first input, if `given` is one of our tables.
        source: The path of the first input. It is `given`, unless that is one of our tables.
        root: The folder that the first input's paths are relative to.
        name: The setting `name`, or else the input's own name.
        folder: The folder for the results.
    """

    def __init__(self, images: Path, name: str | None) -> None:
        self.given = images.resolve()
        self.origin = origin(images)
        if self.origin:
            self.source = Path(self.origin["path"])
            self.root = Path(self.origin["root"])
            self.name = name or self.origin["name"]
        else:
            self.source = self.given
            self.root = _root(images).resolve()
            self.name = name or _default_name(images)
        self.folder = RESULTS / "own" / _folder_name(self.name)

    def earlier(self, listing: Listing) -> Path:
        """Return the folder that holds the user's decisions so far.

        That is this results folder, once it has a source.json. A new folder takes the decisions
        from the folder of the result table that was given, or from the folder that the input had
        before it moved.
        """
        if (self.folder / SOURCE).exists():
            return self.folder
        if self.origin:
            return self.given.parent
        former = _former_folders(listing)
        decided = [folder for folder in former if (folder / "record.csv").exists()]
        records = {(folder / "record.csv").read_bytes() for folder in decided}
        if len(records) > 1:
            raise UserError(
                f"{decided[0]} and {decided[-1]} hold different decisions about these images, "
                "from before they moved. Choose one: add name= and that folder's name to --config."
            )
        if decided:
            return decided[0]
        return former[0] if former else self.folder

    def check(self, listing: Listing) -> None:
        """Raise a `UserError` if another input owns the folder. The owner may change or move."""
        owner = owner_of(self.folder)
        if owner and owner["path"] != str(self.source) and not _has_moved(owner, listing):
            raise UserError(
                f"{self.folder} holds the results of another input, '{owner['path']}'. "
                "Add name=ANOTHER to --config. If this one replaces it, move the other away."
            )

    def owner(self, listing: Listing, earlier: Path) -> Owner:
        """Describe this input for source.json. Its decisions come from the folder `earlier`."""
        before = owner_of(earlier)
        former = list(before.get("former_folders", [])) if before else []
        if earlier != self.folder and not self.origin:
            former.append(earlier.name)
        return Owner(
            path=str(self.source),
            root=str(self.root),
            name=self.name,
            content=listing.content(),
            sample=sample_of(listing),
            former_folders=former,
        )

    def claim(self, owner: Owner) -> None:
        """Write source.json. `History.claim` calls this as the jobs start."""
        text = json.dumps({"format": files.FORMAT, **owner}, indent=1)
        files.update_text(self.folder / SOURCE, text + "\n")


def _former_folders(listing: Listing) -> list[Path]:
    """Find this input's results folders from before it moved, except those already taken over."""
    found = []
    taken_over = set()
    for file in sorted(RESULTS.glob(f"own/*/{SOURCE}")):
        owner = None if files.is_damaged(file) else owner_of(file.parent)
        if owner and _has_moved(owner, listing):
            found.append(file.parent)
            taken_over.update(owner.get("former_folders", []))
    return [folder for folder in found if folder.name not in taken_over]
