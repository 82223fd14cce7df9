"""Forecasts as rows of a regression, so that any regressor can learn across all series.

Each row is one series, origin and horizon. Its target and its lags are distances from the series'
recent level, in units of its usual change, so that large and small series teach the same.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.metrics.sample import mean_of_defined, ratio
from evalcore.problems.forecasting.calendar import DAY, WEEK, YEAR
from evalcore.problems.forecasting.history import usual_change
from evalcore.problems.forecasting.past import Past, Wanted
from evalcore.problems.forecasting.settings import Settings

MOST_EXAMPLES = 50_000
_SEASONS = 8


class _Track:
    """One column of the past, as it stood at any earlier step."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def at(self, series: Array, steps: Array) -> Array:
        return np.where(steps >= 0, self.values[series, np.maximum(steps, 0)], np.nan)

    def latest(self, series: Array, steps: Array) -> Array:
        return self.at(series, np.where(steps >= 0, self._seen[series, np.maximum(steps, 0)], -1))

    def mean(self, series: Array, steps: Array, window: int) -> Array:
        ends, starts = np.maximum(steps + 1, 0), np.maximum(steps + 1 - window, 0)
        return ratio(*(own[series, ends] - own[series, starts] for own in self._totals))

    @cached_property
    def _seen(self) -> Array:
        steps = np.arange(self.values.shape[1], dtype=np.int32)
        return np.maximum.accumulate(np.where(np.isfinite(self.values), steps, -1), axis=1)

    @cached_property
    def _totals(self) -> list[Array]:
        values = np.pad(self.values, ((0, 0), (1, 0)), constant_values=np.nan)
        return [np.nancumsum(values, axis=1), np.isfinite(values).cumsum(axis=1, dtype=np.int32)]


class Examples:
    def __init__(self, past: Past, settings: Settings, seasons_of_year: bool) -> None:
        self.past, self.settings, self._yearly = past, settings, seasons_of_year
        self._target, self._window = _Track(past.values), max(settings.season, 4)
        # A series that never changed has 0: it teaches nothing, and its forecast is its level.
        self.scale = usual_change(past.values, settings.season)

    def drawn(self, seed: int) -> tuple[Wanted, Array]:
        """Forecasts that could have been made and checked by now, each with its origin."""
        seen, horizon = np.isfinite(self.past.values), self.settings.horizon
        series, steps = np.nonzero(seen & (self.scale > 0)[:, None])
        total = len(series) * horizon
        drawn = np.random.default_rng(seed).choice(total, min(total, MOST_EXAMPLES), replace=False)
        cell, ahead = np.divmod(np.sort(drawn), horizon)
        series, steps, ahead = series[cell], steps[cell], ahead + 1
        age = steps - ahead - seen.argmax(axis=1)[series]
        kept = age >= min(self._window - 1, max(0, age.max(initial=0) // 2))
        series, steps, ahead = series[kept], steps[kept], ahead[kept]
        names = (name for name in self.past.columns if name in self.settings.known)
        known = {name: self.past.columns[name][series, steps] for name in names}
        return Wanted(series, ahead, known), steps - ahead

    def level(self, series: Array, origins: Array) -> Array:
        recent = self._target.mean(series, origins, self._window)
        return np.where(np.isnan(recent), self._target.latest(series, origins), recent)

    def frame(self, wanted: Wanted, origins: Array) -> pd.DataFrame:
        """`origins` count from the first step of the past."""
        scale = self.scale[wanted.series]
        lags = self._lags(wanted.series, origins, wanted.ahead)
        columns: dict[str, Any] = {name: np.nan_to_num(ratio(own, scale)) for name, own in lags}
        columns |= self._calendar(self.past.first + origins + wanted.ahead)
        columns["horizon"] = wanted.ahead.astype(float)
        columns = {f"({name})": own for name, own in columns.items()}  # apart from the user's
        for name in self.past.columns:
            columns |= self._of_column(name, wanted, origins)
        return pd.DataFrame(columns)

    def _lags(self, series: Array, origins: Array, ahead: Array) -> Iterator[tuple[str, Array]]:
        track, window, season = self._target, self._window, self.settings.season
        level = self.level(series, origins)

        def mean(steps: int, back: int = 0) -> Array:
            return track.mean(series, origins - back, steps)

        def usual(steps: Array, lag: int, seasons: int) -> Array:
            """How far that step of the season has stood out, in the seasons up to the origin."""
            last = steps - lag * np.maximum(1, -((origins - steps) // lag))
            values = [track.at(series, last - back * lag) for back in range(seasons)]
            return mean_of_defined(np.column_stack(values)) - mean(seasons * lag)

        for back in range(3):
            recent = track.latest(series, origins - back) - level
            if season > 1:
                recent -= np.nan_to_num(usual(origins - back, season, 4))
            yield f"lag {back + 1}", recent
            yield f"lag {back + 1}, fading", recent / ahead
        for windows in (2, 4, 12):
            yield f"mean of {windows * window}", mean(windows * window) - level
        trend = mean(2 * window) - mean(2 * window, 2 * window)
        yield "trend", trend * ahead / self.settings.horizon
        for seasons in (1, 3, _SEASONS) if season > 1 else ():
            yield f"season, of {seasons}", usual(origins + ahead, season, seasons)
        if self._step < DAY:
            calendar = self.settings.calendar
            week = round(WEEK / self._step) // calendar.cycle * len(calendar.slots)
            yield "week", usual(origins + ahead, max(week, 1), 3)

    @property
    def _step(self) -> float:
        calendar = self.settings.calendar
        return calendar.size if calendar.unit == "second" else YEAR

    def _calendar(self, steps: Array) -> dict[str, Array]:
        season, calendar = self.settings.season, self.settings.calendar
        turns = {"season": steps / season} if season > 1 else {}
        columns = {}
        if self._step < WEEK:
            moments = calendar.moments(steps)
            columns = {f"weekday {day}": 1.0 * (moments // DAY % 7 == day) for day in range(7)}
            turns |= {"year": moments / YEAR} if self._yearly else {}
        elif season <= 12:
            return {f"step {at} of season": 1.0 * (steps % season == at) for at in range(1, season)}
        for name, turn in turns.items():
            columns[f"{name}, sine"] = np.sin(2 * np.pi * (turn % 1))
            columns[f"{name}, cosine"] = np.cos(2 * np.pi * (turn % 1))
        return columns

    def _of_column(self, name: str, wanted: Wanted, origins: Array) -> dict[str, Any]:
        series, track = wanted.series, _Track(self.past.columns[name])
        values = wanted.known[name] if name in wanted.known else track.latest(series, origins)
        if (levels := self.past.levels.get(name)) is not None:
            codes = np.where(values < len(levels), values, -1).astype(int)
            return {name: pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str"))}
        centred = track.values - mean_of_defined(track.values)[:, None]
        spread = np.sqrt(mean_of_defined(centred**2))[series]
        spread = np.where(spread > 1e-9 * np.abs(values), spread, np.nan)
        usual = track.mean(series, origins, self._window)
        changes = {"change": values - usual}
        if name not in wanted.known:  # the nearest lag that every horizon may read
            lagged = track.latest(series, origins + wanted.ahead - self.settings.horizon)
            changes["lagged"] = lagged - usual
        scaled = {f"({name}, {how})": np.nan_to_num(own / spread) for how, own in changes.items()}
        return {name: values} | scaled
