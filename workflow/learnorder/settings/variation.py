"""Compare a user's settings with those that are shipped for their scale, or for the papers.

`changes` lists what the user has changed, such as {"cscore.recipe.lr": 0.003}, for the provenance
and the tables' notes. The *plain* settings are the user's with those changes undone. The target
`compare` measures a variation against them.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from learnorder.settings import bundle
from learnorder.settings.machine import Machine
from learnorder.settings.model import Settings
from learnorder.settings.own import OwnSettings
from learnorder.settings.studies import Ordering

# The top-level keys that say where and how the work is done. Any other can change a study's result.
LOCAL_KEYS = {
    *Machine.model_fields,
    *OwnSettings.model_fields,
    "data_dir",
    "download",
    "figure_style",
    "imagenet_dir",
    "keep_old_runs",
    "pathvars",
    "photo_resources",
    "recipes",
    "resources",
    "runs_from",
    "scale",
    "slurm",
    "tag",
}
# The keys inside a study's section that only divide its runs among jobs.
JOB_SIZE_KEYS = {"folds_per_job", "models_per_job"}


@cache
def _shipped(scale: str) -> Settings:
    return bundle.shipped(bundle.root(), {"scale": scale})


def plain(settings: Settings) -> Settings:
    """Return `settings` with the studies reset to the scale's shipped values, and no tag.

    The other `LOCAL_KEYS`, such as folders and machine settings, keep the user's values.
    """
    shipped = {key: value for key, value in _shipped(settings.scale) if key not in LOCAL_KEYS}
    return settings.model_copy(update=shipped | {"tag": None})


def plain_on_users_images(settings: Settings) -> Settings:
    """Like `plain`, but keep a user's own data set in the cscore and ordering studies."""
    base = plain(settings)

    cscore = settings.cscore
    if not (cscore.source.is_shipped and cscore.target.is_shipped):
        data = {key: getattr(cscore, key) for key in ("source", "unseen", "scores", "rows")}
        base = base.model_copy(update={"cscore": base.cscore.model_copy(update=data)})

    ordering = settings.ordering
    if not ordering.dataset.is_shipped:
        data = {key: getattr(ordering, key) for key in ("dataset", "rows")}
        base = base.model_copy(update={"ordering": base.ordering.model_copy(update=data)})
    return base


def is_papers(settings: Settings, section: str, *free: str) -> bool:
    """Whether a section has the paper's values, in all but the `free` keys."""
    ours = getattr(settings, section).model_dump(exclude=set(free))
    papers = getattr(_shipped("paper"), section).model_dump(exclude=set(free))
    return ours == papers


def papers_grid() -> Ordering:
    """Return the settings of the ordering study as its paper gives them."""
    return _shipped("paper").ordering


def changes(settings: Settings) -> dict[str, Any]:
    """Return the value of each dotted key that differs from the scale's shipped value.

    If a recipe is closer to one of the named `recipes` than to the shipped one, it is reported as
    that name, plus the keys that differ from the named recipe. For example:
    {"cscore.recipe": "adamw", "cscore.recipe.epochs": 50}. The name that the user typed is no
    longer known here, since it was expanded when the settings were read.
    """
    ours = settings.model_dump(mode="json", exclude=LOCAL_KEYS)
    shipped = _shipped(settings.scale).model_dump(mode="json")
    # Each of a user's comparisons starts from the values of the `orders` study.
    shipped["comparisons"] = dict.fromkeys(settings.comparisons, shipped["orders"])
    recipes = {name: recipe.model_dump(mode="json") for name, recipe in settings.recipes.items()}

    found: dict = {}
    for key, value, shipped_value in _values_side_by_side(ours, shipped):
        if key.endswith(".recipe") and isinstance(value, dict) and isinstance(shipped_value, dict):
            found |= _recipe_changes(key, value, shipped_value, recipes)
        elif value != shipped_value:
            # The result is passed to a job, and None would be dropped on the way.
            found[key] = "null" if value is None else value
    return found


def _values_side_by_side(
    ours: dict, shipped: dict, prefix: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """Yield each dotted key of `ours`, its value, and the shipped value.

    A recipe is yielded whole, and so is a plug-in whose name differs from the shipped one's.
    """
    for key, value in ours.items():
        if key in JOB_SIZE_KEYS:
            continue
        other: Any = shipped.get(key)
        are_sections = isinstance(value, dict) and isinstance(other, dict)
        if are_sections and key != "recipe" and value.get("name") == other.get("name"):
            yield from _values_side_by_side(value, other, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value, other


def _recipe_changes(place: str, recipe: dict, shipped: dict, named: Mapping[str, dict]) -> dict:
    """Describe `recipe` by its changes to the `shipped` one, or to a `named` one that is nearer."""
    found = {}
    differing = _differing_values(recipe, shipped)
    nearest = min(named, key=lambda name: len(_differing_values(recipe, named[name])))
    differing_from_nearest = _differing_values(recipe, named[nearest])
    if len(differing_from_nearest) < len(differing):
        found[place] = nearest
        differing = differing_from_nearest
    return found | {f"{place}.{key}": value for key, value in differing.items()}


def _differing_values(recipe: dict, other: dict) -> dict:
    return {key: value for key, value in recipe.items() if value != other[key]}
