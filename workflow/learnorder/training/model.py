"""Build a shipped network: a body from `networks/`, average pooling, and a linear head.

A body is all the layers before the pooling. Each file of `networks/` makes one, with its function
`body(side, width)`. A user's own network is built by `networks/_own.py` instead.
"""

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.core import plugins
from learnorder.core.streams import stream
from learnorder.settings.spec import Network
from learnorder.training.feed import Feed

ADAPTING_PIXELS = 2**20  # The size of `adapt`'s sample: about a thousand 32 x 32 images.
# A multiply-add is 2 operations in the forward pass, and costs 4 more in the backward pass.
OPERATIONS_PER_PRODUCT = 6


class Model(nn.Module):
    """A body that gives `channels` feature maps, and a linear head on their means."""

    revision: str | None = None  # The commit of its pretrained weights.

    def __init__(self, body: nn.Module, channels: int, outputs: int) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Linear(channels, outputs)

    def forward(self, images: Tensor) -> Tensor:
        outputs, _ = self.with_head_inputs(images)
        return outputs

    def with_head_inputs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Return the outputs, and the features that the head made them from."""
        maps = self.body(images)
        # Unlike the adaptive pool, this one keeps its gradient channels-last.
        features = nn.functional.avg_pool2d(maps, maps.shape[-2:]).flatten(1).float()
        # The head stays in float32: 16-bit outputs would tie, and ties blur every ranking metric.
        with torch.autocast(images.device.type, enabled=False):
            return self.head(features), features.detach()


def build(network: Network, side: int, outputs: int, seed: int, pretrained: str | None) -> Model:
    """Build a network for images of `side` pixels, perhaps with a pretrained model's weights.

    It is initialised on the CPU, so that a seed gives the same weights on every device.
    """
    plugin = plugins.load("networks", network.name)
    torch_seed = int(stream(seed, "initialisation").integers(2**63))
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(torch_seed)
        body, channels = plugin.body(side, network.width)
        model = Model(body, channels, outputs)
    if pretrained:
        model.revision = plugin.load_pretrained(model.body, pretrained)
    return model


def adapt(model: nn.Module, feed: Feed, rows: np.ndarray) -> None:
    """Initialise the layers that depend on the data, such as whitening, from the training `rows`.

    Such a layer has a method `adapt(images)`. Every run on these rows gives it the same sample.
    """
    for layer in model.modules():
        adapt_layer = getattr(layer, "adapt", None)
        if not adapt_layer:
            continue
        shuffled = stream(0, "adapt").permutation(np.sort(rows))
        sample = shuffled[: ADAPTING_PIXELS // feed.side**2]
        images = next(feed.plain(sample, [slice(0, len(sample))]))
        adapt_layer(images.cpu())


@torch.no_grad()
def nudge(model: nn.Module, seed: int) -> None:
    """Move each weight to a neighbouring float: towards zero or away from it, at random.

    Runs that differ only by this measure the rounding noise. A weight of exactly 0 stays.
    """
    rng = stream(seed, "rounding")
    for values in model.parameters():
        zero_or_two = torch.from_numpy(2 * rng.integers(2, size=values.shape)).to(values.dtype)
        values.copy_(values.nextafter(values * zero_or_two))


def training_operations(model: nn.Module, side: int) -> int:
    """Count the floating-point operations of the convolutions, in training on one image.

    The loop decides by this whether a run is long enough to compile.
    """
    products: list[int] = []

    def count(layer: nn.Conv2d, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        filter_size = layer.weight[0].numel()
        products.append(output.numel() * filter_size)

    convolutions = [layer for layer in model.modules() if isinstance(layer, nn.Conv2d)]
    hooks = [layer.register_forward_hook(count) for layer in convolutions]
    model.eval()
    with torch.no_grad():
        model(torch.zeros(1, 3, side, side))
    for hook in hooks:
        hook.remove()
    return OPERATIONS_PER_PRODUCT * sum(products)
