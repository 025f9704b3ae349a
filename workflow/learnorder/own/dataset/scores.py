"""C-scores from a user's table of paths and scores, joined to the images.

A data set's setting `scores` names the table. dataset/plan.py calls `read_scores` while it plans,
so that a wrong table stops the command before any job. The job `main` then stores the scores, as
the targets that the cscore study learns to predict.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.ingest.cells import Table, plain, read_csv
from learnorder.own.ingest.columns import NAMES
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.paths import inside, located
from learnorder.own.ingest.rows import Joined, from_text
from learnorder.reporting.text import brief

# The names that each column may have, in sets from the most to the least preferred.
PATH_NAMES = NAMES["path"]
SCORE_NAMES = [{"score"}, {"scores", "cscore", "cscores", "consistency"}]


def read_scores(file: Path, root: Path, images: Sequence[Entry]) -> dict[str, float]:
    """Return the score of each path in the table. Each of `images` must have a score.

    The paths are spelt as in `images`: relative to `root`, the input's folder.
    """
    try:
        scores = _scores_by_path(file, root)
    except UserError as error:
        raise UserError(f"The table of scores {file}: {error}") from None
    missing = [entry.path for entry in images if entry.path not in scores]
    if missing:
        raise UserError(
            f"{file} has no score for {len(missing):,} of {len(images):,} training images, such "
            f"as '{brief(missing[0])}'. Add them, or set scores to estimated."
        )
    if len({scores[entry.path] for entry in images}) == 1:
        raise UserError(f"{file} gives every image the same score, so there is nothing to learn.")
    return scores


def _scores_by_path(file: Path, root: Path) -> dict[str, float]:
    table = read_csv(file, _header_score)
    names = table.column(_column(table, PATH_NAMES, "path"))
    cells = table.column(_column(table, SCORE_NAMES, "score"))
    entries = []
    score_cells = {}  # By line. A row without a score is passed over.
    for line, name, cell in zip(table.rows, names, cells, strict=True):
        if cell:
            entries.append(Entry(inside(root, from_text(name))))
            score_cells[line] = cell

    # `located` finds each entry's file, even from an id, and keeps the entries in their order.
    scores: dict[str, float] = {}
    for line, entry in zip(score_cells, located(entries, root, file.stem), strict=True):
        score = _number(score_cells[line], line)
        if scores.setdefault(entry.path, score) != score:
            raise UserError(f"Line {line} gives '{brief(entry.path)}' a second, different score.")
    return scores


def _header_score(names: set[str]) -> int:
    """Return 1 if a line with these names has a path and a score column, or else 0."""
    has_path = any(names & rank for rank in PATH_NAMES)
    has_score = any(names & rank for rank in SCORE_NAMES)
    return int(has_path and has_score)


def _column(table: Table, ranks: list[set[str]], meaning: str) -> int:
    """Return the index of the column whose name is in the first set of `ranks` that matches."""
    for rank in ranks:
        places = [place for place, name in enumerate(table.header) if plain(name) in rank]
        if len(places) > 1:
            raise UserError(f"Several of its columns could be the {meaning}: {table.shown()}.")
        if places:
            return places[0]
    raise UserError(f"It needs the columns 'path' and 'score', but has {table.shown()}.")


def _number(cell: str, line: int) -> float:
    try:
        score = float(cell.replace(",", "."))  # Up to 1, a comma is a decimal separator.
    except ValueError:
        score = np.nan
    if not 0 <= score <= 1:
        raise UserError(f"Line {line} has the score '{brief(cell)}'. A C-score is from 0 to 1.")
    return score


def main(table: Path, listing: Path, data: Path, part: Path, output: Path) -> None:
    """Store the score of each row of a `part` of the prepared `data`.

    Args:
        table: The user's table.
        listing: The input's stored listing, which has the paths.
        data: All the input's images, as `ingest.prepare` stores them.
        part: The training part, as part.py stores it. Its `rows` are rows of `data`.
        output: The file to write.
    """
    joined = Joined(listing, data)
    images = [joined.entry(row) for row in files.load(part, "rows")]
    scores = read_scores(table, joined.root, images)
    files.save(output, {"targets": np.array([scores[entry.path] for entry in images])})
