"""Whether a table, figure or page is up to date.

A stored file's name says what it was made from, but a table's does not. So its job leaves a record
in results/made/, which can be copied with the results and does not rely on Snakemake's metadata.

While Snakemake builds its graph, each such rule calls `request`. That writes a *call file*, which
says what the job is to do, and compares it with the job's record. If they differ the job runs,
inside `recording`, which writes the new record.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypedDict, cast

from learnorder.core import files
from learnorder.core.files import RESULTS
from learnorder.planning.logic import logic
from learnorder.planning.steps import Arguments, encode, short_name

CALLS = Path(".snakemake/calls")  # A dry run writes them too, so they are not among the results.
RECORDS = RESULTS / "made"
# The folders under results/ that hold no table, figure or page.
WORKING = {"check", "data", "downloads", "logs", "made", "runs", "tensorboard", "tickets"}


class CallFile(TypedDict):
    """What a job is to do. It is the job's input, so a new one makes Snakemake run the job."""

    name: str
    digest: str  # Covers the code and the arguments.
    code: dict[str, str]  # The digest of the program's logic, by its name.
    written: float  # The time. Snakemake ignores a newer input whose bytes are unchanged.
    arguments: Arguments


class Record(TypedDict, total=False):
    """What a job's outputs were last made from. Files are listed by path, with their digests."""

    call: str  # The call's digest.
    read: dict[str, str]  # The other results that the job read.
    wrote: dict[str, str]  # The CSV files, as the job left them.


class Request(NamedTuple):
    call_file: Path
    is_up_to_date: bool


def is_result(path: Path) -> bool:
    """Whether a path is that of a table, a figure, a page or their like."""
    return path.parts[0] == RESULTS.name and path.parts[1] not in WORKING


def request(name: str, program: str, arguments: Arguments) -> Request:
    """Write the call of the job `name`.

    The job is up to date if it last ran this same call, and nothing that it read has changed.

    Args:
        name: It is the same in each command: the program, and a digest of the rule's wildcards.
        program: The module whose `main` the job calls.
        arguments: The arguments that come from the plan. They may hold steps.
    """
    code = {program: logic(program)}
    by_path = encode(arguments)  # A stored file's path covers the version of its code.
    by_content = encode(arguments, portable=True)  # This covers what is in a user's files.
    digest = files.digest([code, by_path, by_content])
    call = CallFile(
        name=name,
        digest=digest,
        code=code,
        written=time.time(),
        arguments=encode(arguments, place=short_name),
    )
    call_file = CALLS / name / f"{digest}.json"
    files.write_text(call_file, json.dumps(call))

    record = _read_record(RECORDS / f"{name}.json")
    read = record.get("read", {})
    is_up_to_date = record.get("call") == digest and _digests(map(Path, read)) == read
    return Request(call_file, is_up_to_date)


@contextmanager
def recording(
    call: CallFile, inputs: Iterable[Path], tables: Iterable[Path] = ()
) -> Iterator[None]:
    """Record what a job read and, so that a later edit shows, what it wrote to its `tables`.

    A job that fails leaves no record, and so runs again.
    """
    path = RECORDS / f"{call['name']}.json"
    read = _digests(filter(is_result, inputs))
    path.unlink(missing_ok=True)
    yield
    files.write_json(path, Record(call=call["digest"], read=read, wrote=_digests(tables)))


def written_tables() -> dict[str, str]:
    """Return the digest of each CSV file as its job left it, by path.

    A file that now has another digest was edited by the user, and must not just be overwritten.
    """
    digests: dict[str, str] = {}
    for path in RECORDS.glob("*.json"):
        digests |= _read_record(path).get("wrote", {})
    return digests


def _read_record(path: Path) -> Record:
    """Return a job's record, or an empty one if it is missing or damaged."""
    if not path.exists() or files.is_damaged(path):
        return Record()
    return cast(Record, files.read_json(path))


def _digests(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): files.file_digest(path) for path in paths if path.is_file()}
