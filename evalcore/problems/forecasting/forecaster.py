"""A model that has learnt from a past, and forecasts from that one or from a later one."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, Roles
from evalcore.core.messages import say
from evalcore.core.predictions import PREDICTIONS, WEIGHTS, Outputs
from evalcore.core.target import Target
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.predictor import Predictor, finite
from evalcore.fitting.training import Training, fit
from evalcore.models.anatomy import unfitted_copy
from evalcore.problems.forecasting.calendar import YEAR
from evalcore.problems.forecasting.examples import Examples
from evalcore.problems.forecasting.history import never_negative
from evalcore.problems.forecasting.past import Past, Wanted
from evalcore.problems.forecasting.per_series import Naive, PerSeries
from evalcore.problems.forecasting.settings import Settings

_FEWEST_EXAMPLES = 5


@dataclass(frozen=True, eq=False)
class Forecaster:
    model: PerSeries | Predictor
    past: Past
    seasons_of_year: bool = False  # whether it had years enough to learn them

    @staticmethod
    def fitted(past: Past, settings: Settings, job: FitJob) -> "Forecaster":
        """It is given no Dataset, so it cannot see beyond the origin."""
        past, model = _in_window(past, settings), job.model
        if isinstance(model.estimator, PerSeries):
            return Forecaster(unfitted_copy(model.estimator).set_params(**job.params), past)
        # A column that first varies after the origin must not stir the model's random draws.
        seen = np.isfinite(past.values)
        past = past.with_columns(name for name, own in past.columns.items() if _varies(own, seen))
        first, last = settings.calendar.moments(np.array([past.first, past.origin]))
        yearly = bool(last - first > 1.5 * YEAR)
        examples = Examples(past, settings, yearly)
        if not examples.scale.any():  # nothing has ever changed
            return Forecaster(Naive(), past)
        table = _as_regression(examples, job.seed)
        model = replace(model, inputs=replace(model.inputs, columns=None))
        training = Training.prepare(table, table.rows, replace(job, model=model))
        return Forecaster(fit(model, job.params, training), past, yearly)

    def forecast(self, past: Past, settings: Settings, wanted: Wanted) -> Outputs:
        """Every wanted series has a value in the past."""
        past = _in_window(past, settings)
        if isinstance(self.model, PerSeries):
            present, place = np.unique(wanted.series, return_inverse=True)
            paths = self.model.predict(past.values[present], settings.season, wanted.ahead.max())
            forecasts = paths[place, wanted.ahead - 1]
        else:
            examples = Examples(
                past.with_columns(self.past.columns), settings, self.seasons_of_year
            )
            origins = np.full(len(wanted.series), past.values.shape[1] - 1)
            changes = self.model.predict_frame(examples.frame(wanted, origins)).prediction
            level = examples.level(wanted.series, origins)
            forecasts = level + examples.scale[wanted.series] * changes
        floor = 0 if never_negative(past.values) else -np.inf
        return {PREDICTIONS: finite(np.maximum(forecasts, floor))}


def _varies(column: Array, seen: Array) -> bool:
    """To be blank in some rows is to vary too."""
    cells = np.nan_to_num(column[seen], nan=np.inf)
    return bool((cells != cells[:1]).any())


def _in_window(past: Past, settings: Settings) -> Past:
    """A series that has been silent for longer keeps its last value."""
    if not settings.window or past.values.shape[1] <= settings.window:
        return past
    recent = past.between(past.origin - settings.window + 1, past.origin)
    values, silent = recent.values.copy(), np.isnan(recent.values).all(axis=1)
    values[silent, 0] = Naive().predict(past.values[silent], 1, 1)[:, 0]
    return replace(recent, values=values)


def _as_regression(examples: Examples, seed: int) -> Dataset:
    (wanted, origins), past = examples.drawn(seed), examples.past
    if len(origins) < _FEWEST_EXAMPLES:
        raise ValueError(say("the history is too short to learn from: lower `folds` or `horizon`"))
    series, steps, frame = wanted.series, origins + wanted.ahead, examples.frame(wanted, origins)
    context: dict[str, Array] = {}
    if past.weights is not None:
        context[WEIGHTS] = past.weights[series, steps]
    return Dataset(
        Target("", "regression", weight=WEIGHTS if context else None),
        (past.values[series, steps] - examples.level(series, origins)) / examples.scale[series],
        frame,
        {name: "categorical" if name in past.levels else "numeric" for name in frame},
        np.arange(len(frame)),
        fingerprint="",
        context=context,
        roles=Roles(times=steps.astype(float)),
    )
