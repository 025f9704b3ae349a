"""The pretrained model behind frozen features, as part of their identity.

A step's *identity* is the digest in its stored file's name. A model enters it as the `content` of a
`Source`: its name on Hugging Face, or a digest of its folder. To change that content is thus to
have the features computed again. Only a model's JSON files are read here, never its weights.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnorder.core import files
from learnorder.data.models import PINNED, PREPROCESSOR, UNUSED_POOLER
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import Source

IMAGENET = [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]  # Channel means, and deviations.


def _config(folder: str, name: str = "config.json") -> dict[str, Any]:
    """Return one of the JSON files in a model's folder, or {} if it cannot be read."""
    try:
        return json.loads(Path(folder, name).expanduser().read_bytes())
    except (OSError, ValueError):
        return {}  # Either `folder` is a name on the hub, or loading will report the fault.


def is_dinov2(model: str) -> bool:
    """Whether a model is the default one, or a folder with a DINOv2 model."""
    return model == "facebook/dinov2-small" or _config(model).get("model_type") == "dinov2"


def feature_model(catalogue: Catalogue, model: str) -> Source:
    """Return a pretrained model as the input of a step that extracts features.

    The first release gave every model ImageNet's normalisation, and took its pooled output. Where
    that is right, its stored features are still used. Any other model gets a new identity.
    """
    source = catalogue.pretrained(model)
    if model in PINNED or _is_used_the_usual_way(model):  # `PINNED` lists the default models.
        return source
    # The words are arbitrary, but changing them would rename the stored features.
    return replace(source, content=files.digest([source.content, "in its own way"]))


def _is_used_the_usual_way(folder: str) -> bool:
    """Whether a model is known to take ImageNet's normalisation, and to use its pooled output."""
    config = _config(folder)  # Empty for a name on the hub, of which nothing is known yet.
    if not config or config.get("model_type") in UNUSED_POOLER:
        return False
    timm_config = config.get("pretrained_cfg", {})
    preprocessor = _config(folder, PREPROCESSOR)
    if not timm_config and not preprocessor:
        return True  # It names no normalisation, and so gets ImageNet's.
    mean = timm_config.get("mean") or preprocessor.get("image_mean")
    deviation = timm_config.get("std") or preprocessor.get("image_std")
    # With `include_top`, as EfficientNet has, the preprocessor divides by the deviation again.
    normalises_once = preprocessor.get("do_normalize", True) and not preprocessor.get("include_top")
    return normalises_once and [mean, deviation] == IMAGENET
