"""What a stored run's own files give, with no table and no model at hand."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from pydantic import ValidationError

from evalcore.analysis.row_tables import context_in
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions
from evalcore.core.target import Target
from evalcore.formats.older.specs import upgraded_spec
from evalcore.formats.result import Result
from evalcore.history.pairing import stored_keys, stored_predictions
from evalcore.metrics.metric import Metric, by_name
from evalcore.metrics.registry import built_in_metrics
from evalcore.spec.measures import built_in_for
from evalcore.spec.model import Spec
from evalcore.spec.recording import STORED_SPEC
from evalcore.spec.shorthand import in_full
from evalcore.store.remote import place
from evalcore.store.runs import stored_spec

_MAY_BE_OBJECTS = ("models", "cv")  # which are stored by their repr


@dataclass(frozen=True, eq=False)
class StoredRun:
    """Whatever cannot be had is an InputError that says why."""

    result: Result

    @cached_property
    def keys(self) -> dict[str, Any]:
        keys = stored_spec(self.result)
        keys = upgraded_spec(keys, place(self.result.file(STORED_SPEC)), built_in_metrics())
        return in_full(keys) if "truth" in keys else keys

    @cached_property
    def spec(self) -> Spec:
        """Without its models."""
        with suppress(ValidationError):
            return Spec(**{k: own for k, own in self.keys.items() if k not in _MAY_BE_OBJECTS})
        raise InputError(say("{file} is not understood.", file=self.result.file(STORED_SPEC)))

    @cached_property
    def target(self) -> Target:
        data = self.result.data
        plain = Target(data.target, data.problem, weight=data.weight, coverage=self.spec.coverage)
        return plain.kind.examining.stored_target(plain, self.result, self.spec)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return by_name(*built_in_for(self.spec, self.target))

    def tested(self, model: str | None = None) -> pd.DataFrame:
        """The lines of predictions.parquet that its scores are of."""
        own = [("model", "==", model)] if model else []
        return stored_predictions(self.result, [("part", "==", "test"), *own])

    def row_keys(self, tested: pd.DataFrame) -> pd.DataFrame:
        return stored_keys(self.result, tested["row"].to_numpy())

    def predictions(self, lines: pd.DataFrame, row_keys: pd.DataFrame) -> Predictions:
        """Of one model's lines. Its `rows` are places in the run's table."""
        found = self.target.kind.examining.from_columns(lines, self.result.data, self.target)
        if found is None:
            raise InputError(
                say("The stored predictions of this kind of problem cannot be scored again.")
            )
        context = context_in(row_keys.set_index("row").reindex(found.rows))
        return replace(found, context={**context, **found.context})
