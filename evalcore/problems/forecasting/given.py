"""Forecasts that were made elsewhere: a row for each series, cutoff and time."""

from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.seam.reading import Clues
from evalcore.core.wording import n_rows
from evalcore.problems.forecasting.calendar import Calendar
from evalcore.problems.forecasting.keys import MAX_HORIZON, ForecastKeys
from evalcore.problems.forecasting.observed import other_lag, season_and_lag, without_repeated_hours
from evalcore.problems.forecasting.origins import MAX_ORIGINS, context_of
from evalcore.problems.forecasting.rows import (
    Rows,
    blank_history,
    calendar_of,
    date_format,
    places_among,
    read_moments,
    read_places,
    read_values,
)
from evalcore.problems.forecasting.settings import SERIES, STEP, Settings
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.columns.roles import read_times
from evalcore.tables.files.reading import read_table


def no_truth_yet(draft: Draft) -> InputError:
    return InputError(
        say("No row has a '{target}' yet. Judge the forecasts once some do.", target=draft.target)
    )


def read_cutoffs(draft: Draft) -> None:
    name = draft.take_for("cutoff", str(ForecastKeys.of(draft.options).cutoff), say("the cutoff"))
    source = draft.source(name)
    # A few cutoffs cannot show whether the day or the month comes first, as the times do.
    written = date_format(draft.source(draft.steering["time"]))
    alike = replace(source, conventions=replace(source.conventions, date_format=written))
    moments, dated = read_moments(alike)
    if not dated or np.isnan(moments).all():
        moments, dated = read_moments(source)
    _refuse_unlike(dated, draft.arrays["dated"].any(), name, draft)
    draft.require("cutoff", name, moments, "missing_cutoff")


def settle(draft: Draft, clues: Clues) -> tuple[Settings, Array]:
    """With the history: that of `past_data`, and then the table's own truths."""
    keys, rows, time = ForecastKeys.of(draft.options), Rows.of(draft), draft.steering["time"]
    draft.notes.dropped |= dict.fromkeys(draft.features, say("not needed for scoring"))
    draft.features.clear()
    past = _past(draft, clues)
    leads = rows.moments - draft.arrays["cutoff"]
    calendar = calendar_of([rows, *filter(None, [past])], draft.source(time), leads)
    steps, cutoffs = rows.steps(calendar), draft.arrays["cutoff"]
    origins = calendar.steps_reached(cutoffs)
    exact = np.isin(cutoffs, np.append(rows.moments, past.moments if past else []))
    origins[exact] = calendar.steps(cutoffs[exact])
    _refuse_odd_horizons(rows, steps - origins, keys.horizon)
    rows.refuse_twins(calendar, steps, origins)
    history = _history(rows, steps, past, calendar)
    draft.add_context({SERIES: rows.series, STEP: steps})
    draft.arrays["origin"] = origins
    if keys.horizon:
        fault = say("a time beyond the horizon of {horizon:,}", horizon=keys.horizon)
        draft.leave_out(steps - origins > keys.horizon, "beyond_horizon", time, fault)
    if past:
        _leave_out_unbegun(draft, history)
        _tell_of_stale_history(draft, history, calendar)
    origins = draft.arrays["origin"]
    ahead = draft.context[STEP] - origins
    horizon, season, lag = keys.horizon or int(ahead.max()), keys.season or 1, None
    if past:
        season, lag = season_and_lag(draft, calendar, history[:, : origins.min() + 1], horizon)
    if clues.trains and len(np.unique(origins)) > MAX_ORIGINS:
        raise InputError(
            say("Models are trained for at most {most} cutoffs. Keep fewer.", most=MAX_ORIGINS)
        )
    settings = Settings(calendar, time, draft.series, tuple(rows.names), horizon, season, lag)
    settings = replace(settings, other_lag=other_lag(draft, season, lag))
    _add_context(draft, history, settings)
    window, written = getattr(draft.options, "window", None), date_format(draft.source(time))
    return replace(settings, window=window, date_format=written), history


def _add_context(draft: Draft, history: Array, settings: Settings) -> None:
    series, origins = draft.context[SERIES], draft.arrays["origin"]
    ahead, order = draft.context[STEP] - origins, np.argsort(origins, kind="stable")
    parts = [
        context_of(
            history[:, : origins[own[0]] + 1],
            series[own],
            ahead[own],
            settings,
            draft.options.coverage,
        )
        for own in np.split(order, np.flatnonzero(np.diff(origins[order])) + 1)
    ]
    back = np.argsort(order)
    draft.add_context({n: np.concatenate([part[n] for part in parts])[back] for n in parts[0]})


def _past(draft: Draft, clues: Clues) -> Rows | None:
    if not (location := ForecastKeys.of(draft.options).past_data):
        return None
    options = draft.options.model_copy(update={"data": location, "query": None})
    table = read_table(options, draft.target, clues.frames.get("past_data"))
    past = Draft(table, options, [table.find(draft.target)])
    past.series, time = tuple(map(table.find, draft.series)), table.find(draft.steering["time"])
    past.steering["time"] = time
    past.require("truth", past.target, read_values(past), "missing_target")
    past.require("time", time, read_times(past.source(time)), "missing_time")
    read_places(past, time)
    without_repeated_hours(past)
    rows = Rows.of(past)
    _refuse_unlike(rows.dated, draft.arrays["dated"].any(), table.name, draft)
    return rows


def _history(rows: Rows, steps: Array, past: Rows | None, calendar: Calendar) -> Array:
    if not past:
        return np.empty((len(rows.names), 0))
    past.refuse_twins(calendar, past_steps := past.steps(calendar))
    history = blank_history(len(rows.names), max(steps.max(), past_steps.max()) + 1, calendar)
    series = places_among(rows.names, past)
    history[series[series >= 0], past_steps[series >= 0]] = past.draft.truth[series >= 0]
    theirs, truth = history[rows.series, steps], rows.draft.truth
    differing = np.isfinite(theirs) & ~np.isclose(theirs, truth, rtol=0.01, atol=0.01 * truth.std())
    if differing.sum() > np.isfinite(theirs).sum() / 2:
        raise InputError(
            say(
                "`past_data` has another '{target}' than {rows} of the table, as at {where}. Give "
                "the history of the same series, in the same unit and steps.",
                target=rows.draft.target,
                rows=n_rows(int(differing.sum())),
                where=rows.where(differing),
            )
        )
    history[rows.series, steps] = np.where(np.isnan(theirs), truth, theirs)
    return history


def _leave_out_unbegun(draft: Draft, history: Array) -> None:
    """The baseline has no forecast of these."""
    unbegun = np.isfinite(history).argmax(axis=1)[draft.context[SERIES]] > draft.arrays["origin"]
    fault = say("no history in `past_data` before its cutoff")
    draft.leave_out(unbegun, "no_history", None, fault)


def _tell_of_stale_history(draft: Draft, history: Array, calendar: Calendar) -> None:
    seen, cutoffs = (
        np.flatnonzero(np.isfinite(history).any(axis=0)),
        np.unique(draft.arrays["origin"]),
    )
    latest = seen[np.searchsorted(seen, cutoffs, "right") - 1]
    # A table with holes as long as that may have had none to give.
    stale = cutoffs - latest > max(1, np.quantile(np.diff(seen), 0.9) if seen[1:].size else 0)
    if stale.any():
        message = say(
            "The history has nothing after {last} for the cutoff {cutoff}, so the baseline knew "
            "less than the forecasts did, and may be too easy to beat.",
            last=calendar.name(latest[stale][0]),
            cutoff=calendar.name(cutoffs[stale][0]),
        )
        remedy = say("Give `past_data` every row up to the last cutoff.")
        draft.notes.findings.append(Finding("stale_history", "warning", (), message, remedy))


def _refuse_odd_horizons(rows: Rows, ahead: Array, horizon: int | None) -> None:
    if (ahead < 1).any():
        raise InputError(
            say(
                "At {where}, the time is not after the cutoff, so that is no forecast. `cutoff` is "
                "the last time that the model saw: mend it, or take those rows out.",
                where=rows.where(ahead < 1),
            )
        )
    if not horizon and (ahead > MAX_HORIZON).any():
        raise InputError(
            say(
                "At {where}, the time is over {most:,} steps after the cutoff. Mend it, or set "
                "`horizon`.",
                where=rows.where(ahead > MAX_HORIZON),
                most=MAX_HORIZON,
            )
        )


def _refuse_unlike(dated: bool, times_are_dated: bool, name: str, draft: Draft) -> None:
    if dated != times_are_dated:
        raise InputError(
            say(
                "One of '{name}' and '{time}' has dates, and the other has numbers. Write their "
                "times alike.",
                name=name,
                time=draft.steering["time"],
            )
        )
