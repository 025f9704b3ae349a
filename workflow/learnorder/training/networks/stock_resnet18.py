"""torchvision's ResNet-18 with its strided stem at any size. So the stem can be pretrained too."""

from torch import nn

from learnorder.training.networks import resnet18

load_pretrained = resnet18.load_pretrained


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the body that `resnet18.py` has for photographs, whatever `side` is."""
    return resnet18.body(224, width)
