"""Load a pretrained model once, so that it is in the cache when a job with no network needs it."""

from pathlib import Path

from learnorder.core.files import write_json
from learnorder.training import pretrained


def main(model: str, output: Path) -> None:
    """Download the model, and note in `output` where its files lie.

    The weights stay in Hugging Face's cache. The planning reads `output` to see whether they are
    still there, and plans this job again if not.
    """
    network = pretrained.load_model(model)
    is_timm_model = hasattr(network, "pretrained_cfg")
    preprocessor = None
    # A model of transformers gives its normalisation in a file of its own.
    if not is_timm_model:
        with pretrained.loading(model):
            preprocessor = pretrained.preprocessor_file(model)
    record = {
        "model": model,
        "revision": pretrained.revision(model),
        "cached": str(pretrained.config_file(model)),
        "preprocessor": str(preprocessor) if preprocessor else None,
    }
    write_json(output, record)
