"""Plan the steps that every analysis of a user's images starts from.

No stored step has the input's name in its path, so a renamed or moved input keeps its results.

Nothing is decoded here. A `Step` is a planned call of some module's `main`, and its file is named
by its *identity*, a digest of its arguments. An argument `Source(place, content)` gives the job the
`place`, such as a path, but only the `content` enters the identity (see planning/steps.py).
"""

import math
from copy import copy
from typing import Any, Self

from learnorder.core.files import RESULTS, digest
from learnorder.difficulty.parts import HELD_OUT
from learnorder.own.curate.history import History
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.result_folder import ResultFolder, check_outside
from learnorder.planning import lock
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.datasets import Shape
from learnorder.planning.steps import Source, Step

CACHES = RESULTS / "data" / "shelves"  # Existing caches use this name, so it must stay.
LISTINGS = RESULTS / "data" / "listings"
# The side in pixels that `auto` stands for: for thumbnails, and for photographs.
TRAINING_SIZES = 32, 64


class Listed:
    """A user's images, once they are listed, and the steps that decode them.

    Attributes:
        data: The command's catalogue of data sets, which holds its plan and its settings.
        listing: Each file of the input, with its label, its split and a digest of its bytes.
        file: Where the jobs find the listing.
        source: That file, as a step's argument.
        photographs: Whether most of the images are larger than thumbnails.
    """

    def __init__(self, data: Catalogue, listing: Listing) -> None:
        self.data = data
        self.plan = data.plan
        self.settings = data.settings
        self._use(listing)

    def _use(self, listing: Listing) -> None:
        self.listing = listing
        self.file = listing.store(LISTINGS, self.plan.memo)
        self.source = Source(self.file, listing.content())
        self.photographs = not listing.has_thumbnails()

    def has_held_out_images(self) -> bool:
        """Whether the input has a val or a test split."""
        return any(split in HELD_OUT for split in self.listing.splits)

    def has_both_parts(self) -> bool:
        """Whether the input has both held-out images (val or test) and images to train on."""
        has_others = any(split not in HELD_OUT for split in self.listing.splits)
        return self.has_held_out_images() and has_others

    def size(self, setting: int | str, defaults: tuple[int, int]) -> int:
        """Return a setting's size or, for `auto`, the default for thumbnails or for photographs."""
        if isinstance(setting, int):
            return setting
        for_thumbnails, for_photographs = defaults
        return for_photographs if self.photographs else for_thumbnails

    def cache(self, name: str, stage: str, *determinants: Any) -> Source:
        """Return the folder of an `ImageCache`, keyed by the stage's version and `determinants`.

        A cache saves time and changes no result, so it is no part of a step's identity.

        Args:
            name: The readable part of the folder's name.
            stage: The module that fills the cache.
            determinants: What else decides the cached values, such as the images' side. Any that
                is None or empty is left out.
        """
        key = digest([lock.code(stage), *filter(None, determinants)])
        return Source(CACHES / f"{name}-{key}", "")

    def step(self, module: str, folder: str, **arguments: Any) -> Step:
        """Plan a step that fills a cache. For many images, several jobs each fill a share first.

        The returned step calls the same `module`, which then finds every image in the cache.
        """
        jobs = math.ceil(len(self.listing.images) / self.settings.own_resources.images_per_job)
        shards = []
        if jobs > 1:
            for number in range(jobs):
                name = f"own-{number}"
                shards.append(
                    self.plan.step(module, folder, name, **arguments, shard=[number, jobs])
                )
        # The shards must run first, but count for nothing in the step's identity.
        after_shards = Source(None, None, shards)
        return self.plan.step(module, folder, "own", **arguments, shards=after_shards)

    def images(self, setting: int | str) -> Step:
        """Plan the decoding of all images into small squares, of the side that `setting` gives."""
        side = self.size(setting, TRAINING_SIZES)
        cache = self.cache("own.prepare", "own.ingest.prepare", side)
        images = self.step(
            "own.ingest.prepare", "data/own_images", listing=self.source, side=side, cache=cache
        )
        self.data.shapes[images] = Shape(len(self.listing.images), side, len(self.listing.labels))
        return images


class Input(Listed):
    """What `images=` names, with the folder of its results and the decisions about it.

    `images=` may name a result table, such as curated.csv. The *first* input is then the one that
    the table was made from. `history` has the listings of both, as `given` and `first`.
    """

    def __init__(self, data: Catalogue) -> None:
        settings = data.settings
        assert settings.images
        check_outside(settings.images, RESULTS)
        self.results = ResultFolder(settings.images, settings.name)
        self.history = History(
            self.results, settings.images, settings, data.plan.memo, data.is_first
        )
        super().__init__(data, self.history.given)

    def first(self) -> Self:
        """Return the input that a result table came from, or a copy of any other input."""
        first = copy(self)
        if self.results.origin:  # `images=` names a result table.
            first._use(self.history.first)
        return first
