"""A kind declares its keys of the spec, and its stored fields, in its own folder.

For the kind `survival`, these classes join the shared ones. Each is optional.

    keys.py     SurvivalKeys         keys of the spec, and so flags, keywords and the schema
                SurvivalEntry        keys of a logged model, beside its `column`
    stored.py   SurvivalResult, SurvivalDataSummary, SurvivalModelResult,
                SurvivalDetails, SurvivalModelDetails

Every field needs a default, which other kinds leave. `--help` imports `keys.py`, so keep it light.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar, cast

from pydantic import BaseModel

from evalcore.core.options import Options
from evalcore.core.seam.registry import PROBLEMS

Shared = TypeVar("Shared", bound=type[BaseModel])


class Declared(BaseModel):
    @classmethod
    def of(cls, whole: BaseModel | None) -> Self:
        """The spec, entry or document that these fields are part of, with their types."""
        assert isinstance(whole, cls)
        return whole


class Keys(Options, Declared):
    """Any other kind refuses them by name."""

    naming_columns: ClassVar[tuple[str, ...]] = ()  # keys whose values are columns of the table
    naming_tables: ClassVar[tuple[str, ...]] = ()  # paths or addresses, as `data` is


def declared_keys() -> list[type[Keys]]:
    return [own for kind in PROBLEMS.values() if (own := kind.declares("keys", "Keys"))]


def joined_by_kinds(module: str, ending: str) -> Callable[[Shared], Shared]:
    """The class gains the fields that the kinds declare, after its own."""

    def joined(shared: Shared) -> Shared:
        found = (kind.declares(module, ending) for kind in reversed(PROBLEMS.values()))
        bases: list[Any] = [*dict.fromkeys(filter(None, found)), shared]
        names = [name for base in bases for name in base.model_fields]
        assert len(names) == len(set(names)), f"a field of {shared.__name__} is declared twice"
        about = {"__module__": shared.__module__, "__doc__": shared.__doc__}
        return cast(Shared, type(shared.__name__, tuple(bases), about)) if bases[1:] else shared

    return joined
