"""An arm of a comparison: a mapping of changes to a run, as a study or a user writes it.

Its keys are fields of a run, as `settings.spec.Run` lists them. For example, {} is the unchanged
run, and {"recipe": {"epochs": 3}, "grab": True} trains for 3 epochs with GraB, and keeps the rest
of the recipe.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from learnorder.core import plugins
from learnorder.errors import UserError
from learnorder.planning.runs import Listening, Rows, RunSpec
from learnorder.planning.shared import changed, first_fault
from learnorder.planning.steps import encode
from learnorder.settings.fields import Changes, Training
from learnorder.settings.layers import merge
from learnorder.settings.spec import Curves, Objective, Run, Subset

# Each arm's changes, by its name. The first arm is the baseline. If several columns of the table
# identify an arm, its name is a tuple with a value for each column.
Arms = Mapping[Any, Changes]

# The class of each field of a run that an arm may give as a plain mapping.
RECORDS = {
    "train": Rows,
    "objective": Objective,
    "listening": Listening,
    "subset": Subset,
    "curves": Curves,
}


def with_changes(base: RunSpec, changes: Changes, place: str) -> RunSpec:
    """Return the run with an arm's changes. A mapping changes only the keys that it has.

    Raises:
        UserError: If a change is not valid. The message starts with `place`, which names the arm.
    """
    if unknown := changes.keys() - Run.model_fields.keys():
        hint = plugins.suggestion(min(unknown), Run.model_fields)
        raise UserError(f"{place} changes '{min(unknown)}', which no run has. {hint}")

    # The network, the recipe and the augmentation are merged and validated as settings are.
    training = Training(network=base.network, recipe=base.recipe, augmentation=base.augmentation)
    to_training = {key: value for key, value in changes.items() if key in Training.model_fields}
    training = changed(training, to_training, place)

    # `train` and `tests` are mappings too, so they merge. Any other field is replaced whole.
    fields = merge({"train": base.train, "tests": base.tests}, changes)
    for key, value in fields.items():
        try:
            fields[key] = _as_record(key, value)
        except ValidationError as error:
            raise UserError(f"{place}: {key}.{first_fault(error)}") from None
        except TypeError as error:
            raise UserError(f"{place}: {key}: {error}.") from None
    spec = replace(base, **fields | dict(training))  # `training` wins over its bare changes.
    try:
        # The job validates this too, but a mistake should show before any job starts.
        Run.model_validate(encode(spec))
    except ValidationError as error:
        raise UserError(f"{place}: {first_fault(error)}") from None
    return spec


def _as_record(key: str, value: Any) -> Any:
    """Turn a mapping into the class of the run's field `key`. A test set of None is removed."""
    if not isinstance(value, Mapping):
        return value
    if key == "tests":
        return {name: Rows(**rows) for name, rows in value.items() if rows}
    if key in RECORDS:
        return RECORDS[key](**value)
    return value
