"""Store each image's exact nearest neighbours, by the cosine similarity of centred features.

The predictors of C-scores read them. A user's images get theirs from the search for copies.
"""

import time
from pathlib import Path
from typing import Any

import torch

from learnorder.core import files
from learnorder.features.search import search
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision
from learnorder.training import hardware

NEIGHBOURS = 200


def main(
    features: Path,
    output: Path,
    machine: Machine,
    split: Path | None = None,
    precision: Precision = "auto",
) -> None:
    """Store the neighbours. With `split`, search only its training rows, numbered from 0."""
    started = time.monotonic()
    vectors = files.load(features, "features")
    if split:
        vectors = vectors[files.load(split, "train")]
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        # For speed, a processor that has bfloat16 uses it for the matrix products.
        products: Any = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
        before = products.fp32_precision
        if precision != "float32" and hardware.has_native_bfloat16(torch.device("cpu")):
            products.fp32_precision = "bf16"  # The sums stay in float32.
        try:
            found, _ = search(vectors, NEIGHBOURS, device, exact=True)
        finally:
            products.fp32_precision = before  # A training run may follow in this process.
    files.save(output, {"neighbours": found}, {"seconds": time.monotonic() - started})
