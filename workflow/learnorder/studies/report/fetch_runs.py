"""Copy runs that were trained elsewhere into this folder's store, if they are the planned ones.

`add_reference` calls this before it measures. The *store* is this folder's results/. A step's file
lies there as <name>-<digest of its settings>/<digest of its code>.npz, such as
bpr-seed0-1a2b/3c4d.npz, and its *identity* here is the name of that folder. A file is copied under
its own name, so a run of older code stays recognisable as one.

A run is found by its name, and accepted if its recorded settings are the planned ones. Comparing
those, and not only the identities, lets a refusal say which setting differs.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from learnorder.core import files
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import Step, encode, steps_behind
from learnorder.reporting import copy
from learnorder.settings.spec import Run
from learnorder.studies.experiment import Experiment

BULKY = ("data.images", "data.imagenet.pack")  # These are prepared anew, and never copied.


def _identity(file: str | Path) -> str:
    """Return the name of a stored file's folder, which is the same on every machine."""
    return Path(file).parent.name


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, object]:
    """Return a run's settings by dotted key, with each stored file reduced to its identity."""
    flat: dict[str, object] = {}
    for name, value in settings.items():
        key = prefix + name
        if isinstance(value, Mapping):
            flat |= _flattened(value, f"{key}.")
        elif key == "orders":
            flat[key] = [_identity(order) for order in value]
        elif key == "pretrained":
            # Its path may differ between machines, and the run's identity covers its content.
            continue
        elif str(value).endswith(".npz"):
            flat[key] = _identity(value)
        else:
            flat[key] = value
    return flat


def _difference(run: Step, file: Path) -> str | None:
    """Say how a stored run differs from the planned one, or return None if it does not."""
    # A run's record holds its settings as a `Run` without defaults, so give the plan's that form.
    planned = Run.model_validate(encode(run.spec))
    wanted = _flattened(planned.model_dump(mode="json", exclude_defaults=True))
    found = _flattened(files.load_record(file)["settings"])
    differing = [key for key in wanted | found if wanted.get(key) != found.get(key)]
    if not differing:
        # The pretrained model is the one part of an identity that `_flattened` leaves out.
        is_same = _identity(file) == _identity(run.path)
        return None if is_same else "its pretrained model differs"
    # A setting that the user typed says more than the identity of the data or of an order.
    typed = [key for key in differing if not key.startswith(("train.", "tests.", "order"))]
    key = (typed or differing)[0]
    return f"{key} is {found.get(key, 'off')}, not {wanted.get(key, 'off')}"


def _files_by_name(source: Path) -> dict[str, list[Path]]:
    """Return the stored files under a folder, by the names of the steps that made them."""
    by_name: dict[str, list[Path]] = {}
    for file in sorted(source.rglob("*.npz")):
        name, _, _digest = _identity(file).rpartition("-")
        by_name.setdefault(name, []).append(file)
    return by_name


def fetch(catalogue: Catalogue, experiments: Iterable[Experiment], source: Path) -> list[str]:
    """Copy what the experiments need from the folder `source` to the store.

    Returns:
        A line for each refused run: one that has a planned run's name, but different settings.
    """
    offered = _files_by_name(source)
    planned = {_identity(run.path) for run in catalogue.plan.training}
    refused = []
    for step in steps_behind([experiment.measure.arguments for experiment in experiments]):
        if step.module in BULKY:
            continue
        candidates = offered.get(step.name, [])
        if step in catalogue.plan.training:
            # A curriculum's order has the same name as its run, but no settings.
            candidates = [file for file in candidates if "settings" in files.load_record(file)]
            differences = {file: _difference(step, file) for file in candidates}
            accepted = [file for file in candidates if not differences[file]]
            # Another study may plan a run of the same name. Do not report that run as refused.
            unplanned = [file for file in candidates if _identity(file) not in planned]
            if unplanned and not accepted:
                refused.append(f"{_identity(unplanned[0])}: {differences[unplanned[0]]}")
        else:  # An input of the runs or of the measuring, such as an order or some scores.
            accepted = [file for file in candidates if _identity(file) == _identity(step.path)]
        for file in accepted:
            target = step.path.with_name(file.name)
            if not target.exists():
                copy.main(file, target)
    return refused
