"""One job of a forecast: the table is cut at the origin before any model meets it."""

from dataclasses import replace
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, Predictions
from evalcore.core.wording import quoted
from evalcore.fitting.by_rows import Fitting, Reader
from evalcore.fitting.calibrating import unbounded
from evalcore.fitting.inputs import columns_of
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.results import FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.models.model import Model
from evalcore.models.rounds import keep_first
from evalcore.problems.forecasting import ahead, bounds
from evalcore.problems.forecasting.forecaster import Forecaster
from evalcore.problems.forecasting.origins import origin_of
from evalcore.problems.forecasting.past import Past, Wanted, as_numbers
from evalcore.problems.forecasting.per_series import PerSeries
from evalcore.problems.forecasting.settings import HORIZON, SERIES, STEP, Settings


class ForecastFitting(Fitting):
    has_learning_curves = False

    def fit(self, dataset: Dataset, job: FitJob) -> tuple[FoldResult, Predictor]:
        past = _past(dataset, job)
        forecaster = Forecaster.fitted(past, Settings.of(dataset.target), job)
        result = _tested(dataset, job, forecaster, past) if len(job.split.test) else FoldResult()
        return result, Predictor(dataset.target, None, forecaster, np.empty(0, int))

    def inner(self, dataset: Dataset, job: FitJob) -> Predictions | None:
        """From earlier origins, by a model that has seen none of it. In units of each scale."""
        target, past = dataset.target, _past(dataset, job)
        settings, parts = Settings.of(target), []
        assert target.coverage
        if not (trials := [*bounds.trials(past.values, settings, target.coverage)]):
            return None
        forecaster = Forecaster.fitted(past.between(0, trials[0].end - 1), settings, job)
        for trial in trials:
            some, place = np.unique(trial.series, return_inverse=True)
            cells = trial.series, trial.end - 1 + trial.ahead
            known = {
                name: own[cells] for name, own in past.columns.items() if name in settings.known
            }
            earlier = past.between(0, trial.end - 1, some)
            forecasts = forecaster.forecast(earlier, settings, Wanted(place, trial.ahead, known))
            outputs = {PREDICTIONS: forecasts[PREDICTIONS] / trial.scale}
            truth = trial.truth / trial.scale
            parts.append(Predictions(target, trial.series, truth, outputs, {HORIZON: trial.ahead}))
        return Predictions.join(parts)

    def bounded(self, dataset: Dataset, model: Model, result: FoldResult) -> tuple[FoldResult, Any]:
        settings, coverage = Settings.of(dataset.target), dataset.target.coverage
        inner, test, ends = result.inner, result.test, None
        if inner and coverage:
            errors = inner.truth - inner.prediction
            ends = bounds.by_horizon(errors, inner.context[HORIZON], settings.horizon, coverage)
        if ends is None:
            return unbounded(result, say("too few earlier forecasts could be checked.")), None
        if not test:
            return result, ahead.SavedBounds(ends, Past(dataset.own, {}, {}))
        series, steps = test.context[SERIES], test.context[HORIZON]
        past = dataset.own[:, : test.context[STEP][0] - steps[0] + 1]
        outputs = bounds.around(test.outputs, ends, past, settings, series, steps)
        return replace(result, test=replace(test, outputs=outputs)), None

    def given(self, model: Model, dataset: Dataset) -> Message:
        if isinstance(model.estimator, PerSeries):
            return say("each series' own past")
        if names := _columns(model, dataset):
            return say("lags of all series, the calendar, and {columns}", columns=quoted(names))
        return say("lags of all series, and the calendar")

    def saved(self, dataset: Dataset, rows: Array, model: Model, fitted: Predictor) -> SavedModel:
        return SavedModel(ahead.Reader(dataset.target, dataset.raw.conform), fitted)

    def picker(self, dataset: Dataset, blend: Model, member: Model, own: Reader) -> None:
        """Each picks its own columns."""


def _past(dataset: Dataset, job: FitJob) -> Past:
    return Past.of(dataset, origin_of(dataset, job.split), _columns(job.model, dataset))


def _columns(model: Model, dataset: Dataset) -> list[str]:
    if isinstance(model.estimator, PerSeries):
        return []
    return [name for name in columns_of(model, dataset) if name in dataset.types]


def _tested(dataset: Dataset, job: FitJob, forecaster: Forecaster, past: Past) -> FoldResult:
    settings, tested = Settings.of(dataset.target), dataset.tested(job.split)
    names = (name for name in past.columns if name in settings.known)
    known = {name: as_numbers(dataset.features[name].take(tested.rows)) for name in names}
    wanted = Wanted(tested.context[SERIES], tested.context[HORIZON], known)

    def result(trees: int | None = None) -> FoldResult:
        if trees and isinstance(forecaster.model, Predictor):
            keep_first(forecaster.model.estimator, trees)
        return FoldResult(replace(tested, outputs=forecaster.forecast(past, settings, wanted)))

    whole, rounds = result(), getattr(forecaster.model, "rounds", None)
    return replace(whole, shorter=[*map(result, job.fewer_rounds)], rounds=rounds)
