"""Reading and writing tables. The same frame always gives the same bytes."""

import re
from pathlib import Path
from typing import IO, Any

import pandas as pd

from learnorder.core.files import write_text

TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "×": r"$\times$", "–": "--"}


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
    path: Path, frame: pd.DataFrame, caption: str, shown: pd.DataFrame | None = None
) -> None:
    """Write `path`, a CSV file, and beside it `shown` with its caption as Markdown and LaTeX."""
    write_csv(path, frame, digits=6)
    shown = with_intervals(frame if shown is None else shown)
    rows = [
        list(shown.columns),
        *([cell(value) for value in row] for row in shown.itertuples(False)),
    ]
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in shown.dtypes]
    write_text(path.with_suffix(".md"), _markdown(rows, numeric, caption))
    write_text(path.with_suffix(".tex"), _latex(rows, numeric, caption))


def with_intervals(frame: pd.DataFrame) -> pd.DataFrame:
    """Fold the columns `x`, `x_low` and `x_high` into one."""
    for name in [name for name in frame.columns if f"{name}_low" in frame]:
        bounds = [f"{name}_low", f"{name}_high"]
        cells = [
            f"{value:.3f} [{low:.3f}, {high:.3f}]" if pd.notna(low) else cell(value)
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
        return f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.2g}"
    return str(value)


def _markdown(rows: list[list[str]], numeric: list[bool], caption: str) -> str:
    escaped = [[re.sub(r"([|<*\\])", r"\\\1", text) for text in row] for row in rows]
    escaped.insert(1, ["---:" if right else "---" for right in numeric])
    return "\n".join([caption, "", *(f"| {' | '.join(row)} |" for row in escaped), ""])


def _latex(rows: list[list[str]], numeric: list[bool], caption: str) -> str:
    head, *body = [" & ".join(map(_tex, row)) + r" \\" for row in rows]
    columns = "".join("r" if right else "l" for right in numeric)
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_tex(caption)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _tex(text: str) -> str:
    return "".join(TEX.get(char, rf"\{char}" if char in "&%$#_{}" else char) for char in text)
