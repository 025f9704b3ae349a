"""The job behind `learnorder.scoring` for images. It makes the scores without Snakemake.

It plans the same steps as `snakemake difficulty`, and runs them itself. A *step* is a call of a
module's `main`, which stores a file at `step.path` under results/. Steps that are already stored
are skipped. No table or page is written, and the user's recorded decisions on pairs do not count.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from learnorder.core import files
from learnorder.core.launch import cores, launch
from learnorder.errors import UserError
from learnorder.own import warnings
from learnorder.own.difficulty.leaks import Ties
from learnorder.own.difficulty.plan import plan
from learnorder.own.difficulty.table import columns, warn_of_leaks
from learnorder.own.ingest.plan import Input
from learnorder.own.ingest.rows import Joined
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make
from learnorder.planning.steps import TRAINING, Step
from learnorder.settings import bundle
from learnorder.settings.model import Settings
from learnorder.training.gpus import visible_gpus


def main(given: dict[str, Any], class_names: dict[str, str], output: Path) -> None:
    """Score the images at `given["images"]`, under these settings and in the working folder.

    `class_names` gives the name to print for a label, where the two differ. `output` stores the
    features, and its record holds the columns of difficulty.csv and the skipped files.
    """
    settings = bundle.shipped(bundle.root(), given)  # The defaults, with the user's on top.
    catalogue = Catalogue(settings)  # It collects the planned steps.
    try:
        listed_images = Input(catalogue)
    except OSError as error:  # Such as a table that the user has no permission to read.
        raise UserError(f"{error.filename or 'A file'} cannot be used: {error.strerror}.") from None
    steps = plan(listed_images)
    _make(catalogue, [steps["features"], steps["copies"], steps["scores"]])

    data = steps["data"].path
    copies = steps["copies"].path
    scores = steps["scores"].path
    joined = Joined(steps["listing"], data)  # It matches the user's files to the rows of `data`.
    # Which rows are copies of each other, or share a group.
    ties = Ties(data, copies, trusts_copies=settings.group_near_copies)
    all_rows = range(len(joined.images))
    warn_of_leaks(ties, present=all_rows)
    warnings.log_all(warnings.of_copies(joined, files.load_all(copies)))
    names = [class_names.get(label, label) for label in joined.names]
    splits = files.load(data, "splits")
    warnings.log_all(warnings.of_classes(joined.labels, splits, files.load_all(scores), names))

    # `joined.rows` puts the stored rows in the order of their paths, which the columns have too.
    features = files.load(steps["features"].path, "features")[joined.rows]
    skipped = {entry.path: entry.fault for entry in joined.skipped}
    files.save(output, {"features": features}, {**columns(joined, scores), "skipped": skipped})


def _make(catalogue: Catalogue, steps: list[Step]) -> None:
    """Make the steps' files, each job in a process of its own."""
    settings = catalogue.settings

    def perform(module: str, arguments: Mapping[str, Any]) -> None:
        working_folder = Path()
        launch(module, arguments, working_folder, min(_threads_of(module, settings), cores()))

    make(catalogue, steps, perform, _jobs_at_once(settings))


def _threads_of(module: str, settings: Settings) -> int:
    """Return as many threads as the workflow gives this job, so that results match bit for bit."""
    if module == TRAINING:
        return settings.own_resources.threads
    if module == "own.difficulty.scores":
        return 1
    return settings.own_resources.reading_threads


def _jobs_at_once(settings: Settings) -> int:
    """Return how many trainings may run side by side. Any other job runs alone."""
    gpus = 0 if settings.device == "cpu" else visible_gpus()
    if gpus:
        return gpus * settings.jobs_per_gpu
    return max(cores() // settings.own_resources.threads, 1)
