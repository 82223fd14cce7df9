"""The base of every group of spec keys. A field's description is its help text everywhere."""

import re
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

NO_COLUMN = ""  # `none`: false like an unset key, and yet an answer


class Options(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        ser_json_inf_nan="constants",  # a model's own settings may be NaN or infinite
    )


def split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in re.split("[,，]", value) if item.strip()]
    return [value] if isinstance(value, int | float) else value


def _spell_boolean(value: Any) -> Any:
    return str(value) if isinstance(value, bool) else value


def _column_or_none(value: Any) -> Any:
    if value == NO_COLUMN:
        raise ValueError("name a column, or write none")
    return NO_COLUMN if value is False or value in ("none", "None") else value


def _one_or_several(value: Any, one: ValidatorFunctionWrapHandler) -> Any:
    """Told apart here, so that a mistake gets one message and not one for each form."""
    if not (isinstance(value, list | tuple) and value):
        return one(value)
    return [*map(one, value)] if value[1:] else one(value[0])


# Text is not split here: only the table can tell whether a comma is part of a column's name.
if TYPE_CHECKING:
    OneOrSeveral = str | list[str]
else:
    OneOrSeveral = Annotated[
        str,
        WrapValidator(_one_or_several, json_schema_input_type=str | list[str]),
        PlainSerializer(lambda value: value, Any),
    ]
ColumnOrNone = Annotated[
    str, BeforeValidator(_column_or_none), PlainSerializer(lambda name: name or "none", str)
]
Label = Annotated[str, BeforeValidator(_spell_boolean)]
Names = Annotated[list[str], BeforeValidator(split_commas)]
