"""The pretrained model behind frozen features, as part of their identity.

Format 1 gave every model ImageNet's normalisation and took its `pooler_output`. Features keep their
names where that is the model's own way, and get new ones elsewhere. A hub model's name must not
change with its download, so only a download of that format can show that its way is the same.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnorder.core import files
from learnorder.data.models import PINNED, PREPROCESSOR, UNUSED_POOLER
from learnorder.planning.catalogue import DOWNLOADS, Catalogue
from learnorder.planning.steps import Source

IMAGENET = [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]
# Those downloads lack the preprocessor's file. These kinds are published with ImageNet's values.
IMAGENET_KINDS = ("convnext", "dinov2", "dinov3", "regnet", "resnet", "swin")


def _config(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}  # Loading the model reports it.


def _same_way(folder: Path, is_whole: bool) -> bool:
    config, given = _config(folder / "config.json"), _config(folder / PREPROCESSOR)
    if timm := config.get("pretrained_cfg"):
        return [timm.get("mean"), timm.get("std")] == IMAGENET
    if (kind := config.get("model_type", "")) in UNUSED_POOLER:
        return False
    if not given:
        return is_whole or kind.startswith(IMAGENET_KINDS)
    plain = given.get("do_normalize", True) and not given.get("include_top")
    return plain and [given.get("image_mean"), given.get("image_std")] == IMAGENET


def is_as_in_format_1(model: str) -> bool:
    """Whether a hub model's features, and its download, of that format go on serving."""
    record = _config(DOWNLOADS / "models" / f"{model}.json")
    older = "cached" in record and "preprocessor" not in record
    return model in PINNED or (older and _same_way(Path(record["cached"]).parent, False))


def is_dinov2(model: str) -> bool:
    kind = _config(Path(model).expanduser() / "config.json").get("model_type")
    return model == "facebook/dinov2-small" or kind == "dinov2"


def feature_model(data: Catalogue, model: str) -> Source:
    source, folder = data.pretrained(model), Path(model).expanduser()
    if _same_way(folder, True) if folder.is_dir() else is_as_in_format_1(model):
        return source
    return replace(source, content=files.digest([source.content, "in its own way"]))
