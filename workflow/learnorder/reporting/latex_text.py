"""Any text as LaTeX that needs no package, and how wide LaTeX will set it."""

import math
import re
import unicodedata
from pathlib import Path

from learnorder.reporting.cells import cell

SYMBOLS = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "°": r"$^\circ$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "…": r"\dots{}",
    "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
}
# LaTeX's command for each accent: "é" is written \'{e}.
ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING CEDILLA}": "c",
}
# LaTeX's own fonts lack all other characters, so those show their code, such as [U+732B].
# A document whose fonts have them can define this command beforehand, to print its first argument.
UNKNOWN = r"\unicodechar"
UNKNOWN_DEFINITION = rf"\providecommand{{{UNKNOWN}}}[2]{{[U+#2]}}"

# Upper bounds on the characters' widths in Computer Modern, in units of the font's size.
WIDTHS = {
    **dict.fromkeys(".,:;'!|[]il", 0.28),
    **dict.fromkeys(" -fj", 0.34),
    **dict.fromkeys("()rstI", 0.40),
    **dict.fromkeys("cez", 0.45),
    **dict.fromkeys("0123456789/*_ago", 0.50),
    **dict.fromkeys("bdhknpquvxyJS?", 0.56),
    **dict.fromkeys("wABCDEFGHKLNOPQRTUVXYZ@&+=<>±×−", 0.79),
    **dict.fromkeys("m%#", 0.84),
    "…": 1.34,
}
WIDEST = 1.03  # For any character that `WIDTHS` does not list.
UNKNOWN_WIDTH = 5.5  # For a character that is shown as its code.
SMALL_FONTS = 1.07  # The letters of the 8 pt font are wider, for their size, than those at 10 pt.

PAGE = 465.0  # A little under 6.5 inches, in points.
LONG_WORD = 15  # In running text, a word may be broken if it is wider than this many font sizes.


def width(text: str) -> float:
    """Return an upper bound on the width of one line, in units of the font's size."""
    return SMALL_FONTS * sum(_width_of(char) for char in _prepared(text))


def escape(text: str, room: float = math.inf) -> str:
    """Return LaTeX that shows this very text.

    A word that is wider than `room`, in units of the font's size, may be broken across lines.
    """
    words = []
    for word in _prepared(text).split():
        pieces = ["".join(map(_latex_of, piece)) for piece in _pieces(word, room)]
        words.append(r"\allowbreak{}".join(pieces))
    # Two hyphens would become a dash, and two apostrophes a quotation mark.
    return re.sub(r"([-'])(?=\1)", r"\1{}", " ".join(words))


def prose(text: str) -> str:
    """Return LaTeX for a caption or a note, in which 'this' gets its opening quotation mark."""
    quoted = re.sub(r"(?<!\S)'(?=\w)", "\N{LEFT SINGLE QUOTATION MARK}", text)
    return escape(quoted, LONG_WORD)


def label(kind: str, path: Path) -> str:
    r"""Return a command such as \label{tab:cscore-table1}, from a file's folder and stem."""
    name = re.sub(r"[^A-Za-z0-9_.-]", "-", f"{path.parent.name}-{path.stem}")
    return rf"\label{{{kind}:{name}}}"


def source(lines: list[str]) -> str:
    """Join the lines of a .tex file. If they use the command `UNKNOWN`, define it first."""
    if any(UNKNOWN in line for line in lines):
        lines = [UNKNOWN_DEFINITION, *lines]
    return "\n".join(lines) + "\n"


def _prepared(text: str) -> str:
    """Join each accent to its letter, and give each negative number a minus sign."""
    composed = unicodedata.normalize("NFC", cell(text))
    # A hyphen before a digit counts if it begins the text, or follows a space or "[".
    return re.sub(r"(?<![^\s[])-(?=\d)", "−", composed)


def _pieces(word: str, room: float) -> list[str]:
    """Split a word that is wider than `room` into pieces, between which a line may break.

    It is split after punctuation. A piece that is still too wide is split into characters.
    """
    if width(word) <= room:
        return [word]
    pieces = []
    for piece in re.split(r"(?<=[/:_,=(-])(?=.)", word):
        if width(piece) <= room:
            pieces.append(piece)
        else:
            pieces.extend(piece)  # Each of its characters.
    return pieces


def _latex_of(char: str) -> str:
    if char in SYMBOLS:
        return SYMBOLS[char]
    if char.isascii() and char.isprintable():
        return char
    decomposed = unicodedata.normalize("NFD", char)
    letter = decomposed[0]
    accent = decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in ACCENTS:
        return rf"\{ACCENTS[accent]}{{{letter}}}"
    shown = char if char.isprintable() else ""
    return rf"{UNKNOWN}{{{shown}}}{{{ord(char):04X}}}"


def _width_of(char: str) -> float:
    if char in WIDTHS:
        return WIDTHS[char]
    if _latex_of(char).startswith(UNKNOWN):
        return UNKNOWN_WIDTH
    return WIDEST
