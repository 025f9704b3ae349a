"""The plans of both analyses of a user's own images."""

from learnorder.own.difficulty import plan as difficulty
from learnorder.own.ingest.plan import Input
from learnorder.own.order_effect import plan as order_effect
from learnorder.planning.catalogue import Catalogue
from learnorder.studies.status import older_runs


class Own(Input):
    def __init__(self, data: Catalogue) -> None:
        super().__init__(data)
        self.difficulty, self.order_effect = difficulty.plan(self), order_effect.plan(self)

    def banner(self) -> str:
        images, classes = len(self.listing.images), len({e.label for e in self.listing.images})
        head = f"{self.settings.images}: {images:,} image files in {classes:,} classes."
        return "\n".join([head, *older_runs(self.plan)])
