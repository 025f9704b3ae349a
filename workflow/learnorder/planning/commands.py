"""A job's command line: `python -m learnorder.job MODULE KEY=VALUE ... --inputs FILE ...`.

Each KEY=VALUE is an argument of the module's `main`, in JSON unless it is plain text. An argument
names a stored file as `<folder>/<name>-<identity>`, and the file must be among the `--inputs`. An
input may also be a ticket, in which an earlier job lists the files that it has just stored.

A job that stores data or runs is given `--code` and `--ticket`. One that makes a table, a figure or
a page is given `--call` instead: a JSON file with its code's digest and the rest of its arguments.
"""

import argparse
import gc
import json
import os
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from learnorder.core import calls, files
from learnorder.core.plugins import users_function
from learnorder.errors import UserError
from learnorder.planning import derived
from learnorder.planning.logic import PLANNED_WITH, logic, stamp
from learnorder.planning.steps import TRAINING, Arguments, short_name

TICKETS = files.RESULTS / "tickets"
PATIENCE = 120  # Seconds to wait for a shared file system to show what another host wrote.


def words(arguments: Arguments) -> list[str]:
    """Return encoded arguments as KEY=VALUE words. Text stays bare if it reads back as itself."""
    written = []
    for key, value in arguments.items():
        is_plain = isinstance(value, str) and value.isprintable() and _value(value) == value
        text = value if is_plain else json.dumps(value, separators=(",", ":"))
        written.append(f"{key}={text}")
    return written


def _value(text: str) -> Any:
    """Return what the VALUE of a word stands for."""
    with suppress(ValueError):
        return json.loads(text)
    return text


def run(argv: list[str]) -> NoReturn:
    """Run one job, and end the process."""
    gc.set_threshold(calls.RARE_SWEEPS)
    options = _parser().parse_args(argv)
    with calls.reported(options.log):
        _perform(options)
    sys.stdout.flush()
    os._exit(0)  # An orderly exit would spend seconds on tearing down torch.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m learnorder.job", description=__doc__)
    parser.add_argument("module")
    parser.add_argument("words", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--call", type=Path, help="a JSON file with further `arguments`")
    parser.add_argument("--inputs", nargs="*", type=Path, default=[], metavar="FILE")
    parser.add_argument("--code", nargs="*", default=[], metavar="MODULE=DIGEST")
    parser.add_argument("--ticket", type=Path, help="where to list the stored files")
    parser.add_argument("--log", type=Path)
    return parser


def _perform(options: argparse.Namespace) -> None:
    given = {}
    for word in options.words:
        key, _, text = word.partition("=")
        given[key] = _value(text)
    # A rule's call file has the job's `name`, its `code` and its `arguments`. One that
    # `core.launch` wrote has only the arguments.
    call: Any = json.loads(options.call.read_bytes()) if options.call else {"arguments": {}}
    planned_digests = call.get("code") or dict(word.split("=") for word in options.code)
    _check_code(planned_digests)
    arguments = _resolved(call["arguments"] | given, _stored(options.inputs))

    if "name" in call:  # Note in results/made/ what the outputs were made from.
        with derived.recording(call, options.inputs, _output_tables(given, options.inputs)):
            calls.call(options.module, arguments)
    else:
        calls.call(options.module, arguments)
    if options.ticket:
        files.write_json(options.ticket, {"stored": _outputs(options.module, arguments)})


def _outputs(module: str, arguments: Arguments) -> list[str]:
    """Return the files that a job stores: one for each run of a training job, and else one."""
    if module == TRAINING:
        return [run["output"] for run in arguments["runs"]]
    return [arguments["output"]]


def _output_tables(given: Arguments, inputs: list[Path]) -> list[Path]:
    """Return the CSV files that the command line names, and that are none of its inputs."""
    named = [Path(value) for value in given.values() if isinstance(value, str)]
    return [path for path in named if path.suffix == ".csv" and path not in inputs]


def _check_code(planned: Mapping[str, str]) -> None:
    """Stop if a module's logic has changed since the job was planned.

    The job would otherwise store the new code's result under the old code's name.
    """
    if not planned:
        return
    # The planning process left its `stamp()`, a digest of the library's file times, in a variable.
    is_library_untouched = os.getenv(PLANNED_WITH) == stamp()
    for module, digest in planned.items():
        if is_library_untouched and not users_function(module):
            continue  # Parsing it again would only cost time.
        if logic(module) != digest:
            raise UserError(
                f"{module} was edited after this job was planned. Give the same command again."
            )


def _stored(inputs: Iterable[Path]) -> dict[str, str]:
    """Return the path of each stored file among the inputs and in their tickets, by short name.

    The short name of results/data/splits/digits-IDENTITY/CODE.npz is splits/digits-IDENTITY.
    """
    deadline = time.monotonic() + PATIENCE
    paths = []
    for path in inputs:
        if path.is_relative_to(TICKETS):
            for listed in map(Path, files.read_json(path)["stored"]):
                _wait_for(listed, deadline)
                paths.append(listed)
        else:
            paths.append(path)
    return {
        short_name(path): str(path)
        for path in paths
        if path.is_relative_to(files.RESULTS) and path.suffix == ".npz"
    }


def _wait_for(path: Path, deadline: float) -> None:
    """Wait until this host sees a file that another one has stored."""
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(1)
        # NFS remembers that the file was missing. Listing its folders makes it ask again. The "?"
        # in place of the folder's last letter makes `glob` list the folder above it too.
        list(path.parent.parent.glob(f"{path.parent.name[:-1]}?/*"))


def _resolved(value: Any, paths: Mapping[str, str]) -> Any:
    """Return arguments with the path of each stored file in place of its short name."""
    if isinstance(value, dict):
        return {key: _resolved(item, paths) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, paths) for item in value]
    if isinstance(value, str):
        return paths.get(value, value)
    return value
