"""torchvision's Inception (GoogLeNet), without dropout or auxiliary heads.

On thumbnails it has a 3 x 3 stem and skips the first two max-pools.
"""

from collections import OrderedDict

import torchvision
from torch import nn

from learnorder.training.networks._layers import THUMBNAIL, convolution


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the layers before the final pooling, and their channels. `width` is ignored."""
    whole = torchvision.models.GoogLeNet(aux_logits=False, init_weights=False)
    layers = OrderedDict(whole.named_children())
    del layers["avgpool"], layers["dropout"], layers["fc"]
    if side <= THUMBNAIL:
        layers["conv1"] = nn.Sequential(*convolution(3, 64))
        del layers["maxpool1"], layers["maxpool2"]
    return nn.Sequential(layers), 1024
