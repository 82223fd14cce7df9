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

from evalcore.core.messages import Message, say
from evalcore.core.options import Options
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.registry import PROBLEMS

Shared = TypeVar("Shared", bound=type[BaseModel])

# Shared keys that a kind takes only if it lists them in `shares`, and why the others refuse them.
NOT_FOR_ALL = {
    "positive": say("Only a target with two classes has a positive class."),
    **dict.fromkeys(("threshold", "costs"), say("`threshold` and `costs` need two classes.")),
    "k": say("`k` needs two classes, or queries in `rank_within`."),
    "coverage": say("Only a predicted number has an interval."),
    "beta": say("`beta` is a setting of a metric of classes."),
    **dict.fromkeys(
        ("power", "quantile"), say("`power` and `quantile` are settings of metrics of numbers.")
    ),
    "bias_variance": say("Only the error of a class or a number splits into bias and variance."),
}


class Declared(BaseModel):
    @classmethod
    def of(cls, whole: BaseModel | None) -> Self:
        """The spec, entry or document that these fields are part of, with their types."""
        assert isinstance(whole, cls)
        return whole


class Keys(Options, Declared):
    """Any other kind refuses them by name.

    A kind's docstring opens its topic of `--help`, which also lists the keys that it names.
    """

    shares: ClassVar[tuple[str, ...]] = ()  # those of `NOT_FOR_ALL` that it takes
    naming_columns: ClassVar[tuple[str, ...]] = ()  # keys whose values are columns of the table
    naming_tables: ClassVar[tuple[str, ...]] = ()  # paths or addresses, as `data` is


def declared_keys() -> list[type[Keys]]:
    return [own for kind in PROBLEMS.values() if (own := kind.declares("keys", "Keys"))]


def keys_of(kind: Problem) -> dict[str, Message]:
    """Those that it takes and some other kind does not, each with why another refuses it."""
    taken = {}
    for keys in filter(None, (kind.declares("keys", ending) for ending in ("Keys", "Entry"))):
        for key in keys.model_fields:
            taken[key] = say("`{key}` is for the problem {problem}.", key=key, problem=kind.name)
        taken |= {key: NOT_FOR_ALL[key] for key in keys.shares}
    return taken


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
