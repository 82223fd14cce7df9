"""A kind of problem. Code outside `problems/` asks it, and never asks which kind it is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalcore.core.seam.drawing import Drawing
    from evalcore.core.seam.examining import Examining
    from evalcore.core.seam.learning import Learning
    from evalcore.core.seam.presenting import Presenting
    from evalcore.core.seam.reading import Reading
    from evalcore.core.seam.scoring import Scoring
    from evalcore.core.seam.splitting import Splitting

PARTS = ("reading", "splitting", "learning", "scoring", "examining", "drawing", "presenting")


@dataclass(frozen=True, eq=False)
class Problem:
    """It has a part for each step of a run, which is imported when that step first asks for it.

    So a worker loads no figure, and `--help` no estimator.
    """

    name: str
    parts: Mapping[str, type | str]  # a class, or where to import it from
    package: str | None = None

    @staticmethod
    def in_folder(name: str, package: str) -> Problem:
        """For `binary`, the part `scoring` is the class `BinaryScoring` in `scoring.py`."""
        parts = {part: f"{package}.{part}:{name.title()}{part.title()}" for part in PARTS}
        return Problem(name, parts, package)

    def declares(self, module: str, ending: str) -> Any:
        """Its class of keys or of stored fields, if it has one. See `declaring`."""
        if not (self.package and find_spec(place := f"{self.package}.{module}")):
            return None
        return getattr(import_module(place), self.name.title() + ending, None)

    @cached_property
    def reading(self) -> Reading:
        return self._made("reading")

    @cached_property
    def splitting(self) -> Splitting:
        return self._made("splitting")

    @cached_property
    def learning(self) -> Learning:
        return self._made("learning")

    @cached_property
    def scoring(self) -> Scoring:
        return self._made("scoring")

    @cached_property
    def examining(self) -> Examining:
        return self._made("examining")

    @cached_property
    def drawing(self) -> Drawing:
        return self._made("drawing")

    @cached_property
    def presenting(self) -> Presenting:
        return self._made("presenting")

    def _made(self, part: str) -> Any:
        given = self.parts[part]
        return (resolve_name(given) if isinstance(given, str) else given)()
