"""A model of a run: one that is trained here, or one that was fitted elsewhere.

Logged predictions have no estimator, and so no Model: they are columns, read with the table.
Models are told apart by identity, and each plan has its own.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from evalcore.core.messages import Message
from evalcore.core.seam.learning import Coding
from evalcore.models.options import ModelOptions, Preprocess
from evalcore.models.positions import ColumnSetting


@dataclass(frozen=True)
class Runtime:
    """What its code needs in a worker."""

    config: dict[str, Any] = field(default_factory=dict)  # scikit-learn's
    folders: tuple[str, ...] = ()  # that it may import from
    only_sklearn: bool = True  # whether it holds no other code
    libraries: dict[str, str] = field(default_factory=dict)  # versions, beyond scikit-learn


@dataclass(frozen=True)
class Inputs:
    """What it is given."""

    preprocess: Preprocess = "scaled"
    columns: tuple[str, ...] | None = None  # None for all
    coding: Coding = field(default_factory=lambda: Coding(written=False))  # of the truth
    settings: tuple[ColumnSetting, ...] = ()  # of its own, which mean a column


@dataclass(frozen=True)
class Search:
    """The settings to tune over."""

    candidates: tuple[dict[str, Any], ...] = ()  # under the user's names
    paths: dict[str, str] = field(default_factory=dict)  # the user's names -> set_params names
    races: bool = False
    rounds: str | None = None  # the grid's key that counts trees, where those share a fit
    built_in: bool = False  # whether the grid is ours


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    name: str
    description: Message
    estimator: Any = None
    inputs: Inputs = field(default_factory=Inputs)
    runtime: Runtime = field(default_factory=Runtime)
    code: frozenset[str] = frozenset()  # fingerprints of the user's own files

    @property
    def raw(self) -> bool:
        return self.inputs.preprocess == "raw"


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedModel(Model):
    """Its estimator is unfitted: each fit takes a copy."""

    options: ModelOptions = field(default_factory=ModelOptions)
    search: Search = field(default_factory=Search)
    error: Message | None = None  # why it cannot be fitted at all
    # Sets a parameter of an unfitted copy from its Labelled training rows, in place of a search.
    settle: Callable[[Any, Any], None] | None = None
    stops_early: bool = False
    unweighted: bool = False  # whether the rows have weights that it cannot take
    was_fitted: bool = False  # as it was given
    complexity: float = math.inf
    cost: float = 10.0
    fingerprint: str | None = None  # None if its fits must not be cached


@dataclass(frozen=True, eq=False, kw_only=True)
class Blend(TrainedModel):
    """It has no estimator and no jobs: its fits are made from those of the other models."""

    optional: bool = False  # whether it is just left out, if it cannot be made
    weights: Mapping[TrainedModel, float] = field(default_factory=dict)  # once they are fitted


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedModel(Model):
    """It is asked as it is."""

    inputs: Inputs = field(default_factory=lambda: Inputs("raw"))
    origin: str | None = None  # a fingerprint of its file
    written_by: str | None = None  # the scikit-learn that saved it, if that is another
