"""Pretrained models of timm or transformers, by their name on Hugging Face or from a folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from torch import nn

from learnorder.data.models import PINNED, PREPROCESSOR, check_place
from learnorder.errors import UserError


def _repository(model: str) -> str:
    """timm's own names, such as `resnet50`, stand for their place on the hub."""
    if "/" in model:
        return model
    import timm

    known = timm.get_pretrained_cfg(model) if timm.is_model(model) else None
    return (known and known.hf_hub_id) or model


def revision(model: str) -> str | None:
    """The commit that a model's name stands for on this machine. A folder has none."""
    if Path(model).is_dir():
        return None
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(name := _repository(model), "config.json")
    return PINNED.get(name) or (Path(cached).parent.name if isinstance(cached, str) else None)


def config_file(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model, "config.json")
    from huggingface_hub import hf_hub_download

    return Path(
        hf_hub_download(name := _repository(model), "config.json", revision=PINNED.get(name))
    )


def preprocessor_file(model: str) -> Path | None:
    """Where a model of transformers says how it wants its pixels. The pinned ones need none."""
    if Path(model).is_dir():
        return path if (path := Path(model, PREPROCESSOR)).is_file() else None
    if model in PINNED:
        return None
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(model, PREPROCESSOR, revision=revision(model)))
    except errors.EntryNotFoundError:
        return None


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Turn a failure into a message that says what to do."""
    check_place(model)
    try:
        yield
    except Exception as error:  # The three libraries and their HTTP clients share no error class.
        cause = str(error).strip().partition("\n")[0]
        advice = (
            "\nOn a machine with a network, run `hf download NAME --local-dir FOLDER`. Copy the "
            "folder here, and give its path in place of the name, as difficulty.model, under "
            "predictors.backbones, or as cscore.pretrained_model."
        ) * (not Path(model).is_dir())
        raise UserError(
            f"The pretrained model '{model}' could not be loaded: {cause}{advice}"
        ) from None


def load_model(model: str, side: int | None = None) -> nn.Module:
    """Return the model without its classifier, for images of `side` pixels."""
    with loading(model):
        config, commit = json.loads(config_file(model).read_bytes()), revision(model)
        if "model_type" in config:
            import transformers

            network, about = transformers.AutoModel.from_pretrained(
                model, revision=commit, output_loading_info=True
            )
            if any(key.startswith("pooler.") for key in about["missing_keys"]):
                network.pooler = None  # It would be random.
            return network.eval()
        import timm

        fixed = side and config.get("pretrained_cfg", {}).get("fixed_input_size")
        return timm.create_model(
            f"hf-hub:{_repository(model)}@{commit}" if commit else f"local-dir:{model}",
            pretrained=True,
            num_classes=0,
            img_size=side if fixed else None,
        ).eval()
