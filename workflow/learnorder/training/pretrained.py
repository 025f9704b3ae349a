"""Pretrained models of timm or transformers, by their name on Hugging Face or from a folder.

The libraries are imported where they are used: they are slow to import, and are optional.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from torch import nn

from learnorder.data.models import PINNED, PREPROCESSOR, check_place
from learnorder.errors import UserError

OFFLINE_ADVICE = (
    "If this machine has no network, run `hf download NAME --local-dir FOLDER` on one that has. "
    "Copy the folder here, and give its path in place of the name, as difficulty.model, under "
    "predictors.backbones, or as cscore.pretrained_model."
)
# A model may lack the weights whose names end so, since no feature depends on them.
ONLY_FOR_TRAINING = ("mask_token", "num_batches_tracked")


def _repository(model: str) -> str:
    """Return the model's repository on the hub. timm resolves a bare name, like `resnet50`."""
    if "/" in model:
        return model
    import timm

    config = timm.get_pretrained_cfg(model) if timm.is_model(model) else None
    if config and config.hf_hub_id:
        return config.hf_hub_id
    return model


def revision(model: str) -> str | None:
    """Return the commit that a model's name stands for here: the pinned one, or the cached one."""
    if Path(model).is_dir():
        return None
    from huggingface_hub import try_to_load_from_cache

    repository = _repository(model)
    if repository in PINNED:
        return PINNED[repository]
    cached = try_to_load_from_cache(repository, "config.json")
    if isinstance(cached, str):
        return Path(cached).parent.name  # The cache has a folder for each commit.
    return None


def config_file(model: str) -> Path:
    """Return the model's config.json, which is downloaded if need be."""
    if Path(model).is_dir():
        return Path(model, "config.json")
    from huggingface_hub import hf_hub_download

    repository = _repository(model)
    return Path(hf_hub_download(repository, "config.json", revision=PINNED.get(repository)))


def preprocessor_file(model: str) -> Path | None:
    """Return the file in which a model of transformers gives its normalisation, if it has one.

    If the hub cannot be reached and the cache does not know, the library's error is raised.
    """
    if Path(model).is_dir():
        path = Path(model, PREPROCESSOR)
        return path if path.is_file() else None
    if model in PINNED:  # Their normalisation is known.
        return None
    from huggingface_hub import _CACHED_NO_EXIST, errors, hf_hub_download, try_to_load_from_cache

    commit = revision(model)
    if try_to_load_from_cache(model, PREPROCESSOR, revision=commit) is _CACHED_NO_EXIST:
        return None  # The hub has said before that there is no such file.
    try:
        return Path(hf_hub_download(model, PREPROCESSOR, revision=commit))
    except errors.RemoteEntryNotFoundError:
        return None


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Turn any failure to load the model into a `UserError` that says what to do."""
    check_place(model)  # A mistyped path gets its own message.
    try:
        yield
    except Exception as error:  # The three libraries and their HTTP clients share no error class.
        first_line = str(error).strip().partition("\n")[0]
        message = f"The pretrained model '{model}' could not be loaded: {first_line}"
        if not Path(model).is_dir():
            message += f"\n{OFFLINE_ADVICE}"
        raise UserError(message) from None


def load_model(model: str, side: int | None = None) -> nn.Module:
    """Return the model in evaluation mode, without its classifier.

    A model of timm that takes only one size of image is adapted to `side` pixels.
    """
    with loading(model):
        config = json.loads(config_file(model).read_bytes())
        if "model_type" in config:  # Only the configurations of transformers have it.
            return _load_with_transformers(model).eval()
        has_fixed_size = config.get("pretrained_cfg", {}).get("fixed_input_size")
        return _load_with_timm(model, side if has_fixed_size else None).eval()


def _load_with_transformers(model: str) -> nn.Module:
    import transformers

    network, report = transformers.AutoModel.from_pretrained(
        model, revision=revision(model), output_loading_info=True
    )
    # transformers gives random values to any weights that the file lacks.
    missing = set(report["missing_keys"])
    of_pooler = {key for key in missing if key.startswith("pooler.")}
    if of_pooler:
        network.pooler = None
    needed = sorted(key for key in missing - of_pooler if not key.endswith(ONLY_FOR_TRAINING))
    if needed:
        raise ValueError(f"it lacks {len(needed)} of its weights, such as {needed[0]}.")
    return network


def _load_with_timm(model: str, side: int | None) -> nn.Module:
    """Load a model of timm. A `side` of None keeps the size that it was pretrained on."""
    import timm

    if Path(model).is_dir():
        name = f"local-dir:{model}"
    else:  # `config_file` has put the model in the cache, so its revision is known.
        name = f"hf-hub:{_repository(model)}@{revision(model)}"
    return timm.create_model(name, pretrained=True, num_classes=0, img_size=side)
