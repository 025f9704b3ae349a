"""A caption or a note stays one paragraph of plain text, as a CommonMark parser reads it."""

import html

import pytest
from markdown_it import MarkdownIt

from learnorder.reporting import markdown
from learnorder.reporting.cells import Column

COLUMNS = [Column("Name", ["a"])]
STARTS = ["# One", "### Three", "- less", "+ more", "> 5", "1. First", "1) First", "---", "=="]


def paragraphs(text):
    rendered = MarkdownIt().enable("table").render(text)
    parts = [part.partition("</p>")[0] for part in rendered.split("<p>")[1:]]
    return [" ".join(html.unescape(part).split()) for part in parts]


@pytest.mark.parametrize("start", [*STARTS, "2024. A year"])
def test_a_caption_and_a_note_may_begin_like_a_block(start):
    assert paragraphs(markdown.table(COLUMNS, start, [start])) == [start, start]


@pytest.mark.parametrize("start", STARTS)
def test_so_may_a_later_line_of_a_wrapped_caption(start):
    caption = f"{'x' * markdown.CAPTION_WIDTH} {start}"
    assert paragraphs(markdown.table(COLUMNS, caption, [])) == [caption]


def test_a_number_at_the_start_of_a_line_gets_no_backslash():
    caption = f"-0.26 {'x' * markdown.CAPTION_WIDTH} 220. Next"
    assert "\\" not in markdown.table(COLUMNS, caption, [])
