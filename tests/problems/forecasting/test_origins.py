"""Nothing after an origin reaches a forecast, and an interval knows how little the origins tell."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from evalcore.core.predictions import Predictions
from evalcore.core.target import Target
from evalcore.statistics.blocks import Blocks
from evalcore.statistics.classical import quantile
from tests.problems.forecasting.panels import KEYS, codes, panel, value

FORECASTS = ["model", "series", "time", "prediction", "low", "high", "scale", "squared_scale"]
WAYS = {
    "learning": {
        "models": {"seasonal_naive": {}, "linear": {"grid": {"alpha": [0.1, 100]}}, "blend": {}},
        "inner_folds": 2,
        "weight": "w",
    },
    "bounded": {"models": ["naive", "linear", "blend"], "coverage": 0.8},
    "smoothing": {"models": ["ets"]},
}


@pytest.fixture(scope="module", params=WAYS)
def forecasts_of(request, run):
    def forecasts_of(frame):
        found = run(frame, **KEYS | {"step": 3}, known="promotion", **WAYS[request.param])
        assert found.result.exit_status == 0
        return found.predictions().astype({"origin": str, "series": str, "time": str})

    random = np.random.default_rng(1)
    frame = panel(series=7 if request.param == "learning" else 2).sample(frac=0.93, random_state=0)
    frame = frame.assign(w=random.uniform(1, 2, len(frame)), price=random.normal(size=len(frame)))
    frame["clerk"] = random.choice([f"c{at}" for at in range(60)], len(frame))
    return frame, forecasts_of(frame), forecasts_of


@settings(max_examples=2, phases=[Phase.generate])  # to shrink a failure takes minutes
@given(st.integers(0, 1), st.integers(0, 1_000))
def test_no_later_value_changes_a_forecast(forecasts_of, place, seed):
    frame, before, forecasts = forecasts_of
    origin = sorted(set(before.origin))[(place + 1) % 2]
    later, random, changed = frame.t > origin, np.random.default_rng(seed), frame.copy()
    changed.loc[later, ["y", "price"]] = random.normal(0, 500, (later.sum(), 2))
    changed.loc[later, "w"] = random.uniform(1, 9, later.sum())
    changed.loc[later, "clerk"] = random.permutation(frame.clerk[later].to_numpy())
    after = forecasts(changed)
    old, new = (own[own.origin <= origin].filter(FORECASTS) for own in (before, after))
    pd.testing.assert_frame_equal(old, new, check_exact=True)
    assert (before.prediction != after.prediction).any()


def test_a_known_column_helps_and_one_made_from_the_target_is_not_known(run):
    frame = panel(90)
    earlier = frame.groupby("shop").y
    made = {"lag1": earlier.shift(1), "lag4": earlier.shift(4), "double": 2 * frame.y}
    made["mean"] = earlier.transform(lambda own: own.shift().rolling(5).mean().round(1))
    blind, told = run(frame, **KEYS), run(frame.assign(**made), **KEYS, known=["promotion", *made])
    assert value(told, "linear") < 0.5 * value(blind, "linear")
    assert set(codes(told)["not_known"].columns) == {"lag1", "double", "mean"}
    assert told.result.data.forecasting.known == ["promotion", "lag4"]


def test_without_a_horizon_lags_are_said_to_be_for_one_step(run):
    frame = panel(90)
    lags = {f"lag{n}": frame.groupby("shop").y.shift(n) for n in (7, 1)}
    found = codes(run(frame.assign(**lags).sample(frac=0.9, random_state=0), time="t", folds=2))
    assert set(found["one_step_ahead"].columns) == {"lag1", "lag7"}
    assert "one step ahead only" in found["one_step_ahead"].message
    smooth = frame.assign(
        day=frame.t.dt.day_of_year, size=frame.groupby("shop").y.transform("mean")
    )
    assert "one_step_ahead" not in codes(run(smooth, time="t", folds=2))


def blocks_of(origins, horizon):
    ahead = np.tile(np.arange(1, horizon + 1), len(origins))
    context = {"step": np.repeat(origins, horizon) + ahead, "horizon": ahead}
    return Blocks.of(Predictions(Target("y", "forecast"), ahead, ahead, context=context))


@pytest.mark.parametrize(("origins", "step"), [(5, 8), (12, 2), (90, 1)])
def test_intervals_hold_where_overlapping_origins_share_their_surprises(origins, step):
    blocks, random = blocks_of(step * np.arange(origins), 8), np.random.default_rng(0)
    times = (step * np.arange(origins)[:, None] + np.arange(8)).ravel()
    held, errors, totals = [], [], []
    for surprises in random.normal(size=(400, times.max() + 1)):
        means = np.bincount(blocks.of_prediction, surprises[times]) / np.bincount(
            blocks.of_prediction
        )
        error, freedom = blocks.error(means)
        held.append(abs(means.mean()) < quantile(freedom) * error)
        errors.append(error)
        totals.append(means.mean())
    assert np.mean(held) > 0.93 and 0.9 < np.mean(errors) / np.std(totals) < 2


@pytest.mark.parametrize("origins", [[9], [0, 50], [0, 1, 2, 3]])
def test_too_few_or_too_close_origins_have_no_interval(origins):
    blocks = blocks_of(np.array(origins), 8)
    assert blocks.too_few and np.isnan(blocks.error(np.arange(len(origins), dtype=float))[0])


def test_copies_of_a_series_make_no_score_surer(run):
    one = panel(series=1)
    many = pd.concat([one.assign(shop=f"copy {at}") for at in range(20)], ignore_index=True)
    first, second = (run(own, **KEYS, models=["naive"]).result for own in (one, many))
    scores = [own.models["naive"].metrics["mase"] for own in (first, second)]
    assert scores[0].high == pytest.approx(scores[1].high) and scores[0].high > scores[0].value


def test_a_model_that_loses_to_the_other_naive_forecast_does_not_beat_the_baseline(run):
    past = panel(140, series=1)
    late = past.t > "2024-02-20"
    past["y"] = past.y.where(late, 50 + np.arange(140) / 9)  # the season sets in with the test
    given = past[late].assign(c=past.t - pd.to_timedelta((past.index - 51) % 4 + 1, "D"))
    noise = 4 * np.random.default_rng(0).choice([-1, 1], len(given))
    past["y"] -= 15 * past.promotion * late
    given = given.assign(y=past.y, vendor=past.y[late] + noise)
    keys = {"time": "t", "cutoff": "c", "past_data": past, "models": {"v": {"column": "vendor"}}}
    assert run(given, **keys, baseline={"lag": 1}).result.choice == "v"
    found = run(given, **keys).result
    assert found.choice is None and "match repeating the last 7 steps" in found.verdict.text


def test_a_column_that_first_varies_after_the_origin_changes_no_forecast(run):
    frame, keys = panel(), KEYS | {"folds": 1}
    keys["models"] = {"forest": {"params": {"n_estimators": 3}}}
    flags = (0, 1 * (frame.t == frame.t.max()))
    before, after = (run(frame.assign(flag=own), **keys).predictions() for own in flags)
    assert "forest" in set(after.model) and before.prediction.equals(after.prediction)


def test_tuning_is_judged_only_on_times_up_to_the_origin(plan_for):
    plan = plan_for(panel(), target="y", **KEYS, models=["linear"])
    dataset, steps = plan.dataset, plan.dataset.context["step"]
    for split in plan.design.splits:
        inner = dataset.target.kind.splitting.inner_splits(dataset, split, 3)
        assert max(steps[own.test].max() for own in inner) == steps[split.test].min() - 1
