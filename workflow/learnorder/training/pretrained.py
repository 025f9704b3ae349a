"""Pretrained models of timm or transformers, by their name on Hugging Face or from a folder."""

import json
from pathlib import Path

from torch import nn

from learnorder.errors import UserError

# The default models' commits on the hub. Each name stands for that commit, whatever comes later.
PINNED = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
}


def revision(model: str) -> str | None:
    """The commit that a model's name stands for on this machine. A folder has none."""
    if Path(model).is_dir():
        return None
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(model, "config.json")
    return PINNED.get(model) or (Path(cached).parent.name if isinstance(cached, str) else None)


def config_file(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model, "config.json")
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, "config.json", revision=PINNED.get(model)))


def load_model(model: str, side: int | None = None) -> nn.Module:
    """Return the model without its classifier, for images of `side` pixels."""
    try:
        config, commit = json.loads(config_file(model).read_bytes()), revision(model)
        if "model_type" in config:
            import transformers

            return transformers.AutoModel.from_pretrained(model, revision=commit).eval()
        import timm

        fixed = side and config.get("pretrained_cfg", {}).get("fixed_input_size")
        return timm.create_model(
            f"hf-hub:{model}@{commit}" if commit else f"local-dir:{model}",
            pretrained=True,
            num_classes=0,
            img_size=side if fixed else None,
        ).eval()
    except Exception as error:  # The three libraries and their HTTP clients share no error class.
        raise UserError(
            f"The pretrained model '{model}' could not be loaded: {str(error).splitlines()[0]}\n"
            "On a machine with a network, run `hf download NAME --local-dir FOLDER`. Copy the "
            "folder here, and give its path in place of the name, as difficulty.model, under "
            "predictors.backbones, or as cscore.pretrained_model."
        ) from None
