"""torchvision's ResNet-18 in the loop that a competent user would write, for a given time.

It is the baseline of `benchmark.accuracy`. It has a budget of seconds and not of epochs, so its
learning rate follows the share of that time which has passed.
"""

import time
from itertools import chain, repeat
from pathlib import Path

import torch
import torchvision
from torch.utils.data import DataLoader, StackDataset, Subset
from torchvision import transforms

from learnorder.benchmark.stock import Thumbnails
from learnorder.core import files
from learnorder.training.normalise import MEAN, STD
from learnorder.training.recorder import Recorder

BATCH = 128
RATE = 0.05
WARMUP = 0.1  # The share of its time over which the rate rises.


class StockResNet:
    """It trains in turns, and records its confidence in each training image."""

    def __init__(self, data: Path, split: Path) -> None:
        torch.manual_seed(0)
        finish = [transforms.ToTensor(), transforms.Normalize(MEAN, STD)]
        plain = Thumbnails(data, transforms.Compose(finish))
        parts = files.load_all(split)
        moves = [transforms.RandomCrop(plain.images.shape[1], 2), transforms.RandomHorizontalFlip()]
        moved = Thumbnails(data, transforms.Compose([*moves, *finish]))
        # Each example comes with its row number, which the recorder needs.
        train = Subset(StackDataset(range(len(moved)), moved), parts["train"].tolist())  # type: ignore[arg-type]
        self.loader = DataLoader(train, BATCH, shuffle=True, drop_last=True)
        self.batches = chain.from_iterable(repeat(self.loader))
        self.validation = DataLoader(Subset(plain, parts["test"].tolist()), BATCH)
        self.network = torchvision.models.resnet18(num_classes=files.load_record(data)["classes"])
        self.optimiser = torch.optim.SGD(self.network.parameters(), RATE, 0.9, weight_decay=5e-4)
        self.recorder = Recorder(len(moved))
        self.epochs = 0.0
        self.seconds = 0.0

    def train(self, share: float, seconds: float) -> None:
        """Train until it has had `seconds` in all. Its rate follows the `share` of its time."""
        rising = share / WARMUP
        falling = (1 - share) / (1 - WARMUP)
        self.optimiser.param_groups[0]["lr"] = RATE * min(rising, falling)
        self.network.train()
        while self.seconds < seconds:
            started = time.perf_counter()
            rows, (images, labels) = next(self.batches)
            logits = self.network(images)
            self.optimiser.zero_grad()
            torch.nn.functional.cross_entropy(logits, labels).backward()
            self.optimiser.step()
            self.recorder.update(rows, logits, labels)
            self.epochs += 1 / len(self.loader)
            self.seconds += time.perf_counter() - started

    @torch.no_grad()
    def accuracy(self) -> float:
        self.network.eval()
        right = [self.network(images).argmax(1) == labels for images, labels in self.validation]
        return torch.cat(right).float().mean().item()
