"""What the report's answer to a study's question consists of."""

from collections.abc import Sequence
from typing import NamedTuple

from learnorder.studies.report.page_tables import PageTable


class Answer(NamedTuple):
    action: str  # What the reader should do.
    reason: str  # What the numbers show, in a sentence or two.
    tables: Sequence[PageTable] = ()  # Short tables with only the numbers behind `reason`.
    caveats: Sequence[str] = ()


TOO_FEW_RUNS = "Draw no conclusion yet: there are too few runs."
