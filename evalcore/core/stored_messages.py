"""How a stored document keeps its sentences as data.

Each field holds the English text. The document's `messages` gives the id and the values of each
such text, once. A text that it does not list, as in an older run, stays English.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from pydantic_core import core_schema

from evalcore.core.messages import Message, verbatim

Described = dict[str, Any]

# Of the document that is being read or written: each text's description.
_table: ContextVar[dict[str, Described] | None] = ContextVar("messages", default=None)


@contextmanager
def using_table(table: dict[str, Described]) -> Iterator[dict[str, Described]]:
    token = _table.set(table)
    try:
        yield table
    finally:
        _table.reset(token)


def field_schema() -> core_schema.CoreSchema:
    text = core_schema.str_schema()
    return core_schema.no_info_plain_validator_function(
        _read,
        json_schema_input_schema=text,
        serialization=core_schema.plain_serializer_function_ser_schema(_write, return_schema=text),
    )


def described(message: Message) -> Described:
    values = {name: _described_value(value) for name, value in message.values.items()}
    return {"id": message.id, "values": values} | (
        {"plural": message.plural} if message.plural else {}
    )


def rebuilt(description: Mapping[str, Any]) -> Message:
    values = {name: _rebuilt_value(value) for name, value in description["values"].items()}
    return Message(description["id"], values, description.get("plural"))


def _read(text: Any) -> Message:
    if not isinstance(text, str):
        raise ValueError("it should be text")
    if isinstance(text, Message) or not (description := (_table.get() or {}).get(text)):
        return verbatim(text)
    try:
        message = rebuilt(description)
    except (AttributeError, LookupError, TypeError, ValueError):
        return verbatim(text)  # the text is what counts, and it is whole
    return message if message == text else verbatim(text)


def _write(text: str) -> str:
    table = _table.get()
    if table is not None and isinstance(text, Message) and text.id != verbatim("").id:
        table[str(text)] = described(text)
    return str(text)


def _described_value(value: Any) -> Any:
    if isinstance(value, Message):
        return described(value)
    if isinstance(value, list):
        return [*map(_described_value, value)]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _rebuilt_value(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_rebuilt_value, value)]
    return rebuilt(value) if isinstance(value, dict) else value
