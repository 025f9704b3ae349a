"""What both pages share: a template whose values all stay text, and pictures inside the file."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from learnorder import __version__, files
from learnorder.own.rows import printable

LONGEST_NAME = 70
MOST_SKIPPED = 300


def embedded(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def picture(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=200)
    return embedded(buffer.getvalue(), "png")


def brief(text: str) -> str:
    """A long name keeps both of its ends."""
    text, half = printable(text), LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[:half]}…{text[-half:]}"


def render(templates: dict[str, str], output: Path, **values: Any) -> None:
    """`templates` holds the `page`, and the `frame` that it extends."""
    engine = jinja2.Environment(
        loader=jinja2.DictLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    engine.filters |= {"brief": brief, "n": "{:,}".format}
    shared = {"version": __version__, "most_skipped": MOST_SKIPPED}
    files.write_text(output, printable(engine.get_template("page").render(**shared, **values)))
