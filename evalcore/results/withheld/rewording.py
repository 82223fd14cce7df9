"""Changing the values in a result's sentences, whose own words stay to be translated."""

from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass, replace
from typing import Any

from evalcore.core.disclosure import MASK
from evalcore.core.messages import Message
from evalcore.formats.base import Stored
from evalcore.formats.result import Result

# Those with sentences that may repeat a level or an error.
_PARTS = ("verdict", "models", "findings", "gates", "changes", "drift")


def reworded(result: Result, change: Callable[[Message], Message]) -> Result:
    def changed(value: Any) -> Any:
        if isinstance(value, Message):
            return change(value)
        if isinstance(value, Stored):
            return value.model_copy(update={key: changed(own) for key, own in value})
        if is_dataclass(value) and not isinstance(value, type):
            return replace(
                value, **{f.name: changed(getattr(value, f.name)) for f in fields(value)}
            )
        if isinstance(value, dict):
            return {key: changed(own) for key, own in value.items()}
        return [*map(changed, value)] if isinstance(value, list) else value

    return result.model_copy(update={key: changed(getattr(result, key)) for key in _PARTS})


def without_levels(message: Message, levels: Collection[str]) -> Message:
    """Only where it quotes them, since a level may be spelt as one of its numbers is."""

    def masked(value: Any, is_quoted: bool = False) -> Any:
        if isinstance(value, list):
            return [*map(masked, value)]
        if is_quoted and str(value) in levels:
            return MASK
        return without_levels(value, levels) if isinstance(value, Message) else value

    values = {key: masked(own, f"'{{{key}}}'" in message.id) for key, own in message.values.items()}
    return Message(message.id, values, message.plural)
