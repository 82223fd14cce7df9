"""What a forecast adds to the findings, the result and predictions.parquet."""

from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.seam.examining import Examining
from evalcore.core.seam.registry import problem_named
from evalcore.core.target import Target
from evalcore.formats.details import Details
from evalcore.formats.result import DataSummary, Result
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.problems.forecasting import tables
from evalcore.problems.forecasting.checks import CHECKS
from evalcore.problems.forecasting.settings import (
    HORIZON,
    NAIVE,
    SCALES,
    SERIES,
    SHARE,
    STEP,
    Settings,
)
from evalcore.problems.forecasting.stored import ForecastDataSummary, Forecasting, ForecastResult
from evalcore.statistics.leaderboard import Leaderboard

_SCALES = ["scale", "squared_scale"]


class ForecastExamining(Examining):
    checks = CHECKS
    passed_over = ("train_test_shift", "unstable_folds")  # they take rows for independent

    def readable(self, target: Target, values: Array) -> pd.Series:
        return pd.Series(values)

    def to_columns(self, predictions: Predictions) -> dict[str, Any]:
        columns, context = _regression().to_columns(predictions), predictions.context
        if HORIZON not in context:  # those of a saved model
            return columns
        settings, steps = Settings.of(predictions.target), context[STEP]
        names = np.array([*map(settings.series_name, range(len(settings.series)))], object)
        return columns | {
            "series": pd.Categorical(names)[context[SERIES]],
            "origin": settings.calendar.names(steps - context[HORIZON]),
            "time": settings.calendar.names(steps),
            "horizon": context[HORIZON],
            "step": steps,
            "naive": context[NAIVE],
            **dict(zip(_SCALES, context[SCALES].T, strict=True)),
        }

    def from_columns(
        self, table: pd.DataFrame, data: DataSummary, target: Target
    ) -> Predictions | None:
        if not (predictions := _regression().from_columns(table, data, target)):
            return None
        runs = table.groupby(["series", "origin"], observed=True)["horizon"]
        context = {
            SERIES: pd.factorize(table["series"].astype("str"), sort=True)[0],
            SHARE: 1 / runs.transform("size").to_numpy(),
            SCALES: table[_SCALES].to_numpy(),
        } | {name: table[name].to_numpy() for name in (STEP, HORIZON, NAIVE)}
        return Predictions(
            target, predictions.rows, predictions.truth, predictions.outputs, context
        )

    def out_of_fold(
        self, mean: Predictions, each: Predictions, threshold: Any
    ) -> dict[str, Any] | None:
        """A mean of forecasts from several origins is none that could have been made."""
        if len(mean) < len(each):
            return None
        return _regression().to_columns(mean) | {"horizon": mean.context[HORIZON]}

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        settings = Settings.of(dataset.target)
        about = Forecasting(
            horizon=settings.horizon,
            season=settings.season,
            step=settings.calendar.step_in_words,
            series=len(settings.series),
            known=list(settings.known),
        )
        asked = {"horizon": str(about.horizon), "season": str(about.season)}
        return {"mean": float(dataset.y.mean()), "forecasting": about, "asked": asked}

    def extent(self, result: Result) -> dict[Message, int]:
        own, about = ForecastResult.of(result), ForecastDataSummary.of(result.data).forecasting
        cut_short = about and len(own.by_series) == tables.SERIES_LISTED
        return {
            say("tested series"): about.series if about and cut_short else len(own.by_series),
            say("tested steps ahead"): len(own.horizons),
        }

    def result_entries(self, experiment: Experiment, leaderboard: Leaderboard) -> dict[str, Any]:
        metric, focus = leaderboard.metric, leaderboard.focus
        return {
            "horizons": tables.by_horizon(experiment, metric),
            "by_series": tables.by_series(experiment, metric, focus) if focus else [],
        }

    def with_tables(self, experiment: Experiment, details: Details) -> Details:
        if not (focus := details.focus):
            return details
        pooled, rankings = experiment.reported.models[focus].pooled, experiment.measures.rankings
        metric = rankings[int(np.isfinite(measure(rankings, pooled)[:, 0]).argmax())]
        return details.model_copy(update={"traces": tables.traces(experiment, metric, focus)})

    def for_slices(self, metric: Metric, predictions: Predictions) -> None:
        """The scores by series take their place."""


def _regression() -> Examining:
    return problem_named("regression").examining
