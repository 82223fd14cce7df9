"""A saved forecaster meets new rows: those with a value are history, and the others are wanted."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.predictions import Outputs, Predictions
from evalcore.core.target import Target
from evalcore.core.wording import n_rows, quoted
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.saved_blend import WeightedMean
from evalcore.handover.settling import settled
from evalcore.problems.forecasting import bounds
from evalcore.problems.forecasting.forecaster import Forecaster
from evalcore.problems.forecasting.observed import without_repeated_hours
from evalcore.problems.forecasting.past import Past, Wanted, as_numbers
from evalcore.problems.forecasting.rows import Rows, blank_history, read_places, read_values
from evalcore.problems.forecasting.settings import Settings
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.frames import new_rows
from evalcore.tables.cells.table import Table, from_frame, match_name
from evalcore.tables.columns.conform import Conform
from evalcore.tables.columns.dated import as_dates
from evalcore.tables.columns.roles import read_times
from evalcore.tables.files.reading import read_table
from evalcore.tables.options import FileOptions, TableOptions

log = logging.getLogger(__name__)
_NAME, _STEP, _VALUE = range(3)  # labels that no column of the user's has, in the rows as read


@dataclass(frozen=True)
class Reader:
    target: Target
    features: Any  # a Conform

    @property
    def rules(self) -> list[str]:
        """The columns that it reads."""
        settings = Settings.of(self.target)
        return [*settings.series_columns, settings.time, self.target.name, *self.features.rules]

    def __call__(self, rows: Any) -> pd.DataFrame:
        return self.read(from_frame(new_rows(rows), "the rows"), FileOptions(data=""))

    def read(self, table: Table, options: FileOptions) -> pd.DataFrame:
        """A row that has no place in a series is all NaN."""
        settings, name = Settings.of(self.target), self.target.name
        keys = TableOptions(target=name, **options.model_dump())
        draft = Draft(table, keys, [match_name(name, table.columns) or ""])
        draft.series = tuple(map(table.find, settings.series_columns))
        time = draft.steering["time"] = table.find(settings.time)
        values = read_values(draft) if draft.target else np.full(len(table), np.nan)
        found = {own: match_name(own, table.columns) for own in self.features.rules}
        cells = {own: table.columns[twin] for own, twin in found.items() if twin}
        rules = settled(Conform({own: self.features.rules[own] for own in cells}), cells, options)
        if (dates := as_dates(draft.source(time))) and dates.rival:
            draft.conventions = replace(draft.conventions, date_format=settings.date_format)
        draft.require("time", time, read_times(draft.source(time)), "missing_time")
        read_places(draft, time)
        without_repeated_hours(draft)
        if (rows := Rows.of(draft)).dated != settings.calendar.dated:
            raise InputError(say("Write '{time}' as it was written in training.", time=time))
        rows.refuse_twins(settings.calendar, steps := rows.steps(settings.calendar))
        names = pd.Series(rows.names, dtype=object).to_numpy()[rows.series]
        frame = pd.DataFrame({_NAME: names, _STEP: steps}, draft.rows).reindex(range(len(table)))
        frame[_VALUE] = np.where(frame[_STEP].isna(), np.nan, values)
        return frame.assign(**{own: rules.rules[own].read(cells[own]) for own in cells})


@dataclass(frozen=True, eq=False)
class SavedBounds:
    ends: Array  # as `bounds.by_horizon` gives them
    past: Past

    def around(self, predictions: Predictions, frame: pd.DataFrame) -> Predictions:
        settings = Settings.of(predictions.target)
        past, series = _continued(self.past, settings, frame)
        ahead = np.clip(frame[_STEP].fillna(0).to_numpy(int) - past.origin, 1, settings.horizon)
        outputs = bounds.around(
            predictions.outputs, self.ends, past.values, settings, series, ahead
        )
        return replace(predictions, outputs=outputs)


def forecast_rows(forecaster: Forecaster, target: Target, frame: pd.DataFrame) -> Outputs:
    """NaN for a row that is not within the horizon, or whose series has no past."""
    settings = Settings.of(target)
    past, series = _continued(forecaster.past, settings, frame)
    ahead = frame[_STEP].to_numpy(float) - past.origin
    begun = np.append(np.isfinite(past.values).any(axis=1), False)[series]
    if not len(rows := np.flatnonzero((ahead >= 1) & (ahead <= settings.horizon) & begun)):
        raise InputError(
            say(
                "No row is of a known series in the {horizon:,} steps after {origin}. Add rows for "
                "those times, with '{target}' blank.",
                horizon=settings.horizon,
                origin=settings.calendar.name(past.origin),
                target=target.name,
            )
        )
    names = [name for name in past.columns if name in settings.known]
    if lacking := [n for n in names if n not in frame or frame[n].take(rows).isna().all()]:
        raise InputError(
            say(
                "The model needs {columns} for the times ahead. Add a row for each series and time "
                "after {origin}, with that filled in and '{target}' blank.",
                columns=quoted(lacking),
                origin=settings.calendar.name(past.origin),
                target=target.name,
            )
        )
    known = {name: as_numbers(frame[name])[rows] for name in names}
    wanted = Wanted(series[rows], ahead[rows].astype(int), known)
    outputs = {}
    for name, values in forecaster.forecast(past, settings, wanted).items():
        outputs[name] = np.full(len(frame), np.nan)
        outputs[name][rows] = values
    return outputs


def next_horizon(model: SavedModel, options: FileOptions) -> dict[str, Any]:
    """The columns that `foldwise predict` writes: for the table's rows ahead, or else for all."""
    reader, fitted = model._conform, model._fitted.estimator
    assert isinstance(reader, Reader)
    settings = Settings.of(reader.target)
    frame = reader.read(read_table(options, settings.time), options)
    forecaster = fitted.members[0].estimator if isinstance(fitted, WeightedMean) else fitted
    past, _ = _continued(replace(forecaster.past, columns={}), settings, frame)
    if past.origin < forecaster.past.origin:
        ends = {"end": past.origin, "trained": forecaster.past.origin}
        told = {key: settings.calendar.name(step) for key, step in ends.items()}
        log.warning(say("The table ends at {end}, but the model has seen up to {trained}.", **told))
    given = len(frame)
    if not (frame[_STEP] > past.origin).any():
        frame = pd.concat([frame, _rows_ahead(past, settings, frame)], ignore_index=True)
    predictions = model._fitted.predict_frame(frame)
    rows = np.flatnonzero(np.isfinite(np.asarray(predictions.prediction)))
    if lost := int((frame[_STEP] > past.origin).sum()) - len(rows):
        told = {"rows": n_rows(lost)}
        log.warning(say("Not forecast: {rows} beyond the horizon, or of a new series.", **told))
    _tell_of_blanks(frame, rows, past, settings)
    steps, names = frame[_STEP].to_numpy()[rows].astype(int), frame[_NAME].to_numpy()[rows]
    ours: dict[str, Any] = {"row": rows} if len(frame) == given else {}
    answers = reader.target.kind.examining.to_columns(predictions.take(rows))
    answers = {"horizon": steps - past.origin} | {n: v for n, v in answers.items() if n != "truth"}
    theirs = {c: [name[at] for name in names] for at, c in enumerate(settings.series_columns)}
    theirs[settings.time] = list(settings.calendar.names(steps))
    for column, cells in theirs.items():
        title = f"id:{column}" if column in ("row", *answers) else column
        ours[title] = pd.array(cells, dtype="str")
    return ours | answers


def _tell_of_blanks(frame: pd.DataFrame, rows: Array, past: Past, settings: Settings) -> None:
    for name in (name for name in settings.known if name in frame):
        if blank := int(frame[name].take(rows).isna().sum()):
            told = {"name": name, "rows": n_rows(blank)}
            log.warning(
                say("'{name}' is blank in {rows} ahead, whose forecasts had to guess it.", **told)
            )
    last = frame[_STEP].where(frame[_VALUE].notna()).groupby(frame[_NAME]).transform("max")
    if behind := int(((frame[_STEP] > last) & (frame[_STEP] <= past.origin)).sum()):
        told = {"rows": n_rows(behind), "origin": settings.calendar.name(past.origin)}
        log.warning(
            say("Not forecast: {rows} up to {origin}, as another series has a value then.", **told)
        )


def _names(settings: Settings, frame: pd.DataFrame) -> list[tuple[str, ...]]:
    return [*dict.fromkeys([*settings.series, *frame[_NAME].dropna().unique()])]


def _continued(saved: Past, settings: Settings, frame: pd.DataFrame) -> tuple[Past, Array]:
    """The past, up to the rows' last value; and each row's series in it, or -1."""
    place_of = {name: at for at, name in enumerate(_names(settings, frame))}
    series = np.array([place_of.get(name, -1) for name in frame[_NAME]], int)
    steps = frame[_STEP].to_numpy(float) - saved.first
    rows = np.flatnonzero(frame[_VALUE].notna() & (steps >= 0))
    length = int(steps[rows].max()) + 1 if len(rows) else saved.values.shape[1]
    lacking = [name for name in saved.columns if name not in frame]
    if lacking and length > saved.values.shape[1]:
        raise InputError(
            say("The new history lacks {columns}, which the model needs.", columns=quoted(lacking))
        )

    def continued(table: Array, label: Any) -> Array:
        longer = blank_history(len(place_of), length, settings.calendar)
        longer[: len(table), : table.shape[1]] = table[:, :length]
        if label in frame:
            longer[series[rows], steps[rows].astype(int)] = as_numbers(frame[label])[rows]
        return longer

    columns = {name: continued(own, name) for name, own in saved.columns.items()}
    values = continued(saved.values, _VALUE)
    return replace(saved, values=values, columns=columns, weights=None), series


def _rows_ahead(past: Past, settings: Settings, frame: pd.DataFrame) -> pd.DataFrame:
    """Of the table's series, but not of one that has ended."""
    names, present = _names(settings, frame), set(frame[_NAME].dropna())
    lately = 2 * max(settings.horizon, settings.season)
    alive = np.isfinite(past.values[:, -lately:]).sum(axis=1)
    kept = [name for name, goes_on in zip(names, alive, strict=True) if goes_on and name in present]
    if ended := len(present) - len(kept):
        log.warning(
            say_counted(
                "Not forecast: {n:,} series that has no value in the last {steps:,} steps.",
                "Not forecast: {n:,} series that have no value in the last {steps:,} steps.",
                ended,
                steps=lately,
            )
        )
    steps = past.origin + 1 + np.arange(settings.horizon)
    each = pd.Series(kept, dtype=object).repeat(len(steps)).to_numpy()
    return pd.DataFrame({_NAME: each, _STEP: np.tile(steps, len(kept))})
