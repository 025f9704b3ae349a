"""Time every command and public function, beside an older commit."""

import argparse
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from learnorder.benchmark.commands import table
from learnorder.benchmark.commands.inputs import PHOTOGRAPHS, Inputs, sample
from learnorder.benchmark.commands.rows import ROWS, Row
from learnorder.benchmark.commands.timing import NOT_TIMED, Commit, RowFailed
from learnorder.core.calls import reported
from learnorder.core.progress import log
from learnorder.errors import UserError

RELEASE = "7525fd5"  # 0.2.0
# Each row, which is a command or a function, is timed on an input of these two relative sizes.
FACTORS = {"small": 1, "large": 10}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m learnorder.benchmark.commands", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", default=["*"], metavar="ROW", help="names, or patterns such as 'dif*'")
    add("--sizes", nargs="+", default=list(FACTORS), choices=FACTORS)
    add("--list", action="store_true", help="name the rows, and time nothing")
    add("--commit", default="HEAD", help="the commit to time")
    add("--beside", default=RELEASE, metavar="COMMIT", help="the older one; release 0.2.0")
    add("--images", type=Path, help="class folders of photographs, in place of generated ones")
    add("--data-dir", type=Path, help="CIFAR and its C-scores, for the row check-paper")
    add("--table", type=Path, default="results/benchmark_commands.csv")
    add("--again", action="store_true", help="also time the rows that are in the table already")
    return parser


def chosen_rows(patterns: list[str]) -> list[Row]:
    """Return the rows whose names match any of the patterns."""
    chosen = set()
    for pattern in patterns:
        matching = [row for row in ROWS if fnmatchcase(row.name, pattern)]
        if not matching:
            raise UserError(f"No row matches '{pattern}'. `--list` names them.")
        chosen.update(matching)
    return [row for row in ROWS if row in chosen]


def _inputs_by_size(args: argparse.Namespace, scratch: Path) -> list[Inputs]:
    data_dir = args.data_dir.resolve() if args.data_dir else None
    sizes = []
    for size, factor in FACTORS.items():
        if size not in args.sizes:
            continue
        if args.images:
            sample(args.images, PHOTOGRAPHS * factor)  # Stop now, if there are too few.
        sizes.append(Inputs(scratch / size, factor, data_dir, args.images))
    return sizes


def _add_line(path: Path, row: Row, inputs: Inputs, ours: Commit, older: Commit) -> None:
    """Time one row in both commits, one straight after the other."""
    timing = ours.time(row, inputs)
    older_timing = older.time(row, inputs) if older.has(row) else NOT_TIMED
    line = table.line_of(row, inputs.factor, timing, older_timing, ours.name, older.name)
    table.add(path, line)
    text = f"{line.row}, {line.input}: {line.first:.2f} s, then {line.repeated:.2f} s"
    if older.has(row):
        text += f". {older.name}: {line.older_first:.2f} s, then {line.older_repeated:.2f} s"
    log.info(text)


def _time_rows(rows: list[Row], args: argparse.Namespace, scratch: Path) -> None:
    """Fill the table, the small inputs first. A row that fails does not stop the others."""
    sizes = _inputs_by_size(args, scratch)
    ours = Commit(args.commit, scratch)
    older = Commit(args.beside, scratch)
    done = set()  # What the table has for these two commits, so that a stopped benchmark goes on.
    for line in table.read(args.table):
        if (line.commit, line.older_commit) == (ours.name, older.name) and not args.again:
            done.add((line.row, line.input))

    failed = []
    for inputs in sizes:
        for row in rows:
            key = (row.name, table.input_of(row, inputs.factor))
            if key in done:
                continue
            done.add(key)  # A row with a fixed input is timed for one size only.
            if row.needs_data and not args.data_dir:
                log.warning("%s is left out, since it needs --data-dir.", row.name)
                continue
            try:
                _add_line(args.table, row, inputs, ours, older)
            except RowFailed as error:
                log.error("%s", error)
                failed.append(", ".join(key))
    if failed:
        raise UserError(f"These rows failed: {'; '.join(failed)}.")


def main(arguments: list[str] | None = None) -> None:
    args = _parser().parse_args(arguments)
    with reported():
        rows = chosen_rows(args.only)
        if args.list:
            print("\n".join(row.name for row in rows))
            return
        with tempfile.TemporaryDirectory() as scratch:
            _time_rows(rows, args, Path(scratch))
        log.info("The table is %s. `--again` times its rows anew.", args.table)


if __name__ == "__main__":
    main()
