"""Make labels from the images alone, by spectral clustering of their nearest neighbours.

The method is Ng, Jordan and Weiss's (NIPS 2001). There are as many clusters as the data set has
classes, and that number is all that is read of its labels. A predictor with the setting `clusters`
gets them in place of the labels, and so can score images that have none.
"""

import time
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans

from learnorder.core import files
from learnorder.core.streams import stream

LINKS = 20  # Each image is linked to this many of its nearest neighbours.
TOLERANCE = 1e-3  # The relative accuracy of the eigenvalues.


def embedding(neighbours: np.ndarray, dimensions: int) -> np.ndarray:
    """Return a unit vector for each image. Closely linked images get similar vectors.

    `neighbours` has a row for each image, with the numbers of the images that it is linked to.
    """
    count, links = neighbours.shape
    starts = np.repeat(np.arange(count), links)
    graph = sparse.csr_array((np.ones(count * links), (starts, neighbours.ravel())), (count, count))
    graph = graph + graph.T
    scaling = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    first_guess = stream(0, "clusters").random(count)
    _, vectors = eigsh(
        scaling @ graph @ scaling, dimensions, which="LA", tol=TOLERANCE, v0=first_guess
    )
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)


def cluster(neighbours: np.ndarray, clusters: int) -> np.ndarray:
    """Return each image's cluster. They are numbered in the order of their first images."""
    clusters = min(clusters, len(neighbours) - 1)
    vectors = embedding(neighbours[:, :LINKS], clusters)
    found = KMeans(clusters, n_init=3, random_state=0).fit_predict(vectors)
    _, first_images, codes = np.unique(found, return_index=True, return_inverse=True)
    new_numbers = first_images.argsort().argsort()  # Two argsorts give each first image's rank.
    return new_numbers[codes]


def main(data: Path, neighbours: Path, output: Path, split: Path | None = None) -> None:
    """Store the clusters as `targets`: the array that a run can train on instead of the labels.

    With `split`, only its training rows get one, and the others 0. The file `neighbours` is then
    from a search of those rows alone.
    """
    started = time.monotonic()
    targets = np.zeros(len(files.load(data, "labels")), np.int64)
    rows = files.load(split, "train") if split else np.arange(len(targets))
    classes = files.load_record(data)["classes"]
    targets[rows] = cluster(files.load(neighbours, "neighbours"), classes)
    files.save(output, {"targets": targets}, {"seconds": time.monotonic() - started})
