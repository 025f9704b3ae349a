"""Copy a file atomically."""

import shutil
from pathlib import Path

from learnorder.core.files import atomic


def main(source: Path, output: Path) -> None:
    with atomic(output) as scratch:
        shutil.copyfile(source, scratch)
