"""What `curate` reads. Without splits nothing can leak, so it needs no pretrained model."""

from typing import Any

from learnorder.own.curate.decisions import Decisions
from learnorder.own.difficulty.plan import grouping
from learnorder.own.ingest.plan import Input


def plan(own: Input, decisions: Decisions) -> dict[str, Any]:
    can_leak = len({entry.split for entry in own.listing.images}) > 1
    return {
        "listing": own.file,
        "data": own.images(own.settings.difficulty.training_size),
        "copies": grouping(own) if can_leak else None,
        "decisions": decisions,
    }
