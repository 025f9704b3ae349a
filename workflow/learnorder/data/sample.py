"""Cut a split's training rows down to its `fit` rows or a sample of them, for a study.

A split lists the rows of `train` and `test`, and divides `train` into `fit` and `validation`. A
study that chooses by the validation rows must not train on them. `fit` is in a random order, so its
first rows are a random sample.
"""

from pathlib import Path

from learnorder.core import files
from learnorder.errors import UserError


def main(split: Path, output: Path, rows: int | None = None) -> None:
    """Store a copy of `split` whose `train` is the first `rows` rows of `fit`, or all of `fit`."""
    parts = files.load_all(split)
    if rows and rows > len(parts["fit"]):
        raise UserError(
            f"A study asks for a sample of {rows:,} rows, but only {len(parts['fit']):,} are left "
            "beside the validation and test rows. Set its `rows` lower, or to null. For the study "
            "adaptive, lower the `rows` of `adaptive.cases`."
        )
    held_out = {name: parts[name] for name in ("validation", "test")}
    files.save(output, {"train": parts["fit"][:rows]} | held_out)
