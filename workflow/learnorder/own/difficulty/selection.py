"""Choose what the review page shows: doubted labels, leaks, copies, and examples of each class.

`scores` has three arrays that matter here, with an entry for each scored image: its `score`, the
`support` that the other images give its label, and the `suggested` class, or -1. An image with a
suggestion is *flagged*, and the *cut-off* is the support `DOUBTED`.

Pairs have rows of the user's first input instead, before any cleaning. `outcome` is that input with
the decisions so far. A pair *holds*, or is *sure*, if its images count as the same or share a
group. Across splits it is then a leak, and `curate` removes the image that is less held out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learnorder.core import files
from learnorder.difficulty.lead import DOUBTED
from learnorder.orders.pool import Pool
from learnorder.own.curate.outcome import Outcome
from learnorder.own.difficulty.leaks import Pair, Ties

MOST_CLASSES = 1_000
EXAMPLES_PER_END = 6  # A class shows so many of its easiest images, and as many of its hardest.
MOST_EXAMPLES = 4_000  # Of all classes together.


class Ranking(NamedTuple):
    """Indices into the arrays of scores, from the least supported label up."""

    flagged: np.ndarray
    beyond: np.ndarray  # Past the cut-off.


class PairLists(NamedTuple):
    # A pair for each held-out image that leaks, and for each image that `curate` would remove.
    leaks: list[Pair]
    doubts: list[Pair]  # Possible leaks, on which the user has yet to decide.
    copies: list[Pair]  # The other undecided pairs. Those whose labels differ come first.
    past: list[Pair]  # The closest pairs that the search did not list.


@dataclass(frozen=True)
class ClassSummary:
    """A summary of a class's scores. Its examples are indices into the arrays of scores."""

    label: int
    name: str
    count: int
    mean: float
    quartiles: np.ndarray  # The lower and the upper one.
    suspects: int  # How many of its images are flagged.
    easiest: list[int]
    hardest: list[int]


def ranking(scores: files.Arrays, is_decided: np.ndarray) -> Ranking:
    """Rank the undecided images.

    An image whose class lies within one group has no support and no suggestion, and is in neither
    list.
    """
    places = np.argsort(scores["support"], kind="stable")
    places = places[~is_decided[places]]
    has_suggestion = scores["suggested"][places] >= 0
    is_supported = scores["support"][places] >= DOUBTED
    return Ranking(flagged=places[has_suggestion], beyond=places[is_supported])


def pair_lists(outcome: Outcome, present: set[int]) -> PairLists:
    """Sort the pairs among the `present` rows into the page's lists."""
    ties = outcome.ties
    leaks = _pairs_across_splits(ties, present, sure=True)
    doubts = _pairs_across_splits(ties, present, sure=False)
    shown = {frozenset(pair.rows) for pair in leaks + doubts}

    copies = []
    for pair in ties.listed(present):
        if frozenset(pair.rows) in shown or ties.verdict(pair):
            continue
        crosses_splits = ties.precedes(pair.one, pair.other) or ties.precedes(pair.other, pair.one)
        are_both_decided = all(row in outcome.decided for row in pair.rows)
        if crosses_splits and not ties.holds(pair):
            doubts.append(pair)
        elif not are_both_decided:
            copies.append(pair)
    copies.sort(key=lambda pair: outcome.label(pair.one) == outcome.label(pair.other))

    past = [pair for pair in ties.past if present.issuperset(pair.rows)]
    return PairLists(leaks, doubts, copies, past)


def _pairs_across_splits(ties: Ties, present: set[int], sure: bool) -> list[Pair]:
    """Return a pair for each image with a match in another split, the held-out image first."""
    found = []
    # One pair for each image that has a match in a later split, and then for the images with a
    # match in an earlier split that those pairs do not yet show.
    for pair in ties.matches(present, later=True, sure=sure).values():
        found.append(pair._replace(one=pair.other, other=pair.one))
    held_out = {pair.one for pair in found}
    for row, pair in ties.matches(present, later=False, sure=sure).items():
        if row not in held_out:
            found.append(pair)
    return found


def class_summaries(
    labels: np.ndarray,
    names: list[str],
    scores: files.Arrays,
    groups: np.ndarray,
    flagged: np.ndarray,
) -> list[ClassSummary]:
    """Summarise the classes that the page has room for, in the order of their labels."""
    members_of = Pool(labels).classes()  # Indexed by label, since every class has an image.
    means = [scores["score"][members].mean() for members in members_of]
    # The labels and suggestions of the flagged images come first, and then the hardest classes.
    doubted = np.column_stack([labels[flagged], scores["suggested"][flagged]]).ravel()
    hardest_first = np.argsort(means, kind="stable")
    by_priority = list(dict.fromkeys([*doubted.tolist(), *hardest_first.tolist()]))
    shown = sorted(by_priority[:MOST_CLASSES])
    per_end = min(EXAMPLES_PER_END, MOST_EXAMPLES // (2 * len(shown)))
    suspects = np.bincount(labels[flagged], minlength=len(names))

    summaries = []
    for label in shown:
        members = members_of[label]
        class_scores = scores["score"][members]
        rising = members[np.argsort(class_scores, kind="stable")]
        middle = (len(rising) + 1) // 2
        harder_half = rising[:middle]
        easier_half = rising[middle:][::-1]
        summary = ClassSummary(
            label=label,
            name=names[label],
            count=len(members),
            mean=means[label],
            quartiles=np.quantile(class_scores, [0.25, 0.75]),
            suspects=int(suspects[label]),
            easiest=_first_of_each_group(easier_half, groups)[:per_end].tolist(),
            hardest=_first_of_each_group(harder_half, groups)[:per_end].tolist(),
        )
        summaries.append(summary)
    return summaries


def _first_of_each_group(places: np.ndarray, groups: np.ndarray) -> np.ndarray:
    _, firsts = np.unique(groups[places], return_index=True)
    return places[np.sort(firsts)]
