"""The run form's fields. Prefect draws unions badly, so a blank value stands for None."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Literal

from evalcore.core.seam.registry import PROBLEMS
from evalcore.locale.languages import Language
from evalcore.spec.model import MethodName, MetricName, ModelName, Spec
from evalcore.spec.shorthand import SCORE_KEYS

if TYPE_CHECKING:
    LanguageMenu = str
    MethodMenu = str
    MetricMenu = str
    ModelMenu = str
    ProblemMenu = str
else:
    LanguageMenu = Literal["default", Language]
    MethodMenu = Literal["default", MethodName]
    MetricMenu = Literal["default", MetricName]
    ModelMenu = ModelName
    ProblemMenu = Literal[("default", *PROBLEMS)]


def filled(**fields: Any) -> dict[str, Any]:
    """The text fields, lists and numbers that override the spec."""
    tidy = {k: value.strip() if isinstance(value, str) else value for k, value in fields.items()}
    return {key: value for key, value in tidy.items() if value}


def chosen(**fields: str) -> dict[str, Any]:
    """The drop-downs that override the spec."""
    return {key: value for key, value in fields.items() if value != "default"}


def in_form_terms(message: str, fields: Collection[str]) -> str:
    """A remedy names a flag, which the form has as a field or as a key of `options`."""

    def field(flag: re.Match[str]) -> str:
        if (key := flag[1].replace("-", "_")) in fields:
            return f"`{key}`"
        is_key = key in Spec.model_fields or key in SCORE_KEYS
        return f"`{key}` (in `options`)" if is_key else flag[0]

    return re.sub(r"(?<![\w'/-])--([a-z][a-z-]*)", field, message)
