"""The search for copies: features propose pairs, and a look at the two images confirms them.

It writes a file with these arrays:

- `pairs` of rows, the most certain first, and the `kinds` and `similarity` of each. A kind is
  `exact` (the same pixels), `copy` or `similar`.
- `flaws` and `groups`: each row's flaw, such as `blurred` or "", and the number of its group.
- `neighbours`: the nearest neighbours of each distinct feature vector, which the scores use.
- `past`: the closest pairs that were not listed, which the review page shows past its cut-off.

Three things are numbered here: the data's *rows*, its distinct feature *vectors*, and its distinct
*images* by their pixels. `x_of_y` has an x for each y, and `x_of` has one for each row. A *share*
is the distance to a neighbour, divided by the usual distance between neighbours there.
"""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from learnorder.core import files
from learnorder.features import groups
from learnorder.features.compare import Verdict, rank
from learnorder.features.greys import Greys, of_squares
from learnorder.features.proposals import Pairs, Proposals
from learnorder.features.search import NEIGHBOURS, search
from learnorder.features.surroundings import Surroundings, close_pairs
from learnorder.features.verdicts import Verdicts
from learnorder.settings.machine import Machine
from learnorder.training import hardware

SHOTS = 3  # This many of an image's nearest neighbours are tested as other shots of its subject.
PAST = 100  # The number of pairs that are stored as `past`.


class Listed(NamedTuple):
    """Two rows, and the verdict on them."""

    rows: tuple[int, int]
    verdict: Verdict


def find(
    features: np.ndarray, greys: Greys, device: torch.device, known: Verdicts | None = None
) -> files.Arrays:
    """Find copies among images. Labels are not used, so held-out labels cannot affect the groups.

    A pair whose verdict is `known` is not looked at again, and new verdicts are added there.
    """
    firsts, vector_of = groups.distinct(features)  # `firsts` has each vector's first row.
    neighbours, distances = search(features[firsts], NEIGHBOURS, device)
    class_sizes = np.full(len(firsts), len(firsts))  # As if all were of one class.
    shares = Surroundings(neighbours, class_sizes).shares(distances)

    # So far one row stood for each distinct vector. From here, one stands for each distinct image.
    _, rows, image_of = np.unique(greys.contents, return_index=True, return_inverse=True)
    vector_of_image = vector_of[rows]
    image_of_vector = image_of[firsts]
    nearest = image_of_vector[neighbours[vector_of_image]]
    shares = shares[vector_of_image, :SHOTS]
    pairs = Proposals(greys, rows, nearest, shares, known or Verdicts(), device).confirmed()
    return _listed(image_of, pairs) | {
        "neighbours": neighbours,
        "flaws": greys.flaws,
        "past": _closest_unlisted(nearest, shares, rows, pairs),
    }


def find_unseen(features: np.ndarray, labels: np.ndarray, device: torch.device) -> files.Arrays:
    """Find copies by features alone, without images. The labels give only the class sizes."""
    firsts, vector_of = groups.distinct(features)
    neighbours, distances = search(features[firsts], NEIGHBOURS, device)
    labelled = np.unique(np.column_stack([vector_of, labels]), axis=0)
    pairs: Pairs = {}
    for (one, other), similarity in close_pairs(neighbours, distances, labelled).items():
        pairs[firsts[one], firsts[other]] = Verdict("copy", similarity)
    return _listed(vector_of, pairs) | {"neighbours": neighbours, "flaws": np.full(len(labels), "")}


def _listed(contents: np.ndarray, pairs: Pairs) -> files.Arrays:
    """Return the arrays of all pairs, the most certain first.

    Beside the given `pairs`, rows with the same number in `contents` are listed as exact copies.
    """
    listed = [Listed(pair, Verdict("exact", 1.0)) for pair in groups.links(contents).tolist()]
    listed += [Listed(pair, verdict) for pair, verdict in pairs.items()]
    listed.sort(key=lambda each: rank(each.verdict))
    rows = np.array([each.rows for each in listed], np.int64).reshape(-1, 2)
    return {
        "pairs": np.sort(rows),
        "kinds": np.array([each.verdict.kind for each in listed], "U7"),
        "similarity": np.array([each.verdict.similarity for each in listed], float),
    }


def _closest_unlisted(
    nearest: np.ndarray, shares: np.ndarray, rows: np.ndarray, listed: Pairs
) -> np.ndarray:
    """Return the closest pairs by features that are not `listed`, for the user to review.

    For each image, `nearest` has its neighbours, `shares` the first few's shares, and `rows` its
    first row. The result, like `listed`, has pairs of rows.
    """
    enough = 2 * (len(listed) + PAST)  # Each pair may come once from either side.
    closest = np.argsort(shares, axis=None, kind="stable")[:enough]
    images, ranks = np.unravel_index(closest, shares.shape)
    image_pairs = np.column_stack([images, nearest[images, ranks]])
    pairs = rows[np.sort(image_pairs)].tolist()
    distinct = dict.fromkeys((one, other) for one, other in pairs if one != other)
    unlisted = [pair for pair in distinct if pair not in listed]
    return np.array(unlisted[:PAST], np.int64).reshape(-1, 2)


def store(
    found: files.Arrays,
    data: Path,
    output: Path,
    started: float,
    rows: np.ndarray | slice = groups.ALL_ROWS,
) -> None:
    """Write what a search of `rows` found, with the groups that follow from it and from `data`."""
    together = groups.together(found, *groups.stated(data, rows))
    files.save(output, found | {"groups": together}, {"seconds": time.monotonic() - started})


def main(
    data: Path, features: Path, output: Path, machine: Machine, split: Path | None = None
) -> None:
    """Search prepared data, or features alone. With `split`, search only its training rows."""
    started = time.monotonic()
    rows = files.load(split, "train") if split else groups.ALL_ROWS
    vectors = files.load(features, "features")[rows]
    # `load_all` strips the prefix from the key. There are no images if the data is features alone.
    images = files.load_all(data, "images").get("")
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        if images is None:
            found = find_unseen(vectors, files.load(data, "labels")[rows], device)
        else:
            found = find(vectors, of_squares(images[rows]), device)
    store(found, data, output, started, rows)
