"""torchvision's DenseNet-121. On thumbnails it has a 3 x 3 stem and no max-pool."""

import torchvision
from torch import nn

from learnorder.training.networks._layers import THUMBNAIL


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the layers before the final pooling, and their channels. `width` is ignored."""
    features = torchvision.models.densenet121().features
    if side <= THUMBNAIL:
        features.conv0 = nn.Conv2d(3, 64, 3, padding=1, bias=False)
        features.pool0 = nn.Identity()
    return nn.Sequential(features, nn.ReLU()), 1024
