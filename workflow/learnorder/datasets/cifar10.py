"""CIFAR-10 (Krizhevsky, Nair and Hinton, 2009)."""

from learnorder.datasets._cifar import Cifar

TITLE = "CIFAR-10"

_CIFAR = Cifar(
    classes=10,
    folders=("cifar-10-batches-bin", "cifar-10-batches-py"),
    batches={"train": [f"data_batch_{number}" for number in range(1, 6)], "test": ["test_batch"]},
    batch_rows={"train": 10_000, "test": 10_000},
)
locate, read = _CIFAR.locate, _CIFAR.read
