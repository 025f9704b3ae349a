"""Use some minutes on a GPU, without Snakemake: the cscore runs first, then the other parts.

What it measured is in one file, which `snakemake add_reference` takes as `runs_from`.
The same command goes on where it stopped.
"""

import argparse
import shlex
import signal
import sys
import tempfile
import time
from pathlib import Path

from learnorder.core import files
from learnorder.core.calls import reported
from learnorder.core.progress import log
from learnorder.core.time_limit import OutOfTime, TimeLimit
from learnorder.errors import UserError
from learnorder.measure import checks
from learnorder.measure.output import Output
from learnorder.measure.runs import Trainer
from learnorder.planning import extras
from learnorder.planning.catalogue import Catalogue
from learnorder.settings import bundle, variation
from learnorder.settings.layers import as_typed
from learnorder.settings.model import Settings
from learnorder.studies import reference
from learnorder.studies.status import no_gpu
from learnorder.training import readiness
from learnorder.training.gpus import visible_gpus

# Two studies, whose runs are trained, and the two parts of `checks`.
PARTS = ["cscore", "tests", "benchmark", "ordering"]
# While one job starts up or compiles, the other keeps the GPU busy.
DEFAULTS = {"scale": "gpu", "jobs_per_gpu": 2}
RESERVE = 20  # Seconds, in which jobs save their checkpoints and the file is written.


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m learnorder.measure", description=__doc__)
    parser.add_argument("--minutes", type=float, required=True, help="it ends within this time")
    parser.add_argument(
        "--output",
        type=Path,
        default=files.RESULTS / "measured.zip",
        metavar="FILE.zip",
        help="the file of measurements (default: %(default)s)",
    )
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=PARTS,
        default=PARTS,
        help=f"what to measure, in this order (default: {' '.join(PARTS)})",
    )
    parser.add_argument("--config", nargs="+", metavar="KEY=VALUE")
    parser.add_argument(
        "--benchmark", type=shlex.split, default=[], metavar="'OPTIONS'", help="the benchmark's own"
    )
    arguments = parser.parse_args()
    if not RESERVE < 60 * arguments.minutes < 1e6:
        parser.error(f"--minutes must leave more than the {RESERVE} seconds that stopping takes")
    if arguments.output.is_dir():
        parser.error(f"--output names the folder {arguments.output}: give a file, such as a.zip")
    return arguments


def checked_settings(words: list[str] | None) -> Settings:
    """Return the settings, if their runs can be trained here and added to the reference."""
    settings = bundle.settings(bundle.root(), DEFAULTS, as_typed(words))
    changed = variation.changes(settings)
    if changed:
        raise UserError(
            f"The reference takes only a scale's own settings, but {min(changed)} is changed."
        )
    if settings.device == "cuda" and not visible_gpus():
        raise UserError(no_gpu(settings))
    readiness.announce(settings.machine)
    return settings


def main() -> None:
    started = time.monotonic()
    arguments = parse_arguments()
    limit = TimeLimit(started + 60 * arguments.minutes - RESERVE, grace=RESERVE / 2)
    # Ctrl-C and SIGTERM only move the deadline to now, so that jobs stop as when the time is over.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, limit.end)

    with reported(), tempfile.TemporaryDirectory() as scratch:
        settings = checked_settings(arguments.config)
        if "tests" in arguments.parts or "benchmark" in arguments.parts:
            extras.require("images", "imagenet")
        catalogue = Catalogue(settings)
        experiments = reference.plan_all(catalogue)  # A fault in the data shows at once.
        output = Output(arguments.output, Path(scratch))
        trainer = Trainer(catalogue, output, limit)

        outcomes = dict.fromkeys(arguments.parts, "not reached")
        for part in outcomes:  # A part that was named twice runs once.
            try:
                if part == "tests":
                    outcomes[part] = checks.run_tests(output, limit, settings.device)
                elif part == "benchmark":
                    options = arguments.benchmark
                    outcomes[part] = checks.run_benchmark(output, limit, settings.device, options)
                else:
                    outcomes[part] = trainer.train(part, experiments[part])
            except OutOfTime:
                outcomes[part] = "stopped before its end"
                break
            finally:
                output.pack()

        for part, outcome in outcomes.items():
            log.info("%s: %s", part, outcome)
        log.info("The same command goes on from here. To add what it has measured:")
        words = [f"scale={settings.scale}", "data_dir=DIR", f"runs_from={arguments.output}"]
        log.info("  snakemake add_reference --config %s", shlex.join(words))
        if trainer.failures:  # Only runs count, and not the tests or the benchmark.
            sys.exit(1)


if __name__ == "__main__":
    main()
