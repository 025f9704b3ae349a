"""What the recorder costs beside a ResNet-18 step, and how well it finds wrong labels."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import nn

from learnorder.core.calls import reported
from learnorder.core.streams import stream
from learnorder.data.datasets import cifar10
from learnorder.dynamics import Recorder
from learnorder.scoring import difficulty
from learnorder.training.networks import resnet18, small

BATCH = 128
SIDE = 32


def classifier(body: tuple[nn.Module, int], classes: int) -> nn.Module:
    """Put a linear head on a network's body, which is its layers and their number of channels."""
    layers, width = body
    return nn.Sequential(layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, classes))


def step(
    model: nn.Module, optimiser: torch.optim.Optimizer, images: torch.Tensor, labels: torch.Tensor
) -> torch.Tensor:
    optimiser.zero_grad()
    logits = model(images)
    nn.functional.cross_entropy(logits, labels).backward()
    optimiser.step()
    return logits


def seconds(work: Callable[[], object], repeats: int, device: torch.device) -> float:
    """The time of one call, after one to warm up: CPU time or, on a GPU, the wall clock's."""

    def clock() -> float:
        if device.type == "cpu":
            return time.process_time()
        torch.cuda.synchronize()
        return time.perf_counter()

    work()
    start = clock()
    for _ in range(repeats):
        work()
    return (clock() - start) / repeats


def cost(device: torch.device, count: int = 50_000, classes: int = 100) -> dict[str, float]:
    """The time of a training step and of an update, which includes its share of an epoch's end."""
    model = classifier(resnet18.body(SIDE, None), classes).to(device)
    optimiser = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
    images = torch.randn(BATCH, 3, SIDE, SIDE, device=device)
    labels = torch.randint(classes, (BATCH,), device=device)
    logits = torch.randn(BATCH, classes, device=device)
    recorder = Recorder(count)
    batches = torch.randperm(count).split(BATCH)[:-1]

    def epoch() -> None:
        for index in batches:
            recorder.update(index, logits, labels)
        recorder.end_epoch()

    steps = 3 if device.type == "cpu" else 200
    stepping = seconds(lambda: step(model, optimiser, images, labels), steps, device)
    updating = seconds(epoch, 5, device) / len(batches)
    return {
        "step_ms": 1000 * stepping,
        "update_ms": 1000 * updating,
        "percent": 100 * updating / stepping,
    }


def wrong_labels(
    pixels: np.ndarray, truth: np.ndarray, count: int = 3000, epochs: int = 20
) -> dict[str, float]:
    """Move a tenth of the labels to other classes, and train the small network on them.

    Two scores then look for the moved labels: the recorder's area under the margin (AUM), and
    `difficulty` with the final logits as features.
    """
    rng = stream(0, "recorder")
    rows = rng.permutation(len(truth))[:count]
    moved = rng.permutation(count) < count / 10
    other_classes = (truth[rows] + rng.integers(1, 10, count)) % 10
    labels = torch.from_numpy(np.where(moved, other_classes, truth[rows]))
    images = torch.from_numpy(pixels[rows]).permute(0, 3, 1, 2) / 64 - 2  # From -2 to 2.
    model = classifier(small.body(SIDE, None), 10)
    recorder = Recorder(count)
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    for _ in range(epochs):
        for index in torch.randperm(count).split(BATCH // 2):
            logits = step(model, optimiser, images[index], labels[index])
            recorder.update(index, logits, labels[index])
        schedule.step()
    with torch.no_grad():
        final = torch.cat([model.eval()(batch) for batch in images.split(BATCH)])
    return {
        "training_accuracy": (final.argmax(1) == labels).float().mean().item(),
        "auroc_of_aum": roc_auc_score(moved, -recorder.arrays()["aum"]),
        "auroc_of_logits": roc_auc_score(moved, -difficulty(features=final, labels=labels).score),
    }


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("cost").add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    commands.add_parser("wrong-labels").add_argument("cifar10", type=Path, help="as `data_dir`")
    args = parser.parse_args()
    torch.manual_seed(0)
    with reported():
        if args.command == "cost":
            figures = cost(torch.device(args.device))
        else:
            found = cifar10.read("train", cifar10.locate(args.cifar10, "train"))
            figures = wrong_labels(found.pixels, found.labels)
    for name, value in figures.items():
        print(f"{name}: {value:.4g}")


if __name__ == "__main__":
    main()
