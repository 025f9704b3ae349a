"""Reading and writing tables. The same frame always gives the same bytes."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from learnorder.core.files import write_text

TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "×": r"$\times$", "–": "--"}
# What a column's name stands for, in a typeset table.
WORDS = {"acc1": "accuracy@1", "acc5": "accuracy@5", "ndcg5": "NDCG@5", "lr": "rate", "vs": "over"}
WORDS |= {"src": "Spearman", "spearman": "Spearman", "std": "SD", "sd": "SD", "dataset": "data"}
WORDS |= {"tukey": "Tukey's", "p": "p-value", "mse": "MSE", "carried": "share carried across seeds"}


def read_csv(path: Path | IO[str]) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""], float_precision="round_trip")


def write_csv(path: Path, frame: pd.DataFrame, digits: int = 8) -> None:
    """An undefined value is an empty cell, and a truth value is `true` or `false`."""
    truths = {
        name: frame[name].map({True: "true", False: "false"}) for name in frame.select_dtypes(bool)
    }
    text = frame.assign(**truths).to_csv(
        index=False, float_format=f"%.{digits}g", lineterminator="\n"
    )
    write_text(path, text)


def write_table(
    path: Path,
    frame: pd.DataFrame,
    caption: str,
    shown: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Write `path`, a CSV file, and beside it `shown` with its caption as Markdown and LaTeX."""
    write_csv(path, frame, digits=6)
    typeset(path, frame if shown is None else shown, caption, notes)


def typeset(path: Path, frame: pd.DataFrame, caption: str, notes: Sequence[str] = ()) -> None:
    """Empty columns are left out. Each of `notes` is a paragraph below the table."""
    shown = with_intervals(frame)
    shown = shown[[name for name in shown if shown.empty or any(map(cell, shown[name]))]]
    body = ([cell(value) for value in row] for row in shown.itertuples(False))
    rows = [list(map(heading, shown)), *body]
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in shown.dtypes]
    write_text(
        path.with_suffix(".md"),
        _markdown(rows, numeric, caption) + "".join(f"\n{n}\n" for n in notes),
    )
    write_text(
        path.with_suffix(".tex"),
        _latex(rows, numeric, caption, f"{path.parent.name}-{path.stem}")
        + "".join(f"\n{_tex(n)}\n" for n in notes),
    )


def heading(column: str) -> str:
    return " ".join(WORDS.get(word, word) for word in column.split("_"))


def with_intervals(frame: pd.DataFrame, digits: int | None = None) -> pd.DataFrame:
    """Fold each pair of columns `x_low` and `x_high` into `x_sd`, or the column before them."""
    for low in [name for name in frame.columns if name.endswith("_low")]:
        name, bounds = f"{low[:-4]}_sd", [low, f"{low[:-4]}_high"]
        name = name if name in frame else frame.columns[list(frame).index(low) - 1]
        n = digits or (2 if (frame[bounds[1]] - frame[low]).min() > 0.2 else 3)
        cells = [
            f"{value:.{n}f} [{low:.{n}f}, {high:.{n}f}]" if pd.notna(low) else cell(value)
            for value, low, high in frame[[name, *bounds]].itertuples(index=False)
        ]
        frame = frame.assign(**{name: cells}).drop(columns=bounds)
    return frame


def cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        digits = 1 + (abs(value) < 10) + (abs(value) < 1)
        return f"{value:.{digits}f}" if abs(value) >= 0.01 else f"{value:.2g}"
    return str(value)


def _markdown(rows: list[list[str]], numeric: list[bool], caption: str) -> str:
    """It is laid out to be read as text too, since the terminal shows it."""
    head, *body = [[re.sub(r"([|<*\\])", r"\\\1", text) for text in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(head, *body, strict=True)]
    rule = ["-" * (width - 1) + "-:"[right] for width, right in zip(widths, numeric, strict=True)]
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in [head, rule, *body]]
    return "\n".join([textwrap.fill(caption, 100, break_on_hyphens=False), "", *lines, ""])


def _latex(rows: list[list[str]], numeric: list[bool], caption: str, label: str) -> str:
    head, *body = [" & ".join(map(_tex, row)) + r" \\" for row in rows]
    columns = "".join("r" if right else "l" for right in numeric)
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_tex(caption)}}}",
            rf"\label{{tab:{label}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _tex(text: str) -> str:
    plain = "".join(TEX.get(char, rf"\{char}" if char in "&%$#_{}" else char) for char in text)
    return re.sub(r"(?<![^\s[])-(?=\d)", "$-$", plain)
