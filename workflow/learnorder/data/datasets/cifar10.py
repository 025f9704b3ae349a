"""CIFAR-10 (Krizhevsky, Nair and Hinton, 2009).

The planning looks up these names, which `__init__.py` explains.
"""

from learnorder.data.datasets._cifar import Cifar

TITLE = "CIFAR-10"
ROWS = 50_000
SHAPE = {"side": 32, "classes": 10}
# Each download's file name and MD5, and then the settings that hold their base URLs.
ARCHIVE = "cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a"
SCORES = "cifar10-cscores-orig-order.npz", "fb902aa1f18832b245ce899c1808d1ca"
MIRRORS = {"ARCHIVE": "cifar_url", "SCORES": "scores_url"}
READS_ONLY_SOURCES = True  # So the images are read again only if their files have changed.

_CIFAR = Cifar(
    classes=10,
    binary_folder="cifar-10-batches-bin",
    pickle_folder="cifar-10-batches-py",
    batches={"train": [f"data_batch_{number}" for number in range(1, 6)], "test": ["test_batch"]},
    batch_rows={"train": 10_000, "test": 10_000},
)
locate = _CIFAR.locate
read = _CIFAR.read
