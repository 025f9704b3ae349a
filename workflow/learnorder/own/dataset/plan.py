"""Plan the steps that turn a path into a data set for the studies, read just as `images=` is.

The `Catalogue` makes a `UsersImages` when a setting such as `cscore.source` or `ordering.dataset`
names a path. The studies then use it through the methods of `Dataset`, as they use CIFAR. A `Step`
is a planned call of the named module's `main`.
"""

from copy import copy
from pathlib import Path
from typing import Self

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.dataset.scores import read_scores
from learnorder.own.difficulty.plan import grouping
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.plan import TRAINING_SIZES, Listed
from learnorder.own.ingest.result_folder import check_outside
from learnorder.own.ingest.summary import one_line, summary
from learnorder.own.ingest.survey import survey
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.datasets import Dataset, RowFiles, Shape
from learnorder.planning.steps import Source, Step
from learnorder.settings.fields import DatasetChoice


class UsersImages(Dataset):
    """A user's images as a data set.

    Its training part is the input's own training split or, if it has no splits, all of it. A study
    that needs a test part as well calls `with_test_part`, which holds some images out.

    Attributes:
        listed: The input's listing, with the means to plan steps on its images.
        all_images: The step that decodes the images of all splits, into squares of `side` pixels.
        has_own_split: Whether the input has train, and also val or test.
        holds_out: Whether there is a test part: the input's val or else its test, or a drawn share.
        table: The user's table of C-scores, or None if they are to be estimated.
        key: The data set's name in stored files. It follows the content, and not the path.
    """

    has_groups = True

    def __init__(self, choice: DatasetChoice, catalogue: Catalogue) -> None:
        super().__init__(choice, catalogue.settings, catalogue.plan)
        assert choice.path
        settings = catalogue.settings
        check_outside(choice.path, files.RESULTS)
        listing = survey(
            choice.path,
            self.plan.memo,
            columns=settings.columns.model_dump(exclude_none=True),
            class_folder=settings.class_folder,
            afresh=catalogue.is_first,
            setting="The data set ",
        )
        self.listed = Listed(catalogue, listing)
        self.side = self.listed.size(choice.image_size or "auto", TRAINING_SIZES)
        self.all_images = self.listed.images(self.side)

        splits = {entry.split for entry in listing.images}
        self.has_own_split = "train" in splits and bool(splits & {"val", "test"})
        self.holds_out = self.has_own_split
        self.table = None if self.has_estimated_scores() else self._table()
        scores_content = self.table.content if self.table else None
        determinants = [listing.content(), self.side, scores_content]
        self.key = f"images-{files.digest(determinants)[:8]}"

    def _training_entries(self) -> list[Entry]:
        images = self.listed.listing.images
        if self.has_own_split:
            return [entry for entry in images if entry.split == "train"]
        return images

    def _table(self) -> Source:
        """Return the user's table of scores as a step's input.

        Its content digest covers only each training image's label and score, so reordering or
        reformatting the table makes no result stale.
        """
        path = Path(str(self.choice.scores)).expanduser()
        entries = self._training_entries()
        scores = read_scores(path, self.listed.listing.root, entries)
        content = sorted((entry.digest, entry.label, scores[entry.path]) for entry in entries)
        return Source(path, files.digest(content), [path])

    def _plan_images(self, part: str) -> Step:
        copies = grouping(self.listed)  # The search for near copies, unless it is switched off.
        split = None
        if self.holds_out:
            split = self.plan.step(
                "own.order_effect.split",
                "data/splits",
                "own",
                data=self.all_images,
                copies=copies,
                test_share=self.settings.cscore.split.test_share,
            )
        images = self.plan.step(
            "own.dataset.part",
            "data/own_images",
            f"{self.key}-{part}",
            data=self.all_images,
            copies=copies,
            split=split,
            part=part,
        )
        catalogue = self.listed.data
        catalogue.shapes[images] = self._shape_of(part)  # Runs are planned before it is stored.
        return images

    def _shape_of(self, part: str) -> Shape:
        """Return a part's shape. The row count is an estimate, as near copies are not yet known."""
        whole = self.listed.data.shape(self.all_images)
        training_rows = len(self._training_entries())
        if self.holds_out and not self.has_own_split:
            training_rows = round(training_rows * (1 - self.settings.cscore.split.test_share))
        rows = training_rows if part == "train" else whole.rows - training_rows
        return whole._replace(rows=rows)

    def with_test_part(self) -> Self:
        if self.holds_out:
            return self
        apart = copy(self)
        apart.holds_out = True
        apart.key = f"{self.key}-apart"
        apart.parts = {}  # The parts planned so far. The copy must plan its own.
        return apart

    def shape(self) -> Shape:
        return self._shape_of("train")

    def published_scores(self) -> Step:
        """Plan the scores from the user's table, which take the place of published ones."""
        if not self.table:
            raise UserError(f"{self.name} has no table of scores.")
        return self.plan.step(
            "own.dataset.scores",
            "data/scores",
            self.key,
            table=self.table,
            listing=self.listed.source,
            data=self.all_images,
            part=self.images("train"),
        )

    def row_files(self) -> RowFiles:
        return RowFiles(self.listed.file, self.all_images)

    def summary(self) -> list[str]:
        listing = self.listed.listing
        count = len(listing.images)
        head = f"{self.name}: {count:,} images in {self.shape().classes:,} classes."
        lines = [*summary(listing), f"Trained on at {self.side} x {self.side} pixels."]
        return [one_line(head), *(one_line(f"  {line}") for line in lines)]
