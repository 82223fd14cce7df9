"""What the figures of a forecast draw."""

from evalcore.formats.base import Interval
from evalcore.problems.forecasting.stored import Horizon, Trace
from evalcore.report.figures.definition import Run
from tests.report.figures.samples import AWKWARD, changed, sample_run


def run_with_horizons():
    run = sample_run(classes=())
    result = run.result

    def scores(value):
        own = Interval(value=value, low=value - 0.2, high=value + 0.3)
        return {model: {result.metric: own, "bias": own} for model in result.models}

    horizons = [Horizon(horizon=at, models=scores(at / 9)) for at in range(1, 15)]
    trace = Trace(
        series=AWKWARD[0],
        times=[f"2030-01-01 {hour:02}:00:00" for hour in range(24)],
        actual=[None if hour == 5 else hour * 1e6 for hour in range(24)],
        forecasts=[{20: 3e6, 21: 4e6}, {22: 5e6, 23: 6e6}],
    )
    data = result.data.model_copy(update={"problem": "forecast"})
    details = run.details.model_copy(update={"traces": [trace], "focus": "linear"})
    return Run(changed(run, data=data, horizons=horizons).result, details)
