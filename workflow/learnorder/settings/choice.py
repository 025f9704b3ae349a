"""The one typed value for a setting that names a plug-in: a shipped one, or a user's function.

Each of these is a valid `network`, and becomes a subclass of `Choice`:

    resnet18                             name="resnet18"
    {name: swift, width: 8}              name="swift", and the subclass's own field `width`
    {name: "nets:build", channels: 8}    name="nets:build", options={"channels": 8}

The settings are read with every value as text, and pydantic converts each to its field's type.
Options have no declared type, so `typed_option` goes by how they are written.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from learnorder.core import plugins
from learnorder.core.files import digest

# These cover what JSON refuses, such as +1, .5 and 5. But 007 is no number: it may be a name.
WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)")
NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


class Strict(BaseModel):
    # The base of all settings. It refuses unknown keys, NaN and infinity, and cannot be changed.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def typed_option(value: Any) -> Any:
    """Parse the numbers and booleans in a plug-in's options, which the settings give as text."""
    if isinstance(value, dict):
        return {key: typed_option(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed_option(item) for item in value]
    if not isinstance(value, str):
        return value
    if value in ("True", "TRUE", "False", "FALSE"):  # JSON knows only the lower case.
        return value.lower() == "true"
    if WHOLE_NUMBER.fullmatch(value):
        return int(value)
    if NUMBER.fullmatch(value):
        return float(value)
    try:
        return json.loads(value)
    except ValueError:
        return value


class Choice(Strict):
    """A plug-in, written as its name or as a mapping with a `name`.

    Beside a user's `package.module:function`, all further keys are options for that function.
    """

    FOLDER: ClassVar[str]  # The kind of plug-in, such as "networks".
    SHIPPED_TAKE_OPTIONS: ClassVar[bool] = False  # Whether `options` reach a shipped one too.

    name: str
    options: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _gather_options(cls, given: Any) -> Any:
        """Expand a bare name to a mapping. Move a user's function's extra keys under `options`."""
        if isinstance(given, str | int):  # Snakemake turns a folder named 2024 into a number.
            return {"name": str(given)}
        if not isinstance(given, Mapping):
            return given
        if given.get("options") is None:  # `options: null` means that there are none.
            given = {key: value for key, value in given.items() if key != "options"}
        elif not isinstance(given["options"], Mapping):
            raise ValueError("give options as keys and values, as in {key: value}")
        if not plugins.users_function(str(given.get("name"))):
            return given
        fields = {key: value for key, value in given.items() if key in cls.model_fields}
        further = {key: value for key, value in given.items() if key not in cls.model_fields}
        # What is under `options` has its types already, as in a record that is read back.
        options = {**fields.get("options", {}), **typed_option(further)}
        return fields | {"options": options}

    @model_validator(mode="after")
    def _takes_its_options(self) -> Self:
        if self.options and not self.is_users and not self.SHIPPED_TAKE_OPTIONS:
            raise ValueError(f"options are for a function of your own, and {self.name} takes none")
        return self

    @field_validator("name")
    @classmethod
    def _known(cls, name: str) -> str:
        return cls.checked_name(name)

    @classmethod
    def checked_name(cls, name: str) -> str:
        """Return `name`, or raise `ValueError` if it names no plug-in of this kind."""
        return plugins.known(cls.FOLDER, name)

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        """Let the JSON schema accept a bare name, and a mapping with further keys."""
        fields = handler.resolve_ref_schema(handler(core))
        mapping = fields | {"additionalProperties": True}
        return {"anyOf": [{"type": "string"}, mapping]}

    @property
    def is_users(self) -> bool:
        """Whether it names a user's function."""
        return plugins.users_function(self.name) is not None

    @property
    def label(self) -> str:
        """Its name in tables and figures, such as `hinge:loss(margin=0.2)`."""
        if not self.options:
            return self.name
        options = ", ".join(f"{key}={value}" for key, value in sorted(self.options.items()))
        return f"{self.name}({options})"

    @property
    def file_name(self) -> str:
        """Its name in a path, such as `hinge.loss.3fa2c1`. The digest stands for the options."""
        name = self.name.replace(":", ".")
        return f"{name}.{digest(self.options)[:6]}" if self.options else name


class Named(Choice):
    """A choice that is serialised as its bare name, unless another of its fields is set."""

    @model_serializer(mode="wrap")
    def _name_alone(self, handler: SerializerFunctionWrapHandler) -> Any:
        # `model_construct` gives every other field its default.
        is_plain = self == type(self).model_construct(name=self.name)
        return self.name if is_plain else handler(self)
