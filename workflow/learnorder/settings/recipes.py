"""Expand a section's `recipe: NAME` to the values of that entry of `recipes`.

The settings are merged from *layers*: the defaults, the scale's file, and the user's. Each layer is
expanded before they are merged. So `recipe: {lr: 0.1}` changes one value of the earlier layers'
recipe, while `recipe: {name: adamw, lr: 0.1}` starts afresh from the recipe `adamw`.
"""

from collections.abc import Mapping
from typing import Any

from learnorder.core.plugins import suggestion
from learnorder.errors import UserError
from learnorder.settings.spec import Recipe

DEFAULTS = {
    key: field.default for key, field in Recipe.model_fields.items() if not field.is_required()
}


def with_recipes_spelt_out(layer: Mapping, recipes: Mapping) -> dict:
    """Replace each `recipe: NAME` and `recipe: {name: NAME, ...}` by all the keys of that recipe.

    Every key is then set, so a named recipe inherits nothing from an earlier layer's recipe for the
    same section.
    """
    spelt_out = {}
    for key, value in layer.items():
        if key == "recipe":
            spelt_out[key] = _spelt_out(value, recipes)
        elif isinstance(value, Mapping) and key != "recipes":
            spelt_out[key] = with_recipes_spelt_out(value, recipes)
        else:
            spelt_out[key] = value
    return spelt_out


def _spelt_out(recipe: Any, recipes: Mapping) -> Any:
    """Return all values of a recipe that has a name. Return any other recipe as it is."""
    if isinstance(recipe, str):
        recipe = {"name": recipe}
    if not isinstance(recipe, Mapping) or "name" not in recipe:
        return recipe
    changes = dict(recipe)
    name = str(changes.pop("name"))
    if not isinstance(recipes, Mapping) or not isinstance(recipes.get(name), Mapping):
        raise UserError(f"'{name}' is not among the recipes. {suggestion(name, recipes)}")
    return {**DEFAULTS, **recipes[name], **changes}
