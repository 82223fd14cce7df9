"""What the stored documents are built from. A kind's `stored.py` may import this, and not them."""

from typing import Any

from pydantic import (
    ConfigDict,
    SerializerFunctionWrapHandler,
    ValidatorFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from evalcore.core.messages import Message
from evalcore.core.seam.declaring import Declared
from evalcore.core.stored_messages import using_table


class Stored(Declared):
    # Refusing NaN here is what keeps the JSON strict and undefined values explicit.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Document(Stored):
    """A whole file. It gains the key `messages`, with the id and the values of each sentence."""

    @model_serializer(mode="wrap")
    def _with_messages(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        with using_table({}) as table:
            return write(self) | {"messages": table}

    @model_validator(mode="wrap")
    @classmethod
    def _from_messages(cls, keys: Any, read: ValidatorFunctionWrapHandler) -> Any:
        table = keys.get("messages") if isinstance(keys, dict) else None
        with using_table(table if isinstance(table, dict) else {}):
            return read(keys)


class Interval(Stored):
    """A score of some of the rows."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: Message | None = None


Intervals = dict[str, dict[str, Interval]]  # model -> metric -> score


class Curve(Stored):
    """A line, with a 95% band where one exists."""

    x: list[float]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None


class Scatter(Stored):
    x: list[float]
    y: list[float]
    weights: list[float] = []  # with a mean of 1
