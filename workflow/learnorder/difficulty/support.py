"""How strongly the other images support each label, by their features alone.

This is the score of `difficulty` at effort `quick`, and the source of its suggested labels.

Rows with equal features count as one *image*. An image *votes* by being a labelled example for the
two classifiers of `Voters`, which judge each image without its own group. The support is the lead
of the label's probability over the best other class's, rescaled so that 0.5 is a tie.

The images vote twice, the second time without the labels that the first vote doubted.
"""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from learnorder.core import files
from learnorder.difficulty.lead import DOUBTED
from learnorder.difficulty.parts import renumbered
from learnorder.difficulty.voters import Voters
from learnorder.features import search
from learnorder.features.groups import ALL_ROWS, distinct, join, links, stated
from learnorder.settings.machine import Machine
from learnorder.training import hardware

NEIGHBOURS = 50
NEAREST = 5  # So many neighbours are stored, for the review page.


class Claims(NamedTuple):
    """A claim is a distinct image with a label. Rows that repeat both make one claim.

    So three equal files labelled cat, cat and dog are one image, with two claims.
    """

    images: np.ndarray  # Each claim's image.
    classes: np.ndarray  # Each claim's class, renumbered by first appearance.
    label_of_class: np.ndarray
    claim_of_row: np.ndarray


def _claims(image_of_row: np.ndarray, labels: np.ndarray) -> Claims:
    rows = np.column_stack([image_of_row, labels])
    pairs, claim_of_row = np.unique(rows, axis=0, return_inverse=True)
    images, claimed = pairs.T
    label_of_class = np.array(list(dict.fromkeys(claimed)))
    # Look up each claimed label's position in `label_of_class`, by way of its sorted order.
    places = np.searchsorted(np.sort(label_of_class), claimed)
    return Claims(images, label_of_class.argsort()[places], label_of_class, claim_of_row)


def _in_other_groups(neighbours: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each image's nearest neighbours in other groups. Where they run out, -1 follows."""
    inside = groups[neighbours] == groups[:, None]
    order = np.argsort(inside, axis=1, kind="stable")[:, :NEIGHBOURS]
    return np.take_along_axis(np.where(inside, -1, neighbours), order, axis=1)


def _normalise(vectors: np.ndarray, claims: Claims) -> None:
    """Centre the vectors and give them length 1, in place."""
    # Classes weigh equally in the mean. Otherwise the largest would be centred near zero, and the
    # directions of its vectors would be noise.
    sizes = np.bincount(claims.classes)
    weights = np.bincount(claims.images, 1 / sizes[claims.classes]) / len(sizes)
    vectors -= weights.astype(np.float32) @ vectors
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-12


def _undisputed(claims: Claims, may_vote: np.ndarray | None) -> np.ndarray:
    """The claims that take part in the first vote. `may_vote` says which rows may."""
    allowed = np.ones(len(claims.images), bool)
    if may_vote is not None:
        allowed = np.bincount(claims.claim_of_row, may_vote) > 0
    has_one_label = np.bincount(claims.images, allowed)[claims.images] == 1
    # A class's only image may be a typing error, and would draw other images to it.
    has_company = np.bincount(claims.classes, allowed)[claims.classes] > 1
    return allowed & has_one_label & has_company


def groups_per_class(labels: np.ndarray, groups: np.ndarray, classes: int) -> np.ndarray:
    """In how many groups each class has an image."""
    pairs = np.unique(np.column_stack([labels, groups]), axis=0)
    return np.bincount(pairs[:, 0], minlength=classes)


def label_support(
    features: np.ndarray,
    labels: np.ndarray,
    device: torch.device,
    groups: np.ndarray | None = None,
    neighbours: np.ndarray | None = None,
    may_vote: np.ndarray | None = None,
) -> files.Arrays:
    """Each row's `support`, its best other class (`rival`), `suggested` class and `nearest` rows.

    No result depends on the order of the rows, or on how the classes are numbered.
    `suggested` is the rival where the label is doubted, and otherwise -1.

    Args:
        groups: A number for each row. Rows with the same number do not judge each other.
        neighbours: Saves the search. It has a row for each image, numbered as `distinct` does.
        may_vote: A mask of rows. The others are judged, but have no vote.
    """
    firsts, image_of_row = distinct(features)  # `firsts` has each image's first row.
    vectors = features[firsts].astype(np.float32, copy=False)
    # Pairs of images that share a group. An image with rows in two groups merges them.
    ties = [] if groups is None else [image_of_row[links(groups)]]
    group_of_image = join(len(firsts), *ties)
    if neighbours is None:
        neighbours = search.search(vectors, NEIGHBOURS, device, exact=True)[0]
    neighbours = _in_other_groups(neighbours, group_of_image)

    claims = _claims(image_of_row, labels)
    class_count = len(claims.label_of_class)
    undisputed = _undisputed(claims, may_vote)
    _normalise(vectors, claims)

    def voting_labels(allowed: np.ndarray) -> np.ndarray:
        found = np.full(len(vectors), -1)
        found[claims.images[allowed]] = claims.classes[allowed]
        return found

    def vote(allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        voters = Voters(vectors, neighbours, group_of_image, voting_labels(allowed), class_count)
        factor = voters.calibrate(voting_labels(undisputed))
        return voters.leads(claims.images, claims.classes, factor)

    first_support, _ = vote(undisputed)
    trusted = undisputed & (first_support >= DOUBTED)
    # A class that would lose most of its examples is rare or diffuse, and keeps them all.
    is_diffuse = 2 * np.bincount(claims.classes, trusted) <= np.bincount(claims.classes, undisputed)
    support, rival = vote(trusted | (undisputed & is_diffuse[claims.classes]))
    rival = claims.label_of_class[rival]

    # Nothing can support a class that lies within one group.
    group_counts = groups_per_class(claims.classes, group_of_image[claims.images], class_count)
    is_alone = group_counts[claims.classes] == 1
    support[is_alone] = 0
    suggested = np.where((support < DOUBTED) & ~is_alone, rival, -1)
    nearest = neighbours[:, :NEAREST]
    return {
        "support": support[claims.claim_of_row],
        "suggested": suggested[claims.claim_of_row],
        "rival": rival[claims.claim_of_row],
        "nearest": np.where(nearest < 0, -1, firsts[nearest])[image_of_row],
    }


def among(
    rows: np.ndarray,
    features: np.ndarray,
    labels: np.ndarray,
    device: torch.device,
    groups: np.ndarray,
) -> files.Arrays:
    """Return what `label_support` gives for `rows`, as if no other row existed."""
    labels, classes = renumbered(labels, rows)
    vectors = features[rows]
    firsts, _ = distinct(vectors)
    neighbours = search.search(vectors[firsts], search.NEIGHBOURS, device)[0]
    found = label_support(vectors, labels[rows], device, groups[rows], neighbours)

    # Give `nearest` as many columns as it has for all rows, so that the two can be merged.
    all_firsts, _ = distinct(features)
    lacking = min(len(all_firsts) - 1, NEAREST) - found["nearest"].shape[1]
    found["nearest"] = np.pad(found["nearest"], [(0, 0), (0, lacking)], constant_values=-1)
    # Back to the numbers of all rows and classes. The -1 that stands for none stays.
    for key, numbers in {"suggested": classes, "rival": classes, "nearest": rows}.items():
        found[key] = np.append(numbers, -1)[found[key]]
    return found


def groups_and_neighbours(
    data: Path, copies: Path | None, count: int, rows: np.ndarray | slice = ALL_ROWS
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the groups and neighbours in `copies`, or else the data's stated groups and None.

    They are for the `count` rows that `rows` selects. `copies` is from a search of just those.
    """
    if copies:
        return files.load(copies, "groups"), files.load(copies, "neighbours")
    return join(count, *stated(data, rows)), None


def main(
    data: Path,
    features: Path,
    output: Path,
    machine: Machine,
    split: Path | None = None,
    targets: Path | None = None,
    copies: Path | None = None,
) -> None:
    """Store the support for each label.

    With `split`, only its training rows are judged, and only they vote. `targets` replaces the
    data set's labels.
    """
    started = time.monotonic()
    rows = files.load(split, "train") if split else ALL_ROWS
    labels = files.load(targets, "targets") if targets else files.load(data, "labels")
    labels = labels[rows]
    vectors = files.load(features, "features")[rows]
    groups, neighbours = groups_and_neighbours(data, copies, len(labels), rows)
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        found = label_support(vectors, labels, device, groups, neighbours)
    files.save(output, found, {"seconds": time.monotonic() - started})
