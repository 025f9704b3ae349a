"""Digits 6 to 9: the unseen task of the demo. It has no test part."""

from pathlib import Path

from learnorder.data.images import Images
from learnorder.datasets.digits import classes

TITLE = "digits 6–9"


def read(part: str, sources: list[Path]) -> Images:
    return classes(6, 9)
