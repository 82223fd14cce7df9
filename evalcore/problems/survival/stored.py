"""Its fields of result.json and details.json."""

from evalcore.formats.base import Curve, Interval, Intervals, Stored


class SurvivalDataSummary(Stored):
    event: str | None = None  # the column
    events: int | None = None  # the rows that had it
    times: list[float] = []
    coarse_times: bool = False  # whether much of the censoring ties with events


class Lead(Interval):
    """One model's score less another's, by the run's paired test."""

    p_value: float | None = None  # not adjusted for the number of times and models


class AtTime(Stored):
    time: float
    models: Intervals  # of `brier` and `auc`
    leader: str | None = None
    leads: dict[str, dict[str, Lead]] = {}  # the leader's, over each model and on each metric


class SurvivalResult(Stored):
    at_times: list[AtTime] = []  # at most 12, spread over `times`


class TimeCalibration(Stored):
    time: float
    curve: Curve  # x is the predicted chance of the event by then, and y Kaplan and Meier's


class SurvivalModelDetails(Stored):
    survival_by_risk: list[Curve] = []  # the lowest risk first
    calibration_at_times: list[TimeCalibration] = []
