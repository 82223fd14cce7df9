"""A table with one row for each series and time: its calendar, origins, and usable columns."""

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.notes import Finding
from evalcore.core.seam.reading import Clues
from evalcore.core.wording import quoted
from evalcore.problems.forecasting.calendar import Calendar
from evalcore.problems.forecasting.history import better_lag
from evalcore.problems.forecasting.keys import ForecastKeys
from evalcore.problems.forecasting.origins import choose_origins
from evalcore.problems.forecasting.rows import Rows, blank_history, calendar_of, date_format
from evalcore.problems.forecasting.settings import SERIES, STEP, Settings
from evalcore.structure.lags import lagged_columns
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.table import match_name

_FEWEST_SEASONS = 1.5
_STRAY_SHARE = 0.02


def without_repeated_hours(draft: Draft) -> None:
    """Steps follow the local clock, as people's habits do."""
    times, moments = draft.arrays["time"], draft.arrays["moment"]
    if (times != moments).any():
        series = Rows.of(draft).series
        again = times > pd.Series(times).groupby([series, moments]).transform("min").to_numpy()
        fault = say("an hour that came twice, as the clocks went back")
        draft.leave_out(again, "repeated_hour", draft.steering["time"], fault)


def settle(draft: Draft, clues: Clues) -> tuple[Settings, Array]:
    """With the history."""
    keys, rows, time = ForecastKeys.of(draft.options), Rows.of(draft), draft.steering["time"]
    assert keys.horizon
    calendar = calendar_of([rows], draft.source(time), np.empty(0))
    rows.refuse_twins(calendar, steps := rows.steps(calendar))
    _refuse_stray_end(rows, steps, keys.horizon)
    history = blank_history(len(rows.names), steps.max() + 1, calendar)
    history[rows.series, steps] = draft.truth
    draft.add_context({SERIES: rows.series, STEP: steps})
    folds, step = getattr(draft.options, "folds", None), keys.step or keys.horizon
    origins = choose_origins(history.shape[1], keys.horizon, step, folds, len(steps))
    season, lag = season_and_lag(draft, calendar, history[:, : origins[0] + 1], keys.horizon)
    _tell_of_gaps(draft, history)
    known = _known(draft, keys, np.flatnonzero(steps <= origins[0]))
    settings = Settings(
        calendar,
        time,
        draft.series,
        tuple(rows.names),
        keys.horizon,
        season,
        lag,
        known,
        tuple(origins),
        getattr(draft.options, "window", None),
        date_format(draft.source(time)),
        other_lag(draft, season, lag),
    )
    return settings, history


def season_and_lag(draft: Draft, calendar: Calendar, past: Array, horizon: int) -> tuple[int, int]:
    """`past` ends at the first origin, so that nothing later has a say."""
    asked, baseline = ForecastKeys.of(draft.options).season, draft.options.baseline
    season, step = asked or calendar.usual_season, calendar.step_in_words
    if not asked and past.shape[1] < _FEWEST_SEASONS * season and season > 1:
        told = say(
            "One step is {step}. The history before the first origin is too short for a season of "
            "{season:,} steps, so none is used. Override with --season.",
            step=step,
            season=season,
        )
        season = 1
    else:
        told = say_counted(
            "One step is {step}, and there is no season. Override with --season.",
            "One step is {step}, and a season is {n:,} steps. Override with --season.",
            season,
            step=step,
        )
    draft.notes.decide(told)
    if not baseline and season > 1:
        draft.notes.decide(
            say(
                "The baseline is naive or seasonal naive: whichever did better before the first "
                "origin. Override with --baseline lag=N."
            )
        )
    return season, (baseline and baseline.lag) or better_lag(past, season, horizon)


def other_lag(draft: Draft, season: int, lag: int | None) -> int | None:
    if draft.options.baseline or not lag or season == 1:
        return None
    return season if lag == 1 else 1


def _refuse_stray_end(rows: Rows, steps: Array, horizon: int) -> None:
    """The origins count back from the last time, so one mistyped year would move them all."""
    distinct = np.unique(steps)
    gaps = np.diff(distinct)
    late = steps > distinct[gaps.argmax()]
    if gaps.max() > max(2 * horizon, 10 * np.median(gaps)) and late.mean() < _STRAY_SHARE:
        raise InputError(
            say(
                "The time at {where} is {steps:,} steps after all others. Mend it, or take it out.",
                where=rows.where(late),
                steps=int(gaps.max()),
            )
        )


def _tell_of_gaps(draft: Draft, history: Array) -> None:
    seen = np.isfinite(history)
    spans = history.shape[1] - seen.argmax(axis=1) - seen[:, ::-1].argmax(axis=1)
    if absent := int(spans.sum() - seen.sum()):
        draft.notes.decide(
            say_counted(
                "{n:,} time inside a series has no value. It counts as unknown, and is not scored. "
                "If it means 0, add a row for it.",
                "{n:,} times inside the series have no value. They count as unknown, and are not "
                "scored. If they mean 0, add rows for them.",
                absent,
            )
        )


def _known(draft: Draft, keys: ForecastKeys, early: Array) -> tuple[str, ...]:
    """Those of `known` that truly are, as far as the `early` rows show."""
    for name, feature in list(draft.features.items()):
        if feature.rule.kind not in ("numeric", "categorical") or name in draft.steering.values():
            del draft.features[name]
            draft.notes.dropped[name] = say("a forecast uses only numbers and categories")
    # The cells of features are gone from the table by now.
    read = [*draft.features, *draft.notes.dropped]
    listed = [*dict.fromkeys(match_name(n, read) or draft.table.find(n) for n in keys.known)]
    if draft.target in listed:
        raise InputError(say("'{name}' is the target. Take it out of `known`.", name=draft.target))
    for name in (name for name in listed if name not in draft.features):
        why = draft.notes.dropped[name]
        draft.notes.decide(say("No model gets '{name}' of `known` ({why}).", name=name, why=why))
    numbers = {
        name: feature.values[early]
        for name, feature in draft.features.items()
        if name in listed and feature.rule.kind == "numeric"
    }
    series, steps = (draft.context[name][early] for name in (SERIES, STEP))
    lags = lagged_columns(draft.truth[early], series, steps, numbers, keys.horizon or 0)
    if false := tuple(name for name, lag in lags.items() if lag < (keys.horizon or 0)):
        message = say(
            "`known` lists {columns}, made from values of '{target}' that come after the origin, "
            "so models got only what was there at the origin.",
            columns=quoted(false),
            target=draft.target,
        )
        remedy = say("Take that out of `known`: the models make their own lags.")
        draft.notes.findings.append(Finding("not_known", "warning", false, message, remedy))
    if others := [name for name in draft.features if name not in listed]:
        draft.notes.decide(
            say(
                "Models get {columns} only up to each origin. List in --known any whose future is "
                "known by then.",
                columns=quoted(others),
            )
        )
    return tuple(name for name in listed if name in draft.features and name not in false)
