"""Plan a training run. A user's network or loss is tried out here, before any job starts.

Planning trains nothing. It gives a `Step`, which names the run's file by its settings and by the
versions of its stages. A stage's version covers all that it imports, but not the modules that it
loads by name, such as the network or Muon. `_stages` lists those, so that an edit to one of them
outdates only the runs that use it.

The `Catalogue` holds what one command has planned so far. Its `tried` remembers the user's networks
and losses that have passed, since many runs share each.
"""

from dataclasses import replace

from learnorder.core import plugins
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import RunSpec
from learnorder.planning.steps import TRAINING, Source, Step
from learnorder.planning.user_code import code_digest
from learnorder.settings.plugged import JOINT
from learnorder.settings.spec import Objective


def plan_run(catalogue: Catalogue, study: str, name: str, spec: RunSpec) -> Step:
    """Plan one run, under results/runs/<study>/. `Plan.train` then gives it to a job.

    Raises:
        UserError: If a user's network or loss cannot be used.
    """
    if spec.objective.is_users:
        _try_loss(catalogue, spec.objective)
    if spec.network.is_users:
        spec = replace(spec, network_source=_try_network(catalogue, spec))
    if test_names := _test_names(catalogue, spec):
        # With no content, the names stay out of the run's identity: a folder may be renamed.
        spec = replace(spec, test_names=Source(test_names, content=None))
    return catalogue.plan.step(TRAINING, f"runs/{study}", name, _stages(spec), spec=spec)


def _test_names(catalogue: Catalogue, spec: RunSpec) -> dict[str, str]:
    """Map test sets' keys to their names in tables, where the two differ, as for a user's path."""
    names = {}
    for key in spec.tests or {}:
        for dataset in catalogue.datasets.values():
            # A test set's key may add a suffix to its data set's key, as a validation set's does.
            if dataset.name != dataset.key and key.startswith(dataset.key):
                names[key] = dataset.name + key.removeprefix(dataset.key)
    return names


def _stages(spec: RunSpec) -> list[str]:
    """Return the stages that this run loads by name. `network_source` covers a user's network."""
    network = "_own" if spec.network.is_users else spec.network.name
    stages = [plugins.stage("networks", network), plugins.stage("objectives", spec.objective.name)]
    if spec.objective.is_users:
        stages.append(plugins.stage("objectives", "_own"))
    if spec.augmentation.crop:
        stages.append("training.photos.feed")
    if spec.recipe.optimizer == "muon":
        stages.append("training.muon")
    if spec.dynamics:
        stages.append("training.recorder")
    if spec.grab:
        stages.append("training.grab")
    if spec.listening:
        stages.append(plugins.stage("orders", spec.listening.kind))
    return stages


def _try_loss(catalogue: Catalogue, objective: Objective) -> None:
    """Call a user's loss on a made-up batch, once for each command."""
    key = objective.model_dump_json()
    if key not in catalogue.tried:
        catalogue.tried[key] = code_digest(objective.name)  # Raises if the module is missing.
        from learnorder.training.objectives import _own  # Only a user's code needs torch here.

        _own.try_out(objective)


def _try_network(catalogue: Catalogue, spec: RunSpec) -> str:
    """Try a user's network, and return the digest of its code and of the weights that it loads."""
    network = spec.network
    shape = catalogue.shape(spec.train.data)
    side = spec.augmentation.crop or shape.side
    # The network has one output for each bin, one for a score, or one for each class.
    outputs = spec.objective.bins or 1
    if spec.objective.name in ("classes", JOINT):
        outputs = shape.classes

    key = f"{network.model_dump_json()} {side} {outputs}"
    if key not in catalogue.tried:
        code_digest(network.name)  # Called for its error, if the module is missing.
        from learnorder.training.networks import _own  # Only a user's code needs torch here.

        _own.try_out(network, side, outputs)
        catalogue.tried[key] = _own.source(network, side, outputs)
    return catalogue.tried[key]
