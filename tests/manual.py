"""Runs the code of docs/own-loop.md."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/own-loop.md"
SECTIONS = {
    section.partition("\n")[0]: "\n".join(blocks)
    for section in PAGE.read_text(encoding="utf-8").split("\n## ")
    if (blocks := re.findall(r"```python\n(.*?)```", section, re.DOTALL))
}


def run(*headings):
    """Run the first section and these, and return the names that they define."""
    names = {}
    for heading in "Record", *headings:
        exec(SECTIONS[heading], names)
    return names
