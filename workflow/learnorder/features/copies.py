"""Near copies: images that lie far closer to each other than to their other neighbours.

The file has `pairs` of rows, most similar first, their `similarity`, and each row's number in
`groups`. It also keeps the `neighbours` of each distinct vector, which the scores use.
"""

import time
from pathlib import Path

import numpy as np
import torch

from learnorder.core import files
from learnorder.features import groups
from learnorder.features.neighbours import nearest
from learnorder.settings.machine import Machine
from learnorder.training import hardware

NEIGHBOURS = 64
LEAST_SIMILARITY = 0.75


def find(features: np.ndarray, device: torch.device) -> files.Arrays:
    firsts, image_of = groups.distinct(features)
    vectors = features[firsts].astype(np.float32)
    neighbours = nearest(vectors, NEIGHBOURS, device)
    vectors -= vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    distances = np.column_stack([1 - (vectors * vectors[n]).sum(1) for n in neighbours.T])
    usual = distances[:, min(10, len(firsts) // 8)].clip(1e-6)
    similarity = 1 - 2 * distances / (usual[:, None] + usual[neighbours])
    rows, ranks = np.nonzero(similarity >= LEAST_SIMILARITY)
    near = np.sort(firsts[np.column_stack([rows, neighbours[rows, ranks]])])
    near, once = np.unique(near, axis=0, return_index=True)
    exact = groups.links(image_of)
    values = np.r_[np.ones(len(exact)), similarity[rows, ranks][once].clip(max=1)]
    order = np.argsort(-values, kind="stable")
    pairs = np.concatenate([exact, near])[order]
    return {"pairs": pairs, "similarity": values[order], "neighbours": neighbours}


def main(
    data: Path, features: Path, output: Path, machine: Machine, split: Path | None = None
) -> None:
    """With `split`, only its training rows exist."""
    started, vectors = time.monotonic(), files.load(features, "features")
    if split:
        vectors = vectors[files.load(split, "train")]
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        found = find(vectors, device)
    found["groups"] = groups.join(len(vectors), found["pairs"], *groups.stated(data))
    files.save(output, found, {"seconds": time.monotonic() - started})
