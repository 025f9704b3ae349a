"""Pretrained models of timm or transformers, by their name on Hugging Face or from a folder."""

import json
from pathlib import Path

from torch import nn

from learnorder.errors import UserError


def load_model(model: str, side: int | None = None) -> nn.Module:
    """Return the model without its classifier, ready for images of `side` pixels."""
    import huggingface_hub

    local = Path(model).is_dir()
    try:
        file = (
            f"{model}/config.json"
            if local
            else huggingface_hub.hf_hub_download(model, "config.json")
        )
        config = json.loads(Path(file).read_text(encoding="utf-8"))
        if "model_type" in config:
            import transformers

            return transformers.AutoModel.from_pretrained(model).eval()
        import timm

        fixed = side and config.get("pretrained_cfg", {}).get("fixed_input_size")
        return timm.create_model(
            f"local-dir:{model}" if local else f"hf-hub:{model}",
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
