"""How a stored document keeps its sentences as data.

Each field holds the English text. The document's `messages` gives the id and the values of each
such text, once. A text that it does not list, as in an older run, stays English.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from pydantic_core import core_schema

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


def field_schema(
    as_stored: Callable[[str, Described | None], str], to_store: Callable[[str], Described | None]
) -> core_schema.CoreSchema:
    def read(text: Any) -> str:
        if not isinstance(text, str):
            raise ValueError("it should be text")
        return as_stored(text, (_table.get() or {}).get(text))

    def write(text: str) -> str:
        if (table := _table.get()) is not None and text not in table and (data := to_store(text)):
            table[str(text)] = data
        return str(text)

    text = core_schema.str_schema()
    return core_schema.no_info_plain_validator_function(
        read,
        json_schema_input_schema=text,
        serialization=core_schema.plain_serializer_function_ser_schema(write, return_schema=text),
    )
