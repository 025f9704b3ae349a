"""Types that several sections of the configuration share.

`Order` and `DatasetChoice` each name a plug-in. From `Named` they have a `name`, the `options` for
its function, and `is_users`, which says that the name has the form `package.module:function`.
Validating such a setting imports the function, so that a mistake shows before any job starts.
"""

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from learnorder.core import plugins
from learnorder.errors import UserError
from learnorder.settings.choice import Named
from learnorder.settings.spec import Augmentation, Network, Recipe, Strict

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if not values or any(values.count(value) > 1 for value in values):
        raise ValueError("give one or more values, each of them once")
    return values


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _text(value: Any) -> Any:
    """Turn a number back into text. Snakemake reads `data_dir=2024` as a number."""
    return str(value) if isinstance(value, int | float) else value


# One or more distinct values. A single one needs no brackets.
Several = Annotated[list[T], BeforeValidator(_as_list), AfterValidator(_distinct)]
Text = Annotated[str, BeforeValidator(_text)]
Folder = Annotated[Path, BeforeValidator(_text), AfterValidator(Path.expanduser)]  # Or a file.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w-]*$")]
Studies = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]
Rate = Annotated[float, Field(gt=0)]
BatchSize = Annotated[int, Field(ge=2)]
# Overrides of another section's keys. They are validated as that section, when runs are planned.
Changes = dict[str, Any]


def check_function(
    folder: str,
    name: str,
    options: Mapping[str, Any],
    leading: int,
    offered: Iterable[str] = (),
    other_keys: Iterable[str] = (),
) -> None:
    """Make sure that a plug-in's function can be imported and called as it will be.

    Args:
        folder: The kind of plug-in, such as "orders".
        name: A shipped name, or `package.module:function`.
        options: The keyword arguments that the user gave.
        leading: How many positional arguments come before them.
        offered: The keyword arguments that the function gets only if it has such a parameter.
        other_keys: Further valid keys of the section, to suggest for a misspelt option.

    Raises:
        ValueError: If it cannot be. Pydantic expects this class of error from a validator.
    """
    plugins.known(folder, name)
    try:
        with plugins.blaming(f"{name} cannot be used"):
            function = plugins.function(folder, name)
            signature = inspect.signature(function)
        plugins.check_options(name, function, options, leading, other_keys)
        with plugins.blaming(f"{name} cannot be used"):
            # Binding checks only the number and the names of the arguments, so any values do.
            positional = [None] * leading
            keywords = plugins.asked(function, **dict.fromkeys(offered)) | dict(options)
            signature.bind(*positional, **keywords)
    except UserError as error:
        raise ValueError(str(error)) from None


class Order(Named):
    """An order of the examples for one epoch, which is fixed before training starts."""

    FOLDER = "orders"
    SHIPPED_TAKE_OPTIONS = True  # `_fits` compares them with the function's parameters.

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_function("orders", self.name, self.options, leading=2)  # arrange(pool, fold)
        if inspect.isclass(plugins.function("orders", self.name)):
            raise ValueError(f"{self.name} follows the training, so only orders.methods takes it")
        return self


class DatasetChoice(Named):
    """A shipped data set, a user's function, or the path of a user's images."""

    scores: Text | None = None  # "estimated", "published", or a table of paths and scores.
    image_size: Annotated[int, Field(ge=8, le=256)] | None = None  # Only for a user's path.

    @classmethod
    def checked_name(cls, name: str) -> str:
        shipped = plugins.names("datasets")
        exists = Path(name).expanduser().exists()
        if plugins.users_function(name) and exists:
            raise ValueError(
                f"'{name}' could be a function or a path. For the path, write ./{name}"
            )
        if name in shipped or plugins.users_function(name) or exists:
            return name
        raise ValueError(
            f"'{name}' is not among the datasets, and there is no such folder or file. "
            f"{plugins.suggestion(name, shipped)}"
        )

    @property
    def is_shipped(self) -> bool:
        return self.name in plugins.names("datasets")

    @property
    def path(self) -> Path | None:
        """Where the user's images are, or None for a shipped data set or a function."""
        return None if self.is_shipped or self.is_users else Path(self.name).expanduser()

    @property
    def has_photographs(self) -> bool:
        """Whether its images are large and of many sizes, as ImageNet's are, and so get cropped."""
        return self.is_shipped and bool(plugins.declared("datasets", self.name, "PHOTOGRAPHS"))

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.is_users:
            check_function("datasets", self.name, self.options, leading=1)  # read(part)
        if self.image_size and not self.path:
            raise ValueError(f"image_size is for a path, and {self.name} has a size of its own")
        if self.scores == "published" and not self.is_shipped:
            raise ValueError("for your own data, scores is estimated, or a table's path")
        if self.scores is not None and self.scores not in ("published", "estimated"):
            if not self.path:
                raise ValueError(f"for {self.name}, scores is published or estimated")
            if not Path(self.scores).expanduser().is_file():
                raise ValueError(f"scores: there is no file '{self.scores}'")
        return self


def check_crop(dataset: str, photographs: bool, augmentation: Augmentation) -> None:
    """Make sure that photographs are given a crop size, and that small images are not."""
    if photographs and not augmentation.crop:
        raise ValueError(f"augmentation.crop must be a size for {dataset}")
    if augmentation.crop and not photographs:
        raise ValueError(
            f"augmentation.crop must be null for {dataset}: it applies to ImageNet's photographs "
            "only, and other images are trained on whole"
        )


class Training(Strict):
    """The keys shared by every section that trains a network."""

    network: Network
    recipe: Recipe
    augmentation: Augmentation

    @model_validator(mode="after")
    def _warms_up_in_time(self) -> Self:
        if self.recipe.warmup_epochs > self.recipe.epochs:
            raise ValueError("recipe.warmup_epochs is more than recipe.epochs")
        return self
