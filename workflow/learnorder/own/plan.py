"""The plans of all that is done with a user's own images."""

from learnorder.own.curate import plan as curate
from learnorder.own.curate.decisions import Decisions, read_decisions
from learnorder.own.difficulty import plan as difficulty
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.plan import Input
from learnorder.own.ingest.result_folder import Kept
from learnorder.own.ingest.summary import one_line, summary
from learnorder.own.order_effect import plan as order_effect
from learnorder.planning.catalogue import Catalogue


class Own(Input):
    def __init__(self, data: Catalogue) -> None:
        self.decisions = Decisions({}, [], [])
        super().__init__(data)
        self.difficulty, self.order_effect = difficulty.plan(self), order_effect.plan(self)
        self.curate = curate.plan(self, self.decisions)

    def find_kept(self, listing: Listing) -> Kept:
        if self.settings.decisions:
            self.decisions = read_decisions(self.settings.decisions, listing)
        return self.decisions.kept(listing, super().find_kept(listing))

    def banner(self) -> str:
        images, classes = len(self.listing.images), len({e.label for e in self.listing.images})
        head = f"{self.settings.images}: {images:,} images in {classes:,} classes."
        lines = [f"  {line}" for line in [*summary(self.listing), *self.decisions.warnings]]
        return "\n".join(map(one_line, [head, *lines]))
