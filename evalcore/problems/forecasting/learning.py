"""The models of a forecast. What needs pandas or scikit-learn is imported when it is used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, Outputs
from evalcore.core.seam.learning import Coding, Grid, Learning, ShortName
from evalcore.core.seam.registry import problem_named
from evalcore.core.target import Loss, Target
from evalcore.models.catalog import blend_of_numbers

if TYPE_CHECKING:
    from evalcore.fitting.predictor import Predictor
    from evalcore.fitting.saved import SavedModel
    from evalcore.tables.options import FileOptions

_HERE = "evalcore.problems.forecasting"


@dataclass(frozen=True)
class _PerSeries(ShortName):
    words: Message | None = None

    def described(self, estimator: Any, classes: str) -> Message:
        assert self.words
        return self.words


_PER_SERIES = {
    "naive": _PerSeries(
        f"{_HERE}.per_series.Naive",
        complexity=0.6,
        cost=0.1,
        default=True,
        words=say("the last value"),
    ),
    "seasonal_naive": _PerSeries(
        f"{_HERE}.per_series.SeasonalNaive",
        complexity=0.7,
        cost=0.1,
        default=True,
        words=say("the last season"),
    ),
    "ets": _PerSeries(
        f"{_HERE}.per_series.Smoothing",
        complexity=0.9,
        cost=30,
        default=True,
        words=say("exponential smoothing, by statsmodels"),
    ),
}


class _Coding(Coding):
    def depends_on(self, target: Target, chooses: bool) -> object:
        return target.problem, version("statsmodels")


class ForecastLearning(Learning):
    saved_classes = {
        "forecast settings": f"{_HERE}.settings:Settings",
        "forecast calendar": f"{_HERE}.calendar:Calendar",
        "forecast past": f"{_HERE}.past:Past",
        "forecaster": f"{_HERE}.forecaster:Forecaster",
        "forecast reader": f"{_HERE}.ahead:Reader",
        "forecast bounds": f"{_HERE}.ahead:SavedBounds",
        "naive": f"{_HERE}.per_series:Naive",
        "seasonal naive": f"{_HERE}.per_series:SeasonalNaive",
        "smoothing": f"{_HERE}.per_series:Smoothing",
    }
    blending = blend_of_numbers("mae", "mase", "rmsse", "rmse", "wape", "smape", "pinball")
    fitted_by = f"{_HERE}.fitting:ForecastFitting"
    why_not_exported = say("this model needs more than one row for an answer")

    def short_names(self, loss: Loss | None = None) -> Mapping[str, ShortName]:
        regressors = problem_named("regression").learning.short_names(loss)
        across = {
            name: replace(entry, default=name in ("linear", "boosting"))
            for name, entry in regressors.items()
        }
        return _PER_SERIES | across | {BASELINE: replace(_PER_SERIES["naive"], default=False)}

    def coding(self, estimator: Any, grid: Grid, target: Target, raw: bool) -> Coding:
        from evalcore.models.anatomy import last_step
        from evalcore.problems.forecasting.per_series import PerSeries

        if isinstance(last := last_step(estimator), PerSeries) and last is not estimator:
            raise InputError(
                say("naive, seasonal_naive and ets read no columns. Leave out their `steps`.")
            )
        return _Coding(written=False)

    def outputs(self, predictor: Predictor, inputs: Any, count: int) -> Outputs:
        from evalcore.problems.forecasting.ahead import forecast_rows

        return forecast_rows(predictor.estimator, predictor.target, inputs)

    def why_unsuited(self, name: str, estimator: Any, target: Target) -> Message | None:
        return problem_named("regression").learning.why_unsuited(name, estimator, target)

    def predicted_table(self, model: SavedModel, table: FileOptions) -> Mapping[str, Any]:
        from evalcore.problems.forecasting.ahead import next_horizon

        return next_horizon(model, table)
