"""Forecasts are split by origin, and those of one origin go wrong together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.predictions import Predictions
from evalcore.core.seam.splitting import Splitting
from evalcore.core.splits import Split
from evalcore.core.wording import sentences
from evalcore.problems.forecasting.origins import given_splits, origin_of, split_at
from evalcore.problems.forecasting.settings import HORIZON, STEP, Settings
from evalcore.resampling.design import Design

if TYPE_CHECKING:
    from evalcore.resampling.options import SplitOptions


class ForecastSplitting(Splitting):
    not_searched = None

    def strata(self, y: Array, unit_of_row: Array, parts: int) -> Array:
        return np.zeros(unit_of_row.max() + 1, int)

    def why_untrainable(self, y: Array) -> None:
        return None

    def design(self, dataset: Dataset, options: SplitOptions) -> Design:
        settings = Settings.of(dataset.target)
        splits = [split_at(dataset, origin) for origin in settings.origins] or given_splits(dataset)
        if not (usable := tuple(split for split in splits if len(split.test))):
            raise InputError(
                say(
                    "No series has values both before and after an origin. Look for a stray date "
                    "at the end of '{time}', or raise `folds`.",
                    time=settings.time,
                )
            )
        empty = say_counted(
            "{n:,} origin has nothing to test, and is left out.",
            "{n:,} origins have nothing to test, and are left out.",
            len(splits) - len(usable),
        )
        reason = sentences(
            empty if len(usable) < len(splits) else None,
            _unbegun(dataset, usable) if settings.origins else None,
        )
        return Design(
            _in_words(dataset, usable),
            "folds" if usable[1:] else "rows",
            usable,
            chronological=True,
            method="rolling_origins" if settings.origins else "given",
            reason=reason or None,
        )

    def inner_splits(self, dataset: Dataset, split: Split, folds: int) -> list[Split]:
        """Earlier origins, whose horizons end by this one's origin."""
        origin, horizon = origin_of(dataset, split), Settings.of(dataset.target).horizon
        earlier = range(origin - horizon, max(1, origin // 3) - 1, -horizon)[:folds]
        splits = (split_at(dataset, own) for own in reversed(earlier))
        return [own for own in splits if len(own.test)]

    def spans(self, predictions: Predictions) -> tuple[Array, Array]:
        steps = predictions.context[STEP]
        return steps - predictions.context[HORIZON], steps


def _in_words(dataset: Dataset, splits: tuple[Split, ...]) -> Message:
    settings = Settings.of(dataset.target)
    origins = np.array([origin_of(dataset, split) for split in splits])
    if not settings.origins:
        origins = np.unique(dataset.context[STEP] - dataset.context[HORIZON])
    return say_counted(
        "forecasts of up to {horizon:,} steps from {n:,} origin, {first}",
        "forecasts of up to {horizon:,} steps from {n:,} origins, {first} to {last}",
        len(origins),
        horizon=settings.horizon,
        first=settings.calendar.name(origins[0]),
        last=settings.calendar.name(origins[-1]),
    )


def _unbegun(dataset: Dataset, splits: tuple[Split, ...]) -> Message | None:
    late = np.isnan(dataset.own[:, : origin_of(dataset, splits[0]) + 1]).all(axis=1)
    if not late.any():
        return None
    return say_counted(
        "{n:,} series starts after the first origin, and is forecast only once it has begun.",
        "{n:,} series start after the first origin, and are forecast only once they have begun.",
        int(late.sum()),
    )
