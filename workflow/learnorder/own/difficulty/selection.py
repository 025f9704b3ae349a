"""What is worth a look: doubted labels, leaks, copies, and the two ends of each class."""

from typing import Any

import numpy as np

from learnorder.core import files
from learnorder.difficulty.lead import DOUBTED
from learnorder.orders.pool import Pool
from learnorder.own.difficulty import leaks
from learnorder.own.ingest.rows import Joined

GALLERY_IMAGES, PER_END = 4_000, 6

Pair = tuple[int, int, float | None]  # Two rows, and their similarity if they are copies.


def ranking(scores: files.Arrays, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flagged rows, and the others, each from the least supported label up.

    Images that the user has kept are in neither, nor are those whose label nothing can support.
    """
    rows = np.argsort(scores["support"], kind="stable")
    rows = rows[~kept[rows]]
    return rows[scores["suggested"][rows] >= 0], rows[scores["support"][rows] >= DOUBTED]


def pairs(
    labels: np.ndarray, splits: np.ndarray, copies: files.Arrays, kept: np.ndarray
) -> tuple[list[Pair], list[Pair]]:
    """Each leaking image beside its closest match in an earlier split, and all other pairs.

    Of the others, those whose labels differ come first, and those that the user has kept whole
    are left out.
    """
    groups, place = copies["groups"], {name: n for n, name in enumerate(leaks.SPLITS)}
    rank = np.array([place.get(name, len(place)) for name in splits.tolist()])
    earliest = np.lexsort((rank, groups))
    earliest = earliest[np.unique(groups[earliest], return_index=True)[1]]
    leaking = set(leaks.leaking(splits, groups).tolist())
    leaked: dict[int, Pair] = {}
    others: list[Pair] = []
    for rows, similarity in zip(copies["pairs"].tolist(), copies["similarity"], strict=True):
        early, late = sorted(rows, key=rank.__getitem__)
        if late in leaking and late not in leaked and rank[early] < rank[late]:
            leaked[late] = late, early, round(float(similarity), 3)
        elif not kept[rows].all():
            others.append((late, early, round(float(similarity), 3)))
    for row in sorted(leaking - leaked.keys()):
        leaked[row] = row, int(earliest[groups[row]]), None
    return list(leaked.values()), sorted(others, key=lambda p: labels[p[0]] == labels[p[1]])


def classes(
    joined: Joined, score: np.ndarray, groups: np.ndarray, flagged: np.ndarray
) -> list[dict[str, Any]]:
    """In the order of their numbers. Each end shows no two images of one group."""
    found, per_end = [], min(PER_END, GALLERY_IMAGES // (2 * len(joined.names)))
    suspects = np.bincount(joined.labels[flagged], minlength=len(joined.names))
    for label, members in enumerate(Pool(joined.labels).classes()):
        rising = members[np.argsort(score[members], kind="stable")]
        hardest, easiest = (
            rows[np.sort(np.unique(groups[rows], return_index=True)[1])][:per_end].tolist()
            for rows in (rising[: (len(rising) + 1) // 2], rising[::-1][: len(rising) // 2])
        )
        found.append(
            {
                "label": label,
                "name": joined.names[label],
                "count": len(members),
                "mean": score[members].mean(),
                "quartiles": np.quantile(score[members], [0.25, 0.75]),
                "suspects": int(suspects[label]),
                "hardest": hardest,
                "easiest": easiest,
            }
        )
    return found
