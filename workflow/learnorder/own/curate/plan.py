"""Plan what `curate` reads. Without splits or pruning, it needs no pretrained model."""

import json
from pathlib import Path
from typing import TypedDict

from learnorder.core import files
from learnorder.own.difficulty.plan import described_images, grouping
from learnorder.own.ingest.plan import Input
from learnorder.planning.steps import Step


class CurationPlan(TypedDict):
    """What a job receives as an `outcome.Curation`."""

    listing: Path
    data: Step
    copies: Step | None
    decisions: Path
    trusts_copies: bool


class CuratePlan(TypedDict):
    """The planned values from which the rules of `curate` take their arguments."""

    curation: CurationPlan
    pruned: Step | None  # The training rows that pruning removes, or None if all stay.
    keep: float  # The share of the training images that stays.
    absent: list[str]  # The paths of the decisions whose images the input does not have.


def curation(first: Input, copies: Step | None) -> CurationPlan:
    """Plan the inputs of an `Outcome`. The decisions go into a file, as there may be many."""
    content = {"format": files.FORMAT, "rows": first.history.record.decisions()}
    decisions = first.file.with_name(f"decisions-{files.digest(content)}.json")
    first.plan.memo.keep(decisions, json.dumps(content))
    return {
        "listing": first.file,
        "data": first.images(first.settings.difficulty.training_size),
        "copies": copies,
        "decisions": decisions,
        "trusts_copies": first.settings.group_near_copies,
    }


def plan(first: Input) -> CuratePlan:
    """Plan `curate` for the first input. Only leaks and pruning need the search for near copies."""
    can_leak = len(first.listing.splits) > 1
    share = first.history.keep
    copies = grouping(first) if can_leak or share < 1 else None
    given = curation(first, copies)
    pruned = None
    if share < 1:
        pruned = first.plan.step(
            "own.curate.pruning",
            "data/own_rows",
            "own-pruned",
            curation=given,
            features=described_images(first)["features"],
            keep=share,
        )
    absent = first.history.record.absent()
    return {"curation": given, "pruned": pruned, "keep": share, "absent": absent}
