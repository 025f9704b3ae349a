"""Load a pretrained model once, so that it is in the cache when a job with no network needs it."""

from pathlib import Path

from learnorder.core.files import write_json
from learnorder.training.pretrained import config_file, load_model, revision


def main(model: str, output: Path) -> None:
    load_model(model)
    write_json(
        output, {"model": model, "revision": revision(model), "cached": str(config_file(model))}
    )
