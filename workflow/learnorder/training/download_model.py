"""Load a pretrained model once, so that it is in the cache when a job with no network needs it."""

from pathlib import Path

from learnorder.core.files import write_json
from learnorder.training import pretrained


def main(model: str, output: Path) -> None:
    of_timm = hasattr(pretrained.load_model(model), "pretrained_cfg")
    with pretrained.loading(model):
        preprocessor = None if of_timm else pretrained.preprocessor_file(model)
    record = {"model": model, "revision": pretrained.revision(model)}
    record["cached"] = str(pretrained.config_file(model))
    write_json(output, record | {"preprocessor": preprocessor and str(preprocessor)})
