"""CIFAR-100 (Krizhevsky, Nair and Hinton, 2009), with its fine labels.

The planning looks up these names, which `__init__.py` explains.
"""

from learnorder.data.datasets._cifar import Cifar

TITLE = "CIFAR-100"
ROWS = 50_000
SHAPE = {"side": 32, "classes": 100}
# Each download's file name and MD5, and then the settings that hold their base URLs.
ARCHIVE = "cifar-100-python.tar.gz", "eb9058c3a382ffc7106e4002c42a8d85"
SCORES = "cifar100-cscores-orig-order.npz", "b1bfd251d4cd42a0a216d3be520af4cf"
MIRRORS = {"ARCHIVE": "cifar_url", "SCORES": "scores_url"}
READS_ONLY_SOURCES = True  # So the images are read again only if their files have changed.

_CIFAR = Cifar(
    classes=100,
    binary_folder="cifar-100-binary",
    pickle_folder="cifar-100-python",
    batches={"train": ["train"], "test": ["test"]},
    batch_rows={"train": 50_000, "test": 10_000},
)
locate = _CIFAR.locate
read = _CIFAR.read
