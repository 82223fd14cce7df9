"""Calendars, awkward series, refusals, and the saved model."""

import pickle

import numpy as np
import pandas as pd
import pytest

from evalcore.core.errors import InputError
from tests.commands import invoke
from tests.problems.forecasting.panels import KEYS, codes, panel, value

DAYS = pd.date_range("2024-01-01", periods=70)
WEEKS = pd.date_range("2018-07-02", periods=131, freq="7D").isocalendar()
CALENDARS = {  # the times, a season, and how the last is written
    "hours": (pd.date_range("2024-10-24", periods=99, freq="h", tz="Europe/Berlin"), 24, None),
    "working days": (pd.bdate_range("2024-01-01", periods=41), 5, "2024-02-26"),
    "three days a week": (DAYS[DAYS.day_of_week.isin([0, 2, 4])], 3, "2024-03-08"),
    "weeks": (
        [f"{y}-W{w:02}" for y, w in zip(WEEKS.year, WEEKS.week, strict=True)],
        52,
        "2020-W53",
    ),
    "month ends": (pd.date_range("2021-01-31", periods=38, freq="ME"), 12, "2024-02-29"),
    "the 28th": (
        pd.date_range("2021-01-01", periods=39, freq="MS").shift(27, "D"),
        12,
        "2024-03-28",
    ),
    "quarters": ([f"{2010 + at // 4}Q{at % 4 + 1}" for at in range(21)], 4, "2015Q1"),
    "years": (np.arange(2000, 2025), 1, "2024"),
    "numbered steps": (np.arange(100001, 100031), 1, None),
}


@pytest.mark.parametrize("name", CALENDARS)
def test_a_season_is_counted_on_the_calendar_though_a_time_is_absent(plan_for, name):
    times, season, last = CALENDARS[name]
    slot = times.hour if name == "hours" else np.arange(len(times)) % season
    frame = pd.DataFrame({"t": times, "y": np.array(slot) ** 2.0}).drop(len(times) - 7)
    plan = plan_for(frame, target="y", time="t", horizon=4, folds=1, models=["naive"])
    settings, tested = plan.dataset.target.own, plan.dataset.tested(plan.design.splits[0])
    assert settings.season == season and tested.context["horizon"].tolist() == [1, 2, 3, 4]
    assert tested.context["naive"].tolist() == tested.truth.tolist()
    assert last in (None, settings.calendar.name(tested.context["step"][-1]))


def test_late_ended_sparse_and_constant_series(run):
    frame = panel(series=5)
    frame.loc[frame.shop == "店2", "y"] = 7.0
    frame.loc[frame.shop == "店3", "y"] = 4.0 * (np.arange(60) % 23 == 5)
    late, ended = (
        (frame.t < DAYS[54]) & (frame.shop == "店0"),
        (frame.t > DAYS[49]) & (frame.shop == "店1"),
    )
    found = run(frame[~late & ~ended], **KEYS, models=["ets", "linear"])
    lines = found.predictions().query("model == 'linear'")
    assert lines.groupby("series").size().tolist() == [4, 2, 12, 12, 12]
    assert set(lines.prediction[lines.series == "店2"]) == {7.0} and lines.prediction.min() >= 0
    errors = (lines.truth - lines.prediction).abs() / lines.scale
    by_hand = errors.groupby([lines.series, lines.origin]).mean().mean()
    assert value(found, "linear") == pytest.approx(by_hand)
    assert "leaves out 2 series" in found.result.models["ets"].metrics["mase"].reason
    assert found.result.by_series[-1].models["linear"]["mase"] is None


def moved(frame, to):
    return frame.assign(t=frame.t.mask(frame.index == 9, pd.Timestamp(to)))


@pytest.mark.parametrize(
    ("change", "keys", "words"),
    [
        (lambda f: moved(f, "2024-01-03"), {}, "positions 2 and 9 .* series '店0' at 2024-01-03"),
        (lambda f: moved(f, "2024-01-10 11:00"), {}, "steps of 1 day, but not at position 9"),
        (lambda f: moved(f, "2042-01-10"), {}, "position 9 is 6,525 steps after all others"),
        (lambda f: f, {"horizon": 30}, "too few for 3 origins"),
        (lambda f: f, {"group": "promotion"}, "takes no `group`"),
        (lambda f: f, {"method": "kfold"}, "takes no `method`"),
        (lambda f: f, {"baseline": {"column": "promotion"}}, "must say when each was made"),
        (lambda f: f, {"stratify": True}, "takes no `stratify`"),
        (lambda f: f, {"repeats": 2}, "takes no `repeats`"),
        (
            lambda f: f,
            {"models": {"naive": {"steps": [{"transformer": "sklearn.decomposition.PCA"}]}}},
            "`steps`.",
        ),
        (lambda f: f, {"known": "y"}, "is the target"),
        (lambda f: f, {"horizon": None, "series": None, "folds": 1}, "at least 2"),
        (
            lambda f: f.assign(c=DAYS[0]),
            {"cutoff": "c", "folds": None, "models": {"m": {"column": "promotion"}}},
            "positions 0, 60 and 120, the time is not after the cutoff",
        ),
    ],
)
def test_refusals(plan_for, change, keys, words):
    with pytest.raises(InputError, match=words):
        plan_for(change(panel()), target="y", **KEYS | keys)


def test_given_forecasts_and_bounds_meet_models_trained_at_their_cutoffs(run):
    past = panel(90)
    ours = run(past, **KEYS | {"step": 2, "folds": 8}, models=["naive"], coverage=0.8)
    lines = ours.predictions().query("model == 'naive'").astype({"origin": str, "time": str})
    given = lines.rename(columns={"truth": "y", "time": "t", "series": "shop"})
    keys = {"time": "t", "series": "shop", "cutoff": "origin", "coverage": 0.8}
    vendor = {"vendor": {"column": "prediction", "low": "low", "high": "high"}}
    found = run(given, **keys, past_data=past, models=vendor | {"naive": {}})
    for metric in ("mase", "interval_score"):
        scores = [
            own.result.models[m].metrics[metric]
            for own, m in [(ours, "naive"), (found, "naive"), (found, "vendor")]
        ]
        assert [own.high for own in scores] == pytest.approx([scores[0].high] * 3)
    open_ended = run(given.assign(high=np.inf), **keys, past_data=past, models=vendor)
    covered = open_ended.result.models["vendor"].metrics["interval_coverage"].value
    assert covered == pytest.approx((given.y >= given.low).mean())
    alone = run(given, **keys, models=vendor).result
    assert alone.metric == "mae" and alone.choice is None and "`past_data`" in alone.verdict.text
    stale = codes(run(given, **keys, past_data=past[past.t < DAYS[50]], models=vendor))
    assert "after 2024-02-19" in stale["stale_history"].message and "stale_history" not in codes(
        found
    )
    with pytest.raises(InputError, match="has another 'y'"):
        run(given, **keys, past_data=past.assign(y=past.y * 12), models=vendor)


@pytest.mark.slow
def test_predict_writes_what_a_later_run_forecasts_from_that_origin(run, tmp_path):
    frame, keys = panel(70), {"known": "promotion", "coverage": 0.8}
    seen = frame.t < DAYS[-4]
    models = ["seasonal_naive", "linear", "blend"]
    saved = run(frame[seen], **KEYS, **keys, models=models, save_model="blend")
    file, members = tmp_path / "model.pkl", saved.result.models["blend"].members
    file.write_bytes(saved.pickled_model)
    later = run(frame, **KEYS | {"folds": 1}, **keys, models=models[:2]).predictions()
    wanted = sum(
        share * later[later.model == m].prediction.to_numpy() for m, share in members.items()
    )

    said = []

    def predict(table):
        table.to_csv(tmp_path / "new.csv", index=False, date_format="%d/%m/%Y")
        done = invoke("predict", file, tmp_path / "new.csv", "--to", tmp_path / "out.csv")
        said.append(" ".join(done.output.split()))
        return done.output if done.exit_code else pd.read_csv(tmp_path / "out.csv")

    for table in (frame.assign(y=frame.y.where(seen)), frame[~seen].drop(columns="y")):
        found = predict(table)
        assert list(found) == ["row", "shop", "t", "horizon", "prediction", "low", "high"]
        assert found.prediction.tolist() == pytest.approx(wanted.tolist())
        assert found.t.tolist() == [*DAYS[-4:].strftime("%Y-%m-%d")] * 3
        assert ((found.low < found.prediction) & (found.prediction < found.high)).all()
    assert pickle.loads(saved.pickled_model).predict(table) == pytest.approx(wanted)
    assert "needs 'promotion'" in " ".join(predict(frame).split())
    ragged = frame.assign(y=frame.y.where(seen | (frame.index == 66)))
    predict(ragged.assign(promotion=frame.promotion.mask(frame.index == 69))[:140])
    assert "'promotion' is blank in 1 row" in said[-1] and "1 row up to 2024-03-07" in said[-1]
    plain = run(frame[seen], **KEYS, models=["naive"], save_model="naive")
    file.write_bytes(plain.pickled_model)
    found = predict(frame)
    assert found.t.tolist() == ["2024-03-11", "2024-03-12", "2024-03-13", "2024-03-14"] * 3
    assert found.prediction.tolist() == pytest.approx(
        frame.y[frame.t == DAYS[-1]].repeat(4).tolist()
    )


def test_single_values_are_shown_only_when_asked_for(run):
    frame = panel(series=1)
    hidden, shown = (run(frame, **KEYS, models=["naive"], show_rows=own) for own in (False, True))
    assert shown.details.traces[0].actual[-1] == frame.y.iloc[-1]
    assert not set(hidden.details.traces[0].actual) & set(frame.y)
    assert [
        own.result.horizons[0].models["naive"]["mae"].value is None for own in (hidden, shown)
    ] == [True, False]


def test_a_steady_miss_is_told(run):
    frame = panel()
    rising = frame.assign(y=frame.y / 50 + frame.t.dt.day_of_year)
    found = codes(run(rising, **KEYS | {"folds": 10}, models=["naive"]))
    assert "too little" in found["biased_forecasts"].message
    assert "biased_forecasts" not in codes(run(frame, **KEYS, models=["seasonal_naive"]))


@pytest.mark.parametrize(
    ("times", "horizon"),
    [
        (pd.date_range("2023-02-28", periods=7, freq="ME"), 3),
        (pd.bdate_range("2024-02-23", periods=11), 5),
    ],
)
def test_horizons_count_from_a_cutoff_that_is_no_time_of_the_table(plan_for, times, horizon):
    given = panel(times[1:], series=1).assign(c=times[:-1:horizon].repeat(horizon))
    plan = plan_for(given, target="y", time="t", cutoff="c", models={"m": {"column": "promotion"}})
    assert plan.dataset.context["horizon"].tolist() == [*range(1, horizon + 1)] * 2
