"""Prefect's server gives one page of a listing, 200 items by default, and no sign of the rest."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


def every_page(read: Callable[..., Sequence[Item]], **query: Any) -> list[Item]:
    """All are read before the caller changes any, which would shift the later pages."""
    items: list[Item] = []
    while page := read(**query, offset=len(items)):
        items += page
    return items
