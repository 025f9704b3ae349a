"""Settings that name a plug-in. Their further keys are options for its function.

Take the predictor `{kind: "centre:predict", space: pixels, power: 1}`. `kind` names the function,
and `space` is a field of `Predictor`. `power` is not, so it is an option: the function is called as
`predict(evidence, power=1)`. Validation compares that call with the function's signature, so that a
mistake shows before any job starts.
"""

import inspect
import re
from collections.abc import Iterable
from typing import Annotated, Any, Final, Generic, Literal, Self, TypeVar

from pydantic import ConfigDict, Field, model_validator

from learnorder.core import plugins
from learnorder.settings.choice import Named, typed_option
from learnorder.settings.fields import Changes, Name, Several, Text, check_function
from learnorder.settings.spec import Count, Strict

T = TypeVar("T")
JOINT: Final = "joint"  # The loss that trains one network on both the classes and the C-scores.


class Plugged(Strict):
    """A section whose unknown keys are options for a plug-in's function."""

    model_config = ConfigDict(extra="allow")

    @property
    def options(self) -> dict[str, Any]:
        return typed_option(self.model_extra)

    def check(self, folder: str, name: str, leading: int, offered: Iterable[str]) -> None:
        """Make sure that the plug-in can be called with these options.

        Args:
            folder: The kind of plug-in, such as "orders".
            name: A shipped name, or `package.module:function`.
            leading: How many arguments the workflow passes by position.
            offered: The arguments that it passes by name, if the function has such a parameter.
        """
        check_function(folder, name, self.options, leading, offered, type(self).model_fields)


class OrderKind(Plugged):
    """One of the orders that the `orders` study compares."""

    kind: str

    @model_validator(mode="after")
    def _fits(self) -> Self:
        offered = ["scores", "batch_size", "epoch", "epochs"]
        self.check("orders", self.kind, leading=2, offered=offered)
        function = plugins.function("orders", self.kind)
        # A class is an order that follows the training. It has `listens` from its base class.
        if inspect.isclass(function) and not hasattr(function, "listens"):
            raise ValueError(f"the class {self.kind} must derive from learnorder.samplers.Order")
        return self


class Method(Named):
    """A loss of the cscore study: one of the paper's methods, or a user's function."""

    @staticmethod
    def is_name(name: str) -> bool:
        """Return whether this is one of the paper's methods, or has the form of a user's loss."""
        is_papers = re.fullmatch(r"bpr|regression|bins-([2-9]|[1-9]\d{1,2})", name)
        return bool(is_papers or plugins.users_function(name))

    @classmethod
    def checked_name(cls, name: str) -> str:
        if not cls.is_name(name):
            raise ValueError(
                f"'{name}' is not a method. Use bpr, regression, bins-2 to bins-999, or your own "
                "loss as package.module:function."
            )
        return name

    @property
    def bins(self) -> int | None:
        """The number in a name such as `bins-5`, or None for any other method."""
        if not self.name.startswith("bins-"):
            return None
        return int(self.name.removeprefix("bins-"))


class Predictor(Plugged):
    """One way to predict C-scores. docs/extending.md explains its keys."""

    kind: str
    space: Name | None = None  # A backbone, whose features it reads.
    k: Annotated[int, Field(ge=1, le=200)] | None = None  # The number of neighbours.
    # Which of the scores that are recorded during a training it takes.
    measure: Literal["confidence", "variability", "aum", "el2n", "forgetting"] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    seeds: Count = 1  # Its result is the mean over this many seeds, starting at `seed`.
    of: tuple[Text, ...] = ()  # For a blend: the predictors that it combines.
    loss: Literal["joint"] | Method | None = None  # For a network that learns the C-scores.
    clusters: Name | None = None  # A backbone, whose clusters take the place of the labels.
    training: Changes | None = None  # Changes to the settings of the networks that it trains.

    @property
    def uses(self) -> set[str]:
        """The inputs that the plug-in's module asks for, such as "features"."""
        return set(plugins.declared("predictors", self.kind, "USES") or ())

    @property
    def needs_labels(self) -> bool:
        """Whether the plug-in reads the labels of the examples that it scores."""
        # A module that does not say gives None, and is taken to read them.
        return plugins.declared("predictors", self.kind, "NEEDS_LABELS") is not False

    @model_validator(mode="after")
    def _fits(self) -> Self:
        offered = [key for key in ("k", "measure") if getattr(self, key)]
        self.check("predictors", self.kind, leading=1, offered=offered)
        if self.uses & {"features", "neighbours", "support"} and not self.space:
            raise ValueError("it needs a value for 'space'")
        if "parts" in self.uses and not self.of:
            raise ValueError("it needs a value for 'of'")
        if "trained" in self.uses and not self.loss:
            raise ValueError("it needs a value for 'loss'")
        return self


class Methods(Strict, Generic[T]):
    """The methods that a study compares, by name.

    Setting a method to null removes it. `only`, if given, selects the ones to run.
    """

    methods: dict[Name, T | None]
    only: Several[Text] | None = None

    @property
    def names(self) -> list[str]:
        """The names of the methods that have not been removed."""
        return [name for name, method in self.methods.items() if method]

    def find(self, name: str) -> T | None:
        """Return the method that has this name, if any."""
        return self.methods.get(name)

    def named(self, name: str) -> T:
        """Return the method that has this name, or raise `ValueError`."""
        method = self.find(name)
        if not method:
            hint = plugins.suggestion(name, self.names)
            raise ValueError(f"'{name}' is not among the methods. {hint}")
        return method

    @property
    def chosen(self) -> dict[str, T]:
        """The methods to compare: those of `only`, or else all."""
        return {name: self.named(name) for name in self.only or self.names if self.find(name)}

    @model_validator(mode="after")
    def _only_known(self) -> Self:
        for name in self.only or ():
            try:
                self.named(name)
            except ValueError as error:
                raise ValueError(f"only: {error}") from None
        return self
