"""A lag counts steps of the calendar, within a series, and never reads inside the gap."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore import InputError
from evalcore.pipeline import steps
from evalcore.spec.loading import FRAME, build_score_spec
from evalcore.tables.cells.frames import Frames


def earlier_rows(times, lag, **columns):
    """For each row that the baseline answers, the row whose target it repeats."""
    keys = {key: columns.pop(key) for key in ("series", "group") if key in columns}
    frame = pd.DataFrame({"when": times, "y": np.arange(len(times)) + 0.5, "said": 0.5, **columns})
    keys |= {"truth": "y", "predictions": "said", "time": "when", "baseline": {"lag": lag}}
    spec = build_score_spec(FRAME, keys | {"problem": "regression"})
    said = steps.load(spec, Frames(frame)).own_baseline
    return dict(zip(said.rows.tolist(), said.prediction.astype(int).tolist(), strict=True))


@given(
    st.sampled_from(["D", "h", "15min", "W", "MS", "ME", "QE", "YS"]),
    st.sets(st.integers(0, 19), max_size=8),
    st.integers(1, 12),
)
def test_times_with_no_row_still_count(frequency, holes, lag):
    kept = [at for at in range(50) if at not in holes]
    times = pd.date_range("2001-01-01", periods=50, freq=frequency)[kept]
    right = {row: kept.index(at - lag) for row, at in enumerate(kept) if at - lag in kept}
    assert earlier_rows(times, lag) == right


@pytest.mark.parametrize(
    "times",
    [
        [f"{2020 + at // 4}-Q{at % 4 + 1}" for at in range(14)],
        [202001 + at // 12 * 100 + at % 12 for at in range(14)],
        [1950 + 5 * at for at in range(14)],
        pd.date_range("2025-03-24", periods=14, tz="Europe/Berlin"),
        pd.date_range("2025-01-01 08:00", periods=14) + pd.to_timedelta(np.arange(14) % 3, "h"),
    ],
    ids=["quarters", "months as numbers", "every fifth year", "summer time", "around breakfast"],
)
def test_a_step_is_found_however_time_is_written(times):
    found = earlier_rows([*times[:2], *times[3:]], 1)
    assert found == {row: row - 1 for row in range(1, 13) if row != 2}


@pytest.mark.parametrize(("lag", "rows_back"), [(1, 1), (5, 5), (7, 5)])
def test_weekends_that_never_have_a_row_are_no_holes(lag, rows_back):
    found = earlier_rows(pd.bdate_range("2025-01-01", periods=40), lag)
    assert found == {row: row - rows_back for row in range(rows_back, 40)}


def test_events_at_uneven_times_are_counted():
    seconds = np.random.default_rng(0).exponential(5_000, 50).cumsum().round()
    assert earlier_rows(pd.to_datetime(seconds, unit="s"), 2) == {r: r - 2 for r in range(2, 50)}


def test_series_are_told_apart_by_every_column_of_series_before_group():
    days, columns = (
        pd.date_range("2025-01-01", periods=9),
        {"shop": "aabb", "item": "xyxy", "town": "ppqq"},
    )
    columns = {name: list(letters) * 9 for name, letters in columns.items()}
    found = earlier_rows(days.repeat(4), 1, series=["shop", "item"], group="town", **columns)
    assert found == {row: row - 4 for row in range(4, 36)}
    with pytest.raises(InputError, match="`series`"):
        earlier_rows(days.repeat(4), 1, group="town", **columns)


def test_a_lag_inside_the_gap_is_refused_with_one_that_is_past_it(plan_for):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=200), "y": random.normal(size=200).cumsum()})
    frame["day"] = pd.date_range("2025-01-01", periods=200)
    keys = {"target": "y", "time": "day", "gap": 14, "folds": 5, "models": ["linear"]}
    for lag, remedy in ((1, 15), (7, 21), (14, 28)):
        with pytest.raises(InputError, match=f"lag: {remedy}"):
            plan_for(frame, baseline={"lag": lag}, **keys)
    plan = plan_for(frame, baseline={"lag": 15}, **keys)
    split = plan.design.splits[0]
    first = plan.dataset.own_baseline.of_rows(split.test).prediction[0]
    assert first == frame.y[split.train.max()]


@pytest.mark.parametrize(("days", "a_week"), [("Mon Wed Fri", 3), ("Mon Thu", 2)])
def test_set_days_of_the_week_follow_the_calendar(days, a_week):
    times = pd.bdate_range("2025-01-06", periods=30, freq="C", weekmask=days)
    assert earlier_rows(times, 7) == {row: row - a_week for row in range(a_week, 30)}
    assert earlier_rows(times, 1) == {row: row - 1 for row in range(1, 30)}


@pytest.mark.parametrize(("gap", "lag", "safe"), [(6, 7, 14), (10, 14, 28)])
def test_a_gap_counts_working_days_where_a_lag_counts_the_calendar(plan_for, gap, lag, safe):
    frame = pd.DataFrame({"when": pd.bdate_range("2025-01-01", periods=200), "x": range(200)})
    frame = frame.assign(x=frame.x % 9, y=np.sin(frame.x))
    keys = {"target": "y", "time": "when", "gap": gap, "models": ["linear"]}
    with pytest.raises(InputError, match=f"inside the gap of {gap}.*lag: {safe}"):
        plan_for(frame, baseline={"lag": lag}, **keys)
    assert plan_for(frame, baseline={"lag": safe}, **keys).dataset.own_baseline
