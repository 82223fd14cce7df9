"""What a run of forecasts stores beside the shared fields."""

from evalcore.core.messages import Message
from evalcore.formats.base import Intervals, Stored


class Horizon(Stored):
    horizon: int  # steps after the origin, from 1
    models: Intervals


class SeriesScores(Stored):
    series: Message
    forecasts: int
    models: dict[str, dict[str, float | None]]  # on the ranking metric, MAE and bias


class ForecastResult(Stored):
    horizons: list[Horizon] = []
    by_series: list[SeriesScores] = []  # the worst first; at most 200


class Forecasting(Stored):
    horizon: int
    season: int
    step: Message  # the length of one, such as "1 day"
    series: int
    known: list[str]


class ForecastDataSummary(Stored):
    forecasting: Forecasting | None = None


class Trace(Stored):
    """A series, with one model's forecasts. Without `show_rows`, 0 to 100 stands for its range."""

    series: Message
    times: list[str]
    actual: list[float | None]
    forecasts: list[dict[int, float]]  # for each origin: a place in `times` -> the forecast


class ForecastDetails(Stored):
    traces: list[Trace] = []  # of the focus, on its worst series
