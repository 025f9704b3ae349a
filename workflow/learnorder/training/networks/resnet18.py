"""torchvision's ResNet-18. On thumbnails it takes the CIFAR form: a 3 x 3 stem, no max-pool."""

from collections import OrderedDict

import torchvision
from torch import nn

from learnorder.errors import UserError
from learnorder.training.networks._layers import THUMBNAIL
from learnorder.training.pretrained import load_model, revision


def body(side: int, width: int | None) -> tuple[nn.Module, int]:
    """Return the layers before the final pooling, and their channels. `width` is ignored."""
    layers = OrderedDict(torchvision.models.resnet18().named_children())
    del layers["avgpool"], layers["fc"]
    if side <= THUMBNAIL:
        layers["conv1"] = nn.Conv2d(3, 64, 3, padding=1, bias=False)
        del layers["maxpool"]
    return nn.Sequential(layers), 512


def load_pretrained(network: nn.Module, model: str) -> str | None:
    """Copy a timm ResNet-18's weights, and return their revision. The CIFAR stem stays random."""
    weights = load_model(model).state_dict()
    current = network.state_dict()
    has_cifar_stem = current["conv1.weight"].shape[-1] == 3
    if has_cifar_stem:
        weights |= {key: current[key] for key in current if key.startswith(("conv1.", "bn1."))}
    expected_shapes = {key: tensor.shape for key, tensor in current.items()}
    given_shapes = {key: tensor.shape for key, tensor in weights.items()}
    if expected_shapes != given_shapes:
        raise UserError(f"The pretrained model '{model}' is not a timm ResNet-18.")
    network.load_state_dict(weights)
    return revision(model)
