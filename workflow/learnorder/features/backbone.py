"""Wrap a pretrained model, with the normalisation, pooling and input size that it expects."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from torch import Tensor, nn

from learnorder.core.progress import log
from learnorder.data.models import PINNED, UNUSED_POOLER
from learnorder.errors import UserError
from learnorder.training import pretrained
from learnorder.training.normalise import MEAN, STD

# The probe colours: black, red, green and blue. A normalisation is an affine map of RGB, so what it
# does to these four determines it.
PROBE_COLOURS = torch.cat([torch.zeros(1, 3), torch.eye(3)])
DEFAULT_SIDE = 224  # Assumed for a model whose configuration names no image size.


def _normalised(mean: Sequence[float], std: Sequence[float]) -> Tensor:
    """Return the probe colours after a normalisation with this mean and standard deviation."""
    return (PROBE_COLOURS - torch.tensor(mean)) / torch.tensor(std)


def _timm_config(network: Any) -> dict[str, Any] | None:
    """Return a timm model's configuration, even if transformers wraps it. None for other models."""
    holder = network if hasattr(network, "pretrained_cfg") else network.config
    return getattr(holder, "pretrained_cfg", None)


def _native_colours(model: str, network: Any) -> Tensor:
    """Return the probe colours as the model's preprocessing would normalise them."""
    timm_config = _timm_config(network)
    if timm_config:
        return _normalised(timm_config["mean"], timm_config["std"])
    file = pretrained.preprocessor_file(model)
    if not file:
        if model not in PINNED:
            log.warning("'%s' names no normalisation, so it gets ImageNet's.", model)
        return _normalised(MEAN, STD)
    from transformers import AutoImageProcessor

    images = [
        Image.new("RGB", (32, 32), tuple(rgb)) for rgb in (255 * PROBE_COLOURS).int().tolist()
    ]
    processor = AutoImageProcessor.from_pretrained(file.parent)
    pixels = processor(images, return_tensors="pt")["pixel_values"]
    # Each image has one colour. The median finds it even if the processor has padded the edges.
    return pixels.flatten(2).median(2).values


def _native_side(network: Any) -> int:
    """Return the side, in pixels, of the images that the model was pretrained on."""
    timm_config = _timm_config(network)
    if timm_config:
        return timm_config["input_size"][-1]
    config = getattr(network.config, "vision_config", network.config)
    return getattr(config, "image_size", DEFAULT_SIDE)


def _recolouring(wanted: Tensor) -> nn.Module:
    """Return a layer that converts inputs from ImageNet's normalisation to the model's.

    `wanted` holds the probe colours under the model's normalisation.
    """
    given = _normalised(MEAN, STD)
    if wanted.allclose(given, atol=1e-4):
        return nn.Identity()
    with_constant = torch.cat([given, torch.ones(4, 1)], 1)
    affine = torch.linalg.solve(with_constant, wanted)
    layer = nn.Conv2d(3, 3, 1)
    layer.load_state_dict({"weight": affine[:3].T[..., None, None], "bias": affine[3]})
    return layer


class Backbone(nn.Module):
    """Maps images of `side` pixels, with ImageNet's normalisation, to one vector each."""

    def __init__(self, model: str, side: int | None) -> None:
        """Load `model` for images of `side` pixels, or for its pretraining size if that is None."""
        super().__init__()
        self.network: Any = pretrained.load_model(model, side)
        with pretrained.loading(model):
            self.side = side or _native_side(self.network)
            wanted = _native_colours(model, self.network)
        self.recolour = _recolouring(wanted)

    def forward(self, images: Tensor) -> Tensor:
        images = self.recolour(images)
        if hasattr(self.network, "pretrained_cfg"):  # A timm model already returns pooled features.
            return self.network(images)
        return self._pooled(self._transformers_output(images))

    def _transformers_output(self, images: Tensor) -> Any:
        """Run a transformers model. Of an image-text model, run only the image encoder."""
        run = getattr(self.network, "get_image_features", self.network.forward)
        config = self.network.config
        options: dict[str, bool | Tensor] = {}
        if "interpolate_pos_encoding" in inspect.signature(run).parameters:
            options["interpolate_pos_encoding"] = self.side != _native_side(self.network)
        # By default, MAE masks most patches and shuffles the rest.
        if config.model_type == "vit_mae":
            config.mask_ratio = 0.0
            patches = (self.side // config.patch_size) ** 2
            options["noise"] = torch.arange(patches, device=images.device).expand(len(images), -1)
        return run(pixel_values=images, **options)

    def _pooled(self, output: Any) -> Tensor:
        """Return one vector an image: the pooler's output, else the class token, else the mean."""
        has_pooled = output.get("pooler_output") is not None
        if has_pooled and self.network.config.model_type not in UNUSED_POOLER:
            return output.pooler_output
        states = output.last_hidden_state
        embeddings = getattr(self.network, "embeddings", None)
        if hasattr(embeddings, "cls_token"):
            return states[:, 0]
        if states.ndim == 4:  # A convolutional network's feature maps.
            return states.mean((2, 3))
        return states.mean(1)


def _working_backbone(model: str, side: int | None) -> Backbone:
    """Load a model and try it on one image. Raises a UserError if that fails."""
    backbone = Backbone(model, side)
    try:
        with torch.no_grad():
            backbone.float()(torch.zeros(1, 3, backbone.side, backbone.side))
    except Exception as error:  # Each architecture fails in a way of its own.
        raise UserError(f"'{model}' cannot describe images: {error}") from None
    return backbone


def open_backbone(model: str, side: int) -> Backbone:
    """Load the model for `side` pixels or, if it fails at that size, for its pretraining size."""
    try:
        return _working_backbone(model, side)
    except UserError:
        backbone = _working_backbone(model, None)
    log.warning("'%s' does not take %d pixels, so it gets its own %d.", model, side, backbone.side)
    return backbone
