"""The run form's fields. Prefect draws unions badly, so a blank value stands for None."""

from typing import TYPE_CHECKING, Any, Literal

from evalcore.records import Problem
from evalcore.spec.model import MethodName, MetricName, ModelName

if TYPE_CHECKING:
    MethodMenu = str
    MetricMenu = str
    ModelMenu = str
    ProblemMenu = str
else:
    MethodMenu = Literal["default", MethodName]
    MetricMenu = Literal["default", MetricName]
    ModelMenu = ModelName
    ProblemMenu = Literal["default", Problem]


def filled(**fields: Any) -> dict[str, Any]:
    """The text fields, lists and numbers that override the spec."""
    tidy = {k: value.strip() if isinstance(value, str) else value for k, value in fields.items()}
    return {key: value for key, value in tidy.items() if value}


def chosen(**fields: str) -> dict[str, Any]:
    """The drop-downs that override the spec."""
    return {key: value for key, value in fields.items() if value != "default"}
