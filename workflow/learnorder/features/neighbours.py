"""Exact nearest neighbours by cosine similarity, after centring."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from learnorder.core import files
from learnorder.core.progress import Progress
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision
from learnorder.training import hardware

NEIGHBOURS = 200
BLOCK = 2**25  # Similarities held at once.


def nearest(features: np.ndarray, count: int, device: torch.device) -> np.ndarray:
    """The positions of each row's `count` nearest other rows, nearest first."""
    vectors = torch.tensor(features, dtype=torch.float32, device=device)
    vectors = torch.nn.functional.normalize(vectors.sub_(vectors.mean(0)))
    found = np.empty((len(vectors), min(count, len(vectors) - 1)), dtype=np.int32)
    progress, size = Progress("neighbours", len(vectors), "image"), max(BLOCK // len(vectors), 64)
    for start in range(0, len(vectors), size):
        similarity = vectors[start : start + size] @ vectors.T
        similarity.diagonal(start).fill_(-torch.inf)
        found[start : start + size] = similarity.topk(found.shape[1]).indices.cpu().numpy()
        progress.update(start + len(similarity))
    return found


def main(
    features: Path,
    output: Path,
    machine: Machine,
    split: Path | None = None,
    precision: Precision = "auto",
) -> None:
    """With `split`, only its training rows exist."""
    started, vectors = time.monotonic(), files.load(features, "features")
    if split:
        vectors = vectors[files.load(split, "train")]
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        products: Any = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
        before = products.fp32_precision
        if precision != "float32" and hardware.has_native_bfloat16(torch.device("cpu")):
            products.fp32_precision = "bf16"  # The sums stay in float32.
        try:
            found = nearest(vectors, NEIGHBOURS, device)
        finally:
            products.fp32_precision = before  # A run may follow in this process.
    files.save(output, {"neighbours": found}, {"seconds": time.monotonic() - started})
