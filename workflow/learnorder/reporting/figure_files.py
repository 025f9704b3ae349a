"""Save a figure as a PDF and a LaTeX caption for papers, and as a PNG for slides and pages."""

from collections.abc import Callable
from pathlib import Path

# Matplotlib would import this only when saving, in every job. Imported here, it is loaded once for
# all local jobs.
import matplotlib.backends.backend_pdf  # noqa: F401
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from learnorder.core.files import atomic, write_text
from learnorder.reporting import latex_text, style
from learnorder.reporting.provenance import footnote
from learnorder.reporting.style import Drawing
from learnorder.reporting.tables import read_csv

FOOTER_MARGIN = 0.04  # Inches, above and below the footer.
FOOTER_WIDTH_FACTOR = 1.1  # The footer's small font fits this many times as many letters in a line.


def save(drawing: Drawing, png: Path, pdf: Path, caption: Path) -> None:
    """Write all three files. The note ends the caption, and is the footer of the PNG."""
    figure = drawing.figure
    note = drawing.note.strip()
    _fix_layout(figure)
    with atomic(pdf) as scratch:
        # Without a date, the same figure always gives the same bytes.
        figure.savefig(scratch, format="pdf", metadata={"CreationDate": None})

    words = latex_text.prose(f"{drawing.subject} {note}")
    lines = [rf"\caption{{{words}}}", latex_text.label("fig", pdf)]
    write_text(caption, latex_text.source(lines))

    area = _add_footer(figure, note)
    with atomic(png) as scratch:
        figure.savefig(scratch, format="png", dpi=style.PNG_DPI, bbox_inches=area)


def _fix_layout(figure: Figure) -> None:
    """Place the panels once. Otherwise each file would cost a layout and a trial drawing."""
    engine = figure.get_layout_engine()
    if engine:
        engine.execute(figure)
    figure.set_layout_engine(None)


def _add_footer(figure: Figure, note: str) -> Bbox:
    """Write the note below the figure's lower edge, and return the area of both in inches."""
    width, height = figure.get_size_inches()
    text = style.label(note, FOOTER_WIDTH_FACTOR * style.room())
    top = -FOOTER_MARGIN / height
    footer = figure.text(0.5, top, text, ha="center", va="top", size="small", color=style.GREY)
    bottom = footer.get_window_extent().y0 / figure.dpi - FOOTER_MARGIN
    return Bbox.from_extents(0, round(bottom, 2), width, height)


def program_for(draw: Callable[[pd.DataFrame], Drawing]) -> Callable[..., None]:
    """Return the `main` of a study whose figure is drawn from its table alone.

    The study's figures.py sets `main = program_for(draw)`, and the workflow calls that as a job.
    `style_sheet` is the text of the user's style file, if there is one.
    """

    def main(
        table: Path, provenance: Path, png: Path, pdf: Path, caption: Path, style_sheet: str = ""
    ) -> None:
        with style.applied(style_sheet):
            drawing = draw(read_csv(table))
            save(drawing.noting(footnote(provenance)), png, pdf, caption)

    return main
