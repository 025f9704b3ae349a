"""Digits 0 to 5: the seen task of the demo. It has no test part."""

from pathlib import Path

from learnorder.data.images import Images
from learnorder.datasets.digits import classes

TITLE = "digits 0–5"


def read(part: str, sources: list[Path]) -> Images:
    return classes(0, 5)
