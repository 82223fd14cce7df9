"""An invented run of times to an event."""

from evalcore.formats.base import Curve, Interval
from evalcore.problems.survival.stored import AtTime, TimeCalibration
from evalcore.report.figures.definition import Run
from tests.report.figures.samples import AWKWARD, changed, sample_run


def run_with_events():
    run, times = sample_run(AWKWARD[3:], (), word=AWKWARD[3]), [36_500.0, 73_000.0]
    curves = [Curve(x=[0, *times], y=[1, left, left**2]) for left in (0.9, 0.7, 0.4)]
    chances = Curve(x=[0.1, 0.4], y=[0.15, 0.35], low=[0.1, 0.3], high=[0.2, 0.45])
    calibration = [TimeCalibration(time=time, curve=chances) for time in times]
    own = {"survival_by_risk": curves, "calibration_at_times": calibration}
    tables = {name: one.model_copy(update=own) for name, one in run.details.models.items()}
    scores = dict.fromkeys(("brier", "auc"), Interval(value=0.2, low=0.15, high=0.25))
    at_times = [AtTime(time=time, models=dict.fromkeys(tables, scores)) for time in times]
    data = run.result.data.model_copy(update={"problem": "survival"})
    result = changed(run, data=data, at_times=at_times).result
    return Run(result, run.details.model_copy(update={"models": tables}))
