"""What a command ends with: its tables or main counts, and where its files are.

The workflow's hooks print `closing` after the last job. A study's table is written as CSV, Markdown
and LaTeX under one stem. Here a table is known by its CSV file, and shown from its Markdown file.
"""

import csv
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from learnorder.console import counts
from learnorder.console.layout import aligned, paragraphs
from learnorder.core.files import RESULTS
from learnorder.planning.derived import is_result
from learnorder.reporting.text import printable
from learnorder.studies.reference import PAPERS

WIDTH = 100
TABLE_LINES = 55  # The most lines printed, for all tables together.
# Tables that have only a CSV file, and are short enough to print.
SHOWN_WITHOUT_MARKDOWN = ("order_effect.csv", "benchmark_accuracy.csv")


def closing(asked: Iterable[Path], folder: Path) -> str:
    """Return the text that is printed at the end of a command.

    Args:
        asked: The files that the targets name, or stand for.
        folder: The folder of the active settings, such as results/cpu.
    """
    paths = sorted({path for path in asked if path.exists()})
    tables = []
    for path in paths:
        tables += _tables_for(path, folder)

    blocks = _tables_that_fit(tables)
    for path in paths:
        if path.is_relative_to(RESULTS / "own") and (sentence := counts.summary(path)):
            blocks.append([sentence])
    # Working files, such as stored runs, are listed only if nothing else was asked for.
    results = [path for path in [*paths, *tables] if is_result(path)]
    blocks.append(_list_of_files(results or paths))
    return printable(paragraphs(blocks))


def left_out(reasons: Mapping[str, str]) -> str:
    """Say which studies a report lacks and why, and which targets would build them."""
    rows = [f"  {study}: {reason}" for study, reason in reasons.items()]
    advice = "The target `all` builds both papers, and an extension's name builds that one."
    return "\n".join(["The report trains nothing, so it lacks:", *rows, advice])


def _tables_for(path: Path, folder: Path) -> list[Path]:
    """Return the CSV files of the tables to show for a result. For a figure, there are none."""
    if path.name == "table1.csv":  # The joined Table 1 reads better as the papers' own two.
        # results/table1.csv is a copy of the one in the active settings' folder.
        root = folder if path.parent == RESULTS else path.parent
        of_papers = [root / paper / "table1.csv" for paper in PAPERS]
        if built := [table for table in of_papers if table.exists()]:
            return built
    is_typeset = path.suffix in (".csv", ".md", ".tex") and path.with_suffix(".md").exists()
    if is_typeset or path.name in SHOWN_WITHOUT_MARKDOWN:
        return [path.with_suffix(".csv")]
    return []


def _tables_that_fit(tables: list[Path]) -> list[list[str]]:
    """Return the lines of each table for which there is room. The first is cut short if need be."""
    tables = list(dict.fromkeys(tables))
    if comparisons := [table for table in tables if table.stem == "comparison"]:
        tables = comparisons  # From `compare`. They hold the plain numbers and the variation's.
    verdicts = [table for table in tables if table.stem == "claims"]
    others = [table for table in tables if table.stem != "claims"]

    blocks: list[list[str]] = []
    room = TABLE_LINES
    for table in [*verdicts, *others]:
        lines = _table_lines(table)
        if len(lines) <= room:
            blocks.append(lines)
            room -= len(lines) + 1
        elif not blocks:
            return [[*lines[:room], f"... and {len(lines) - room} more rows"]]
    return blocks


def _table_lines(table: Path) -> list[str]:
    """Return a table's title and rows from its Markdown form, or else its aligned CSV rows."""
    markdown = table.with_suffix(".md")
    if not markdown.exists():
        rows = csv.reader(table.read_text("utf-8").splitlines())
        return aligned(list(rows))
    title_and_rows = markdown.read_text("utf-8").split("\n\n")[:2]  # Its notes follow.
    return "\n".join(title_and_rows).splitlines()


def _list_of_files(paths: list[Path]) -> list[str]:
    """List the files folder by folder, and name the page to open first."""
    if not paths:
        return []
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(set(paths)):
        by_folder[path.parent].append(path)

    lines = ["Results:"]
    for folder, in_folder in by_folder.items():
        names = _joined_names(in_folder)
        if len(names) == 1:
            lines.append(f"  {folder}/{names[0]}")
        else:
            lines.append(f"  {folder}/")
            wrapped = textwrap.wrap(" ".join(names), WIDTH - 4, break_on_hyphens=False)
            lines += [f"    {line}" for line in wrapped]

    pages = [path for path in paths if path.suffix == ".html"]
    if pages:
        topmost = min(pages, key=lambda page: len(page.parts))
        lines.append(f"Open {topmost} first.")
    return lines


def _joined_names(paths: list[Path]) -> list[str]:
    """Give the forms of a table or a figure one name, as in table1.{csv,md,tex}."""
    by_stem: dict[str, list[Path]] = defaultdict(list)
    for path in paths:
        by_stem[path.stem].append(path)

    names = []
    for stem, forms in by_stem.items():
        if len(forms) == 1:
            names.append(forms[0].name)
        else:
            suffixes = ",".join(form.suffix.removeprefix(".") for form in forms)
            names.append(f"{stem}.{{{suffixes}}}")
    return names
