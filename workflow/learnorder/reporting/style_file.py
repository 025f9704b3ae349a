"""The user's matplotlib style file, which the setting `figure_style` names."""

import logging
import tempfile
from logging.handlers import BufferingHandler
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager

from learnorder.errors import UserError

# The limits of a figure's width, in inches.
NARROWEST = 3.0
WIDEST = 20.0


def read(path: Path) -> str:
    """Return the file's text. Raise a `UserError` if figures cannot be drawn in this style."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        _check(parse(text, str(path)))
    except OSError as error:
        raise UserError(f"figure_style: '{path}' cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"figure_style: '{path}' is not UTF-8 text. Save it as that.") from None
    except ValueError as error:
        raise UserError(f"figure_style: '{path}' cannot be used. {error}") from None
    return text


def parse(text: str, name: str = "the style") -> mpl.RcParams:
    """Return the parameters that a style sets. A line that matplotlib would skip is an error.

    Matplotlib reads a style only from a file, and only logs a bad line. So the text is written to
    a temporary file, and the first warning is raised, with `name` in place of that file's path.
    """
    complaints = BufferingHandler(capacity=len(text) + 1)  # A full buffer would empty itself.
    complaints.setLevel(logging.WARNING)
    logger = logging.getLogger("matplotlib")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "style")
        copy.write_text(text, encoding="utf-8")
        logger.addHandler(complaints)
        try:
            parameters = mpl.rc_params_from_file(copy, use_default_template=False)
        finally:
            logger.removeHandler(complaints)
    if complaints.buffer:
        message = complaints.buffer[0].getMessage().strip().splitlines()[0]
        raise ValueError(message.replace(repr(copy), name).replace(str(copy), name))
    return parameters


def _check(parameters: mpl.RcParams) -> None:
    """Raise a ValueError if our figures cannot be drawn with these parameters."""
    if parameters.get("text.usetex"):
        raise ValueError(
            "text.usetex would read labels and names as LaTeX. For LaTeX's font, write "
            "'font.family: cmr10' and 'axes.formatter.use_mathtext: True' in its place."
        )
    if "figure.figsize" in parameters:
        inches, _ = parameters["figure.figsize"]
        if not NARROWEST <= inches <= WIDEST:
            raise ValueError(
                f"figure.figsize gives a width of {inches:g} inches. "
                f"It must be from {NARROWEST:g} to {WIDEST:g}."
            )
    is_legible = parameters.get("font.size", 1) >= 1
    if not is_legible:
        raise ValueError("font.size must be at least 1.")
    with mpl.rc_context(parameters):
        try:
            font_manager.findfont(font_manager.FontProperties(), fallback_to_default=False)
        except ValueError:
            families = ", ".join(mpl.rcParams["font.family"])
            raise ValueError(f"No font of the family '{families}' is installed.") from None
