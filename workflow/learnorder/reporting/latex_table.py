"""A table as LaTeX that fits a page 6.5 inches wide.

`latex_layout` chooses the font and the columns' widths, and this module writes the commands.
A `Form` is a font size with its spacing. A column's width in points is called its `room`.
`width(text)` and the limit that `escape` takes are in em, so the font size converts between them.
"""

from collections.abc import Sequence

from learnorder.reporting import latex_text
from learnorder.reporting.cells import Column
from learnorder.reporting.latex_layout import Form, Layout, lay_out, lines_of_number
from learnorder.reporting.latex_text import PAGE, escape, prose, width

# In points.
TALLEST_FLOAT = 500  # A taller table becomes a longtable, which can span pages.
ONE_OF_TWO_COLUMNS = 225  # A wider table spans both columns of a paper that has two.
CAPTION_FONT = 12


def table(columns: Sequence[Column], caption: str, label: str, notes: Sequence[str]) -> str:
    """Return the text of a .tex file. `label` is a complete LaTeX label command."""
    lines = [r"% Needs \usepackage{booktabs, array, longtable}."]
    first, *others = lay_out(columns)
    lines += _environment(first, caption, label, notes)
    for layout in others:
        lines += _environment(layout, "Further columns of the table before.", "", [])
    return latex_text.source(lines)


def _environment(layout: Layout, caption: str, label: str, notes: Sequence[str]) -> list[str]:
    height = layout.height + _height_of_prose(caption, CAPTION_FONT)
    height += sum(_height_of_prose(note, layout.form.font) for note in notes)
    caption_command = rf"\caption{{{prose(caption)}}}{label}"
    if height > TALLEST_FLOAT:
        return _long_table(layout, caption_command, notes)
    return _float(layout, caption_command, notes)


def _height_of_prose(text: str, font: int) -> float:
    lines = 1 + font * width(text) // PAGE
    return 1.2 * font * lines


def _float(layout: Layout, caption_command: str, notes: Sequence[str]) -> list[str]:
    name = "table*" if layout.width > ONE_OF_TWO_COLUMNS else "table"
    return [
        rf"\begin{{{name}}}",
        r"\centering",
        caption_command,
        r"\smallskip",
        _type_size(layout.form),
        rf"\begin{{tabular}}{{{_alignment(layout)}}}",
        *_head(layout),
        *_body(layout),
        r"\bottomrule",
        r"\end{tabular}",
        *_notes(notes),
        rf"\end{{{name}}}",
    ]


def _long_table(layout: Layout, caption_command: str, notes: Sequence[str]) -> list[str]:
    return [
        r"\begingroup",
        _type_size(layout.form),
        r"\setlength{\LTcapwidth}{\linewidth}",
        rf"\begin{{longtable}}{{{_alignment(layout)}}}",
        rf"{caption_command} \\",
        *_head(layout),
        r"\endfirsthead",
        *_head(layout),
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        *_body(layout),
        r"\end{longtable}",
        *_notes(notes),
        r"\endgroup",
    ]


def _type_size(form: Form) -> str:
    """Return the commands that set the font size and the padding of the columns.

    The size is absolute, so that the table is equally wide in every document class.
    """
    return (
        rf"\fontsize{{{form.font}}}{{{form.line_height}}}\selectfont\frenchspacing"
        rf"\setlength{{\tabcolsep}}{{{form.padding}pt}}"
    )


def _alignment(layout: Layout) -> str:
    """Return the column specification: numbers to the right, and text to the left or wrapped."""
    kinds = []
    for column, room in zip(layout.columns, layout.widths, strict=True):
        if column.is_numeric:
            kinds.append("r")
        elif all(layout.form.font * width(text) <= room for text in column.cells):
            kinds.append("l")
        else:
            kinds.append(rf">{{\raggedright\arraybackslash}}p{{{room:g}pt}}")
    return "@{}" + "".join(kinds) + "@{}"


def _head(layout: Layout) -> list[str]:
    headings = []
    for column, room in zip(layout.columns, layout.widths, strict=True):
        text = escape(column.heading, room / layout.form.font)
        if layout.form.font * width(column.heading) > room:
            side = r"\raggedleft" if column.is_numeric else r"\raggedright"
            text = rf"\parbox[b]{{{room:g}pt}}{{{side}\strut {text}\strut}}"
        headings.append(text)
    return [r"\toprule", _row(headings), r"\midrule"]


def _body(layout: Layout) -> list[str]:
    columns = []
    for column, room in zip(layout.columns, layout.widths, strict=True):
        columns.append([_cell(text, column, room, layout.form) for text in column.cells])
    rows = [_row(cells) for cells in zip(*columns, strict=True)]
    if gap := layout.row_gap:
        rows[:-1] = [rf"{row} \addlinespace[{gap}pt]" for row in rows[:-1]]
    return rows


def _cell(text: str, column: Column, room: float, form: Form) -> str:
    if not column.is_numeric:
        return escape(text, room / form.font)
    lines = [escape(line) for line in lines_of_number(text, form)]
    if len(lines) == 1:
        return lines[0]
    return r"\begin{tabular}[t]{@{}r@{}}" + r"\\{}".join(lines) + r"\end{tabular}"


def _row(cells: Sequence[str]) -> str:
    text = " & ".join(cells)
    # LaTeX would read this as an option of the preceding command.
    if text.startswith(("[", "*", "(")):
        text = "{}" + text
    return rf"{text} \\"


def _notes(notes: Sequence[str]) -> list[str]:
    return [rf"\par\smallskip{{\raggedright {prose(note)}\par}}" for note in notes]
