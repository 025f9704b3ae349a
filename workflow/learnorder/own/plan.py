"""Plan every analysis of a user's own images. The rules take their arguments from here.

A command with `images=` makes one `Own` as Snakemake reads the workflow. All four analyses are
planned, but only those that the command's targets need are run.

`images=` may name a result table, such as curated.csv. `difficulty` and `order_effect` then work on
the table's rows. `curate` and `evaluate` work on the *first* input, which the table was made from.
"""

from learnorder.difficulty.plan import find_copies
from learnorder.own.curate import destination
from learnorder.own.curate import plan as curate
from learnorder.own.difficulty import plan as difficulty
from learnorder.own.evaluate import plan as evaluate
from learnorder.own.ingest.class_names import class_names
from learnorder.own.ingest.plan import Input
from learnorder.own.ingest.summary import one_line, summary
from learnorder.own.order_effect import plan as order_effect
from learnorder.planning.catalogue import Catalogue


class ReviewPlan(difficulty.DifficultyPlan):
    """The plan of `difficulty`, plus what its tables and page need about the user's decisions."""

    curation: curate.CurationPlan
    class_names: dict[str, str]  # What `class_names=` calls each label.


class Own(Input):
    """A user's input, with the plans of `difficulty`, `order_effect`, `curate` and `evaluate`."""

    def __init__(self, data: Catalogue) -> None:
        super().__init__(data)  # This lists the input, and reads the decisions about it.
        scoring = difficulty.plan(self)
        self.order_effect = order_effect.plan(self)

        # Even when `images=` names a result table, leaks between splits are judged by the near
        # copies in the original input. That way the review page and `curate` agree.
        first = self.first()
        self.curate = curate.plan(first)
        described = difficulty.described_images(first)  # Its pixels, features and grey pictures.
        copies = find_copies(data, "own", **described)
        curation = curate.curation(first, copies)
        self.evaluate = evaluate.plan(first, curation)
        self.difficulty: ReviewPlan = {
            **scoring,
            "curation": curation,
            "class_names": _class_names(first),
        }
        if self.settings.export:  # Refuse an unsuitable folder now, before any job.
            destination.check(self.settings.export, self.results, first.listing)

    def banner(self) -> str:
        """Return what a command prints first: how the input was read, and the decisions so far."""
        images = self.listing.images
        classes = self.listing.labels
        lines = [f"{self.settings.images}: {len(images):,} images in {len(classes):,} classes."]
        lines += [f"  {line}" for line in [*summary(self.listing), *self.history.summary()]]
        return "\n".join(one_line(line) for line in lines)


def _class_names(first: Input) -> dict[str, str]:
    file = first.settings.class_names
    if not file:
        return {}
    return class_names(file, first.listing.labels)
