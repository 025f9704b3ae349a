"""Tables in Markdown. They are laid out to be read as text too, since the terminal shows them."""

import re
import textwrap
from collections.abc import Sequence

from learnorder.reporting.cells import Column, cell

CAPTION_WIDTH = 100
MARKUP = re.compile(
    r"""
    [|*\\`$~]
    | <(?![\d\s])               # A tag, but not "<0.0001".
    | &(?=\#?\w+;)              # An entity.
    | \](?=\()                  # A link.
    | (?<![^\W_])_ | _(?![^\W_])  # Emphasis. Between two letters, an underscore is only text.
    """,
    re.VERBOSE,
)
# It matches up to the character that would turn a line of a paragraph into another kind of block.
BEFORE_BLOCK_MARK = re.compile(
    r"""
    ^(?=\#+\s | [-=]+$)        # A heading, or the line under one.
    | ^(?=[-+]\s | >)           # A list or a quotation, but not "-0.26".
    | (?:\A\d+ | ^1)(?=[.)]\s)  # A numbered list. Within a paragraph, only 1 starts one.
    """,
    re.VERBOSE | re.MULTILINE,
)


def escape(text: str) -> str:
    """Return Markdown that shows this very text."""
    return MARKUP.sub(r"\\\g<0>", cell(text))


def table(columns: Sequence[Column], caption: str, notes: Sequence[str]) -> str:
    """Return the caption, the table and each note, with an empty line between them."""
    padded = [_padded(column) for column in columns]
    lines = [f"| {' | '.join(row)} |" for row in zip(*padded, strict=True)]
    opening = textwrap.fill(
        escape(caption), CAPTION_WIDTH, break_on_hyphens=False, break_long_words=False
    )
    closing = [_as_paragraph(escape(note)) for note in notes]
    return "\n\n".join([_as_paragraph(opening), "\n".join(lines), *closing]) + "\n"


def _as_paragraph(text: str) -> str:
    """Escape whatever would start a heading, a list or a quotation."""
    return BEFORE_BLOCK_MARK.sub(r"\g<0>\\", text)


def _padded(column: Column) -> list[str]:
    """Return the heading, the rule below it and the cells, all equally long."""
    heading = escape(column.heading)
    cells = [escape(text) for text in column.cells]
    width = max(3, len(heading), *map(len, cells))
    if column.is_numeric:
        return [text.rjust(width) for text in [heading, "-" * (width - 1) + ":", *cells]]
    return [text.ljust(width) for text in [heading, "-" * width, *cells]]
