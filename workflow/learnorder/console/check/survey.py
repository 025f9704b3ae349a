"""Check the data and the pretrained models, and count the work that is still to do.

This is the first job of `check`. A step is one stored file of the plan, and `step.module` names the
module that writes it. A step is due if the studies still need it to be made. The runs among the due
steps are counted in images, for which each data set's `Shape` must be known.

Small data sets are checked by really fetching and preparing them. The workflow reuses those files.
"""

import time
from pathlib import Path

import numpy as np

from learnorder.console.check.records import Shape, Survey
from learnorder.console.check.workload import FEATURES, Workload
from learnorder.console.scope import ANALYSES, stored_files
from learnorder.core import calls, files
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make, missing
from learnorder.planning.steps import Step, encode, steps_behind
from learnorder.settings.model import Settings
from learnorder.studies import originals, reference, status
from learnorder.studies.experiment import Experiment

SMALL_IMAGES = ("data.images", "data.from_function")
# The steps that a check really makes, and stores.
QUICK = (*SMALL_IMAGES, "data.download", "data.scores", "data.split", "data.sample")
# The steps whose time grows with the data, and is not estimated.
UNTIMED = {
    "own.ingest.prepare": "reading the images",
    "own.difficulty.greys": "reading the images",
    "features.neighbours": "neighbours",
    "features.copies": "the search for copies",
    "own.difficulty.copies": "the search for copies",
    "difficulty.support": "scores from features",
    "difficulty.split_support": "scores from features",
    "studies.pruning.herding": "scores from features",
    "difficulty.predict": "the predictors",
    "own.evaluate.probe": "the probes",
}
SAMPLE = 64  # How many photographs of each part are packed, to estimate the rest.


def main(given: Settings, scope: list[str], output: Path) -> None:
    """Write the `Survey` of the studies or analyses that `scope` names."""
    # A check should report a failed download at once.
    without_retries = given.download.model_copy(update={"retries": 0})
    catalogue = Catalogue(given.model_copy(update={"download": without_retries}))
    experiments = reference.plan_all(catalogue)
    own = None
    if given.analyses_images:
        from learnorder.own.plan import Own  # Only images= needs the readers of images.

        own = Own(catalogue)
    planned = stored_files(scope, experiments, own)
    steps = steps_behind(planned)
    due = missing(planned)

    survey = Survey()
    _prepare_small_data(catalogue, due, survey)
    shapes = _shapes(catalogue, steps, survey, output.parent)
    _name_data_sets(catalogue, shapes, survey)
    survey.warnings += originals.warnings(catalogue, steps)
    due = [step for step in due if not step.is_stored()]  # Some have just been made.
    _load_models(due, survey)
    for step in steps:
        if step.is_run and files.is_damaged(step.path):
            survey.problems.append(f"{step.path} is damaged. Delete it, and it is trained again.")

    workload = Workload(catalogue, shapes, due, survey)
    for study, of_study in planned.items():
        workload.add(study, of_study)
    untimed = [UNTIMED[step.module] for step in due if step.module in UNTIMED]
    survey.untimed = list(dict.fromkeys(untimed))
    survey.light_jobs = _light_jobs(due, [experiments[n] for n in scope if n not in ANALYSES])
    survey.write(output)


def _prepare_small_data(catalogue: Catalogue, due: list[Step], survey: Survey) -> None:
    """Download and prepare the small data sets. A step whose input has failed is not tried."""
    survey.problems += status.unused_data_dir(catalogue, due)
    for step in due:
        if step.module in QUICK and not missing(step.arguments):
            with survey.noting():
                make(catalogue, step)


def _light_jobs(due: list[Step], experiments: list[Experiment]) -> int:
    """Count the jobs that train nothing: other steps, and the metrics and figures after them."""
    if not due:
        return 0
    count = sum(not step.is_run for step in due)
    for experiment in experiments:
        count += len(experiment.study.measurements) + len(experiment.study.figures)
    return count


def _shapes(
    catalogue: Catalogue, steps: list[Step], survey: Survey, scratch: Path
) -> dict[Step, Shape]:
    """Return the shape of each set of images among the steps, if its data is at hand.

    The bytes and the packing time of images that are still to be prepared are added to `survey`.
    `steps` lists each step after its inputs, so an original comes before its resized version.
    """
    shapes = {}
    for step in steps:
        with survey.noting():
            if step in catalogue.shapes:  # A user's images, which are listed but perhaps not read.
                listed = catalogue.shapes[step]
                shapes[step] = Shape(rows=listed.rows, classes=listed.classes, side=listed.side)
                if not step.is_stored():  # Their pixels are kept twice: in a cache, and as a whole.
                    survey.data_bytes += 2 * listed.rows * 3 * listed.side**2
            elif step.module == "data.resized" and step.arguments["data"] in shapes:
                original = shapes[step.arguments["data"]]
                shapes[step] = original.model_copy(update={"side": step.arguments["side"]})
            elif step.module in SMALL_IMAGES and step.is_stored():
                rows, side = files.load(step.path, "images").shape[:2]
                classes = files.load_record(step.path)["classes"]
                shapes[step] = Shape(rows=rows, classes=classes, side=side)
            elif step.module == "data.imagenet.store":
                shapes[step] = _pack_sample(catalogue, step, survey, scratch / step.name)
    return shapes


def _name_data_sets(catalogue: Catalogue, shapes: dict[Step, Shape], survey: Survey) -> None:
    """Say which parts of the studies' data sets are at hand, under the names that tables use."""
    names = {}
    for dataset in catalogue.datasets.values():
        for part, images in dataset.parts.items():
            names[images] = f"{dataset.name}-{part}"
    found = [f"{names[step]} ({shape.rows:,})" for step, shape in shapes.items() if step in names]
    if found:
        survey.passed.append(f"Images: {', '.join(dict.fromkeys(found))}.")


def _pack_sample(catalogue: Catalogue, store: Step, survey: Survey, scratch: Path) -> Shape:
    """Pack a few of ImageNet's photographs, and scale their time and bytes to all that are left.

    An `index` lists the photographs, each of the `shards` packs a part of them, and `store` joins
    the shards. The same three are made here of a sample, under `scratch`. Runs are timed on it.
    """
    index = store.arguments["index"]
    shards = store.arguments["shards"]
    sample_index = scratch / "index.npz"
    sample_shard = scratch / "shard.npz"
    sample_store = scratch / "store.npz"

    make(catalogue, index)
    arrays = files.load_all(index.path)
    record = files.load_record(index.path)
    count = len(arrays["labels"])
    rows = np.unique(np.linspace(0, count - 1, SAMPLE).astype(int))
    for key, array in arrays.items():
        if len(array) == count:  # It has an entry for each photograph.
            arrays[key] = array[rows]
    files.save(sample_index, arrays, record)

    started = time.monotonic()
    as_one_shard = {"index": sample_index, "shard": 0, "shards": 1, "output": sample_shard}
    calls.call(shards[0].module, encode(shards[0].arguments) | as_one_shard)
    seconds = time.monotonic() - started

    share_left = sum(not shard.is_stored() for shard in shards) / len(shards)
    samples_left = share_left * count / len(rows)
    survey.packing_seconds += seconds * samples_left
    survey.data_bytes += sample_shard.stat().st_size * samples_left

    joining = {"index": sample_index, "shards": [sample_shard], "output": sample_store}
    calls.call(store.module, joining)
    return Shape(rows=count, classes=record["classes"], sample=sample_store)


def _load_models(due: list[Step], survey: Survey) -> None:
    """Load each pretrained model that the steps need."""
    sources = []
    for step in due:
        if step.module in FEATURES:
            sources.append(step.arguments.get("model"))
        elif step.is_run:
            sources.append(step.spec.pretrained)
    # A source's `place` is the model's name or folder. A step with no such model has None.
    for model in dict.fromkeys(source.place for source in sources if source):
        from learnorder.training.pretrained import load_model  # It imports torch.

        with survey.noting():
            load_model(model)
            survey.passed.append(f"Pretrained model: {model}.")
