"""Fit a logistic regression to each variant's features, and predict the held-out rows.

A *variant* is one training set that `evaluate` compares: raw, curated, or a pruned or random share
of the curated one. A random share has several *draws*, and the others only draw 0. The file
`variants` has their rows, the curated labels, and as `judged` the held-out rows. The file `task`
has the raw labels.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.core import files
from learnorder.core.progress import Progress
from learnorder.settings.machine import Machine
from learnorder.training import hardware

C = 10  # The inverse strength of the penalty, as in scikit-learn, on vectors of length 1.
ITERATIONS = 200
CELLS = 2**24  # The most logits (rows × classes) that are computed at once.


def fit(vectors: Tensor, labels: Tensor, classes: int) -> nn.Linear:
    """Fit a multinomial logistic regression with an L2 penalty, by L-BFGS on all rows."""
    model = nn.Linear(vectors.shape[1], classes, device=vectors.device)
    for parameter in model.parameters():
        nn.init.zeros_(parameter)
    optimiser = torch.optim.LBFGS(
        model.parameters(),
        max_iter=ITERATIONS,
        tolerance_grad=1e-5,
        history_size=10,
        line_search_fn="strong_wolfe",
    )
    count = len(labels)
    block_size = CELLS // classes

    def loss() -> Tensor:
        """Return the whole loss. Its gradient is summed block by block, to bound the memory."""
        optimiser.zero_grad()
        penalty = model.weight.square().sum() / (2 * C * count)
        penalty.backward()
        total = penalty.detach()
        for block, targets in zip(vectors.split(block_size), labels.split(block_size), strict=True):
            block_loss = nn.functional.cross_entropy(model(block), targets, reduction="sum") / count
            block_loss.backward()
            total = total + block_loss.detach()
        return total

    optimiser.step(loss)
    return model.requires_grad_(False)


def main(task: Path, features: Path, variants: Path, output: Path, machine: Machine) -> None:
    """Store the predicted class of each held-out row, under the key `<variant>/<draw>`."""
    training_rows = files.load_all(variants, "train/")
    raw_labels = files.load(task, "targets")
    curated_labels = files.load(variants, "targets")
    classes = int(max(raw_labels.max(), curated_labels.max())) + 1
    progress = Progress("probes", len(training_rows), "probe")
    found = {}
    with hardware.claimed(machine) as device:
        vectors = torch.tensor(files.load(features, "features"), dtype=torch.float32, device=device)
        # All variants get the same centring, to which no held-out row contributes.
        vectors -= vectors[training_rows["raw/0"]].mean(0)
        nn.functional.normalize(vectors, out=vectors)
        judged_blocks = vectors[files.load(variants, "judged")].split(CELLS // classes)
        for name, rows in training_rows.items():
            labels = raw_labels if name == "raw/0" else curated_labels
            model = fit(vectors[rows], torch.tensor(labels[rows], device=device), classes)
            predicted = [model(block).argmax(1).cpu() for block in judged_blocks]
            found[name] = np.concatenate(predicted)
            progress.update(len(found))
    files.save(output, found)
