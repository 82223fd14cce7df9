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

_FLAG = re.compile(r"(?<![\w'/-])--([a-z][a-z-]*)(=-?\w+(?:\.\d+)?| \w[\w=]*)?", re.ASCII)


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
        key, rest = flag[1].replace("-", "_"), flag[2] or ""
        if not (declared := Spec.model_fields.get(key) or SCORE_KEYS.get(key)):
            return f"`{key}`{rest}" if key in fields else flag[0]
        where = "" if key in fields else " (in `options`)"
        is_value = rest.startswith("=") or re.fullmatch(r" (none|\d+|.+=.+)", rest)
        if is_value or repr(rest[1:]) in repr(declared.annotation):  # one of its choices
            return f"`{key}: {rest[1:]}`{where}"
        return f"`{key}`{where}{rest}"

    return _FLAG.sub(field, message) if fields else message
