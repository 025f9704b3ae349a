"""CIFAR-100 (Krizhevsky, Nair and Hinton, 2009), with its fine labels."""

from learnorder.datasets._cifar import Cifar

TITLE = "CIFAR-100"

_CIFAR = Cifar(
    classes=100,
    folders=("cifar-100-binary", "cifar-100-python"),
    batches={"train": ["train"], "test": ["test"]},
    batch_rows={"train": 50_000, "test": 10_000},
)
locate, read = _CIFAR.locate, _CIFAR.read
