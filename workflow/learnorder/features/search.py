"""Find nearest neighbours: exactly for small sets and on macOS, and otherwise with faiss."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from learnorder.core.progress import Progress

NEIGHBOURS = 64  # How many the callers ask for, when they look for copies.
EXACT_UP_TO = 16_384  # More rows are searched approximately, in faiss's inverted lists.
CANDIDATES = 8_192  # Each row is then compared with about this many, in the nearest lists.
VISITED = 16  # The number of lists that are searched for each row (faiss's nprobe).
REFINED = 192  # About this many of the best candidates are ranked again by their whole vectors.
TRAINED_ON = 64  # The index is trained on about this many vectors for each list.
BLOCK = 512  # The rows that the exact search takes at once. faiss takes eight times as many.


class Block(NamedTuple):
    """The nearest rows to each of some rows, nearest first, and their cosine similarities."""

    rows: np.ndarray
    similarities: np.ndarray


def _exact(vectors: torch.Tensor, count: int) -> Iterator[Block]:
    for part in vectors.split(BLOCK):
        similarities, rows = (part @ vectors.T).topk(count)
        yield Block(rows.cpu().numpy(), similarities.cpu().numpy())


def _approximate(vectors: np.ndarray, count: int) -> Iterator[Block]:
    """Choose candidates by four-bit product quantisation, and rank the best by whole vectors."""
    import faiss

    size, width = vectors.shape
    # A list is a k-means cluster of the vectors. With this many, VISITED lists hold CANDIDATES.
    lists = size * VISITED // CANDIDATES
    padded = width + width % 2  # Each code stands for two dimensions.
    # Pad with zeros, sort into lists, scan four-bit codes, and rank again in float16.
    design = f"Pad{padded},IVF{lists},PQ{padded // 2}x4fsr,Refine(SQfp16)"
    index = faiss.index_factory(width, design)
    # faiss ranks `k_factor_rf` times `count` candidates again.
    options = f"k_factor_rf={REFINED // count + 1},nprobe={VISITED}"
    faiss.ParameterSpace().set_index_parameters(index, options)  # type: ignore[arg-type]
    stride = max(size // (TRAINED_ON * lists), 1)
    index.train(vectors[::stride])
    for part in np.array_split(vectors, size // 2**16 + 1):  # In parts, to bound the memory.
        index.add(part)
    for start in range(0, size, 8 * BLOCK):
        squares, rows = index.search(vectors[start : start + 8 * BLOCK], count)
        yield Block(rows, 1 - squares / 2)  # The cosine, from unit vectors' squared distance.


def _can_load_faiss() -> bool:
    """On macOS, faiss and torch each bring an OpenMP library, and the two crash together."""
    return sys.platform != "darwin"


def search(
    features: np.ndarray, count: int, device: torch.device, exact: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's `count` nearest other rows, nearest first, and their cosine distances.

    The features are centred first.
    """
    vectors = torch.tensor(features, dtype=torch.float32)
    vectors -= vectors.mean(0)
    torch.nn.functional.normalize(vectors, out=vectors)
    size = len(vectors)
    count = min(count, size - 1)
    if exact or size <= EXACT_UP_TO or not _can_load_faiss():
        blocks = _exact(vectors.to(device), count + 1)
    else:
        blocks = _approximate(vectors.numpy(), count + 1)

    neighbours = np.empty((size, count), np.int32)
    distances = np.empty((size, count), np.float32)
    progress = Progress("neighbours", size, "image")
    done = 0
    for block in blocks:
        query_rows = done + np.arange(len(block.rows))
        # A stable sort moves the row itself to the end, which is cut off. If the row was not
        # found, the furthest neighbour goes.
        is_itself = block.rows == query_rows[:, None]
        others = np.argsort(is_itself, axis=1, kind="stable")[:, :-1]
        neighbours[query_rows] = np.take_along_axis(block.rows, others, 1)
        distances[query_rows] = (1 - np.take_along_axis(block.similarities, others, 1)).clip(0, 2)
        done += len(query_rows)
        progress.update(done)
    return neighbours, distances
