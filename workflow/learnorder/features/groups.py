"""Which rows belong together: copies of one image, and the members of a user's group.

Each reason to stay together becomes an array of pairs of rows, of shape (pairs, 2), and `join`
merges them. Three stored arrays have a number for each row:

- `groups` in a user's prepared data: rows with equal pixels share one. In a part that was cut from
  such data, it holds the merged groups. The shipped data sets have none.
- `user_groups` there: the user's own groups, such as patients, with -1 for none. It may be missing.
- `groups` in a file of copies: the merged groups, with the pairs that the search found.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from learnorder.core import files
from learnorder.errors import UserError

LARGEST = 10  # Pairs that are only similar may not make a group of more rows than this.
ALL_ROWS = slice(None)


def distinct(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first row of each distinct vector, and each row's index into those first rows.

    The vectors are sorted by their bytes, so the order of the rows does not matter.
    """
    plain = np.add(features, 0, dtype=np.float32, order="C", casting="unsafe")  # -0 becomes 0.
    row_bytes = plain.shape[1] * plain.itemsize
    keys = plain.view(f"V{row_bytes}")[:, 0]
    order = keys.argsort(kind="stable")  # np.unique would copy them all, twice.
    differs = [keys[before] != keys[row] for before, row in pairwise(order)]
    is_new = np.array([True, *differs])
    firsts = order[is_new]
    sorted_places = is_new.cumsum() - 1
    places = sorted_places[order.argsort()]
    if len(firsts) < 2:
        raise UserError("All images have the same features, so nothing tells them apart.")
    return firsts, places


def links(numbers: np.ndarray) -> np.ndarray:
    """Pair each row with the first row that has the same number. Rows with -1 get no pair.

    So [7, 3, 7, -1, 7] gives the pairs (0, 2) and (0, 4).
    """
    _, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
    pairs = np.column_stack([firsts[places], np.arange(len(numbers))])
    is_later = pairs[:, 0] != pairs[:, 1]
    return pairs[is_later & (numbers >= 0)]


def join(count: int, *pairs: np.ndarray) -> np.ndarray:
    """Return a group number for each of `count` rows: the connected components of the pairs."""
    first, second = np.concatenate([np.empty((0, 2), np.int64), *pairs]).T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    _, numbers = connected_components(graph, directed=False)
    return numbers.astype(np.int64)


def together(copies: files.Arrays, *given: np.ndarray) -> np.ndarray:
    """Return each row's group number, from the pairs in a file of `copies` and the `given` pairs.

    Similar pairs count too, unless they would make a group of more than `LARGEST` rows.
    """
    count = len(copies["flaws"])  # It has an entry for each row.
    pairs = copies["pairs"]
    with_all_similar = join(count, pairs, *given)
    sizes = np.bincount(with_all_similar)
    is_in_small_group = sizes[with_all_similar[pairs[:, 0]]] <= LARGEST
    is_sure = copies["kinds"] != "similar"
    return join(count, pairs[is_sure | is_in_small_group], *given)


def stated(data: Path, rows: np.ndarray | slice = ALL_ROWS) -> list[np.ndarray]:
    """Return the pairs known without a search: files with equal pixels, and the user's groups.

    Only the pairs among `rows` count, and they are given as positions in `rows`.
    """
    pairs = []
    for key in ("groups", "user_groups"):  # `load_all` gives one array for each, or none.
        pairs += [links(numbers[rows]) for numbers in files.load_all(data, key).values()]
    return pairs


def groups_of(data: Path, copies: Path | None = None) -> np.ndarray:
    """Return each row's group number. A group must stay on one side of any split.

    Without the file of `copies`, only equal images and the user's own groups are joined.
    """
    if copies:
        return files.load(copies, "groups")
    return join(len(files.load(data, "groups")), *stated(data))
