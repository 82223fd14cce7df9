"""A sentence is data until it is shown.

A Message is its English text, so logs and tests use it as any string. It also keeps its id, which
is the English template, and its values. `translate` gives it in another language. Gluing it into
other text loses that, and gives a plain `str`, which mypy refuses where a Message is due.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from gettext import NullTranslations
from string import Formatter
from typing import Any, Self

from evalcore.core.chinese import set_together

_VERBATIM = "{text}"
_PARTS = "parts"  # the one value of a list, whose template puts {a} beside {b}
_catalogue: ContextVar[NullTranslations | None] = ContextVar("catalogue", default=None)


class Message(str):
    id: str
    values: Mapping[str, Any]  # users' text, numbers, and other messages
    plural: str | None  # the template for any `n` but 1

    def __new__(cls, id: str, values: Mapping[str, Any], plural: str | None = None) -> Self:
        template = plural if plural and values["n"] != 1 else id
        self = super().__new__(cls, _filled(template, values))
        self.id, self.values, self.plural = id, values, plural
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.id, self.values, self.plural)

    def with_texts(self, change: Callable[[str], str]) -> Message:
        """With each text among its values changed, at any depth. Its own words stay."""

        def changed(value: Any) -> Any:
            if isinstance(value, Message):
                return value.with_texts(change)
            if isinstance(value, list):
                return [*map(changed, value)]
            return change(value) if isinstance(value, str) else value

        return Message(self.id, {k: changed(v) for k, v in self.values.items()}, self.plural)

    def as_data(self) -> dict[str, Any]:
        """For JSON."""
        values = {name: _as_data(value) for name, value in self.values.items()}
        return {"id": self.id, "values": values} | ({"plural": self.plural} if self.plural else {})

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        values = {name: _from_data(value) for name, value in data["values"].items()}
        return cls(data["id"], values, data.get("plural"))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> Any:
        from evalcore.core.stored_messages import field_schema  # late, as workers need no pydantic

        return field_schema(_as_stored, _to_store)


def say(template: str, /, **values: object) -> Message:
    """The template is a literal, or the catalogue could not find it."""
    return Message(template, {name: _plain(value) for name, value in values.items()})


def say_counted(one: str, many: str, n: int, /, **values: object) -> Message:
    """A sentence whose words depend on the number `{n}`."""
    return Message(one, {name: _plain(value) for name, value in (values | {"n": n}).items()}, many)


def verbatim(text: object) -> Message:
    """Words that are not ours to translate: a library's error, a name, or an older run's text."""
    return text if isinstance(text, Message) else Message(_VERBATIM, {"text": str(text)})


def joined(pair: Message, parts: Iterable[object]) -> Message:
    """`pair` shows how two go together, as `say("{a}, {b}", a="", b="")` does."""
    items = [*map(_plain, parts)]
    return verbatim(items[0]) if len(items) == 1 else Message(pair.id, {_PARTS: items})


def translate(text: str) -> str:
    """In the language that is being spoken. Any other string stays as it is."""
    catalogue = _catalogue.get()
    if not isinstance(text, Message) or not catalogue or type(catalogue) is NullTranslations:
        return str(text)
    values = {name: _translated(value) for name, value in text.values.items()}
    if text.plural:
        return _set(catalogue.ngettext(text.id, text.plural, values["n"]), values)
    return _set(text.id if text.id == _VERBATIM else catalogue.gettext(text.id), values)


def catalogue() -> NullTranslations:
    return _catalogue.get() or NullTranslations()


@contextmanager
def speaking(language: NullTranslations | None) -> Iterator[None]:
    token = _catalogue.set(language)
    try:
        yield
    finally:
        _catalogue.reset(token)


def _as_stored(text: str, data: Mapping[str, Any] | None) -> Message:
    """The text is what counts: where its data do not give it, it stays English."""
    if data and not isinstance(text, Message):
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            if (message := Message.from_data(data)) == text:
                return message
    return verbatim(text)


def _to_store(text: str) -> dict[str, Any] | None:
    return text.as_data() if isinstance(text, Message) and text.id != _VERBATIM else None


def _as_data(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_as_data, value)]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.as_data() if isinstance(value, Message) else value


def _from_data(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_from_data, value)]
    return Message.from_data(value) if isinstance(value, dict) else value


def _translated(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_translated, value)]
    return translate(value) if isinstance(value, Message) else value


def _filled(template: str, values: Mapping[str, Any]) -> str:
    if isinstance(parts := values.get(_PARTS), list):
        return template.format(a="", b="").join(map(str, parts))
    return template.format_map(values)


def _set(template: str, values: Mapping[str, Any]) -> str:
    """Filled, with a space wherever two scripts meet."""
    if isinstance(parts := values.get(_PARTS), list):
        between = template.format(a="", b="")
        return set_together([piece for part in parts for piece in (between, str(part))][1:])
    pieces = []
    for words, name, form, conversion in Formatter().parse(template):
        value = Formatter().convert_field(values[name], conversion) if name else ""
        pieces += [words, format(value, form or "")]
    return set_together(pieces)


def _plain(value: object) -> object:
    """A message, a number or a string."""
    if isinstance(value, Message):
        return value
    value = value.item() if type(value).__module__ == "numpy" and hasattr(value, "item") else value
    return value if isinstance(value, int | float) else str(value)
