"""Times keep the zone that they were written in: the hour and the day, and also the instant."""

import datetime as dt
import itertools
import pickle
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from evalcore import score
from evalcore.core.target import Target
from evalcore.formats.older.models import upgraded_model
from evalcore.models.recipe import Recipe
from evalcore.tables.cells.arrays import from_text
from evalcore.tables.cells.dates import read_dates
from evalcore.tables.cells.zones import in_zone, zone_of
from evalcore.tables.columns.conform import DateRule

NEW_YORK = ZoneInfo("America/New_York")
# The clock goes back at 02:00, so 01:10 follows 01:50.
AUTUMN = pd.date_range("2024-11-03 04:10", periods=12, freq="20min", tz="UTC").tz_convert(NEW_YORK)
TOKYO = pd.date_range("2024-01-01", periods=12, freq="5h", tz="Asia/Tokyo")


def table(moments):
    return pd.DataFrame({"at": moments, "x": np.arange(len(moments)) % 3, "y": [0, 1] * 6})


def hours(features):
    """As a trained model gets them."""
    recipe = Recipe(scale=False, seed=0)
    return recipe.fit_transform(features[["at"]], np.zeros(len(features)))[:, -1].tolist()


@pytest.fixture(params=["frame", "objects", "parquet", "csv", "json"])
def stored(request, load, tmp_path):
    def stored(moments, **keys):
        frame = table(moments)
        if request.param == "objects":  # as a database driver gives them
            own = [dt.datetime.fromisoformat(moment.isoformat()) for moment in moments]
            frame["at"] = pd.Series(own, dtype=object)
        elif request.param == "parquet":
            frame.to_parquet(tmp_path / "table.parquet")
            frame = tmp_path / "table.parquet"
        elif request.param == "csv":
            frame = frame.to_csv(index=False)
        elif request.param == "json":
            frame = frame.assign(at=[m.isoformat() for m in moments]).to_json(orient="records")
        return load(frame, **keys)

    return stored


@pytest.mark.parametrize("moments", [AUTUMN, TOKYO])
def test_a_feature_keeps_its_hour_and_its_instant(stored, moments):
    features = stored(moments).features
    assert features["at"].tolist() == moments.tolist()
    assert hours(features) == moments.hour.tolist()


def test_time_runs_on_when_the_clock_goes_back(stored):
    assert stored(AUTUMN, time="at").roles.times.tolist() == [
        moment.timestamp() for moment in AUTUMN
    ]


def test_rows_from_many_places_each_keep_their_clock(load):
    cells = [f"2024-01-01T{at + 8:02}:00:00{['+09:00', '-05:00', 'Z'][at % 3]}" for at in range(12)]
    dataset = load(table(cells).to_csv(index=False))
    assert hours(dataset.features) == list(range(8, 20))
    assert any("no one place" in decision for decision in dataset.notes.decisions)


@pytest.mark.parametrize(
    ("form", "told"),
    [
        ("%Y-%m-%d %H:%M:%S.%f %z", False),
        ("%Y-%m-%dT%H:%M%z", False),
        ("%Y-%m-%d %H:%M:%S-05", False),
        ("%d %b %Y %I:%M %p GMT%z", False),
        ("%d/%b/%Y:%H:%M:%S %z", True),
        ("%a %b %d %H:%M:%S %z %Y", True),
    ],
)
def test_ways_to_write_an_offset(load, form, told):
    moments = AUTUMN + pd.Timedelta(days=20) if form.endswith("-05") else AUTUMN
    text = table(moments.strftime(form)).to_csv(index=False)
    read = load(text, date_format=form if told else None).features["at"]
    assert (read.tolist(), read.dt.hour.tolist()) == (moments.tolist(), moments.hour.tolist())


@given(
    st.sampled_from(["Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago"]),
    st.lists(st.integers(10**9, 17 * 10**8), min_size=1, max_size=20),
)
def test_any_moments_of_one_place_come_back_as_written(place, seconds):
    written = [dt.datetime.fromtimestamp(second, ZoneInfo(place)).isoformat() for second in seconds]
    dates = read_dates(from_text(written), None, frozenset())
    assert [moment.isoformat() for moment in in_zone(dates, zone_of(dates))] == written


def test_a_test_table_in_another_format_keeps_the_zone(load, tmp_path):
    table(TOKYO).to_parquet(tmp_path / "train.parquet")
    table(TOKYO.tz_convert("UTC")).to_parquet(tmp_path / "test.parquet")
    table(TOKYO).to_csv(tmp_path / "test.csv", index=False)
    for name in ("test.parquet", "test.csv"):
        dataset = load(tmp_path / "train.parquet", test_data=str(tmp_path / name))
        assert hours(dataset.features) == 2 * TOKYO.hour.tolist()


@pytest.mark.parametrize(
    "nine_in_new_york",
    [
        "2025-01-06 09:00:00-05:00",
        "2025-01-06 09:00:00",
        "2025-01-06 14:00:00Z",
        "2025-01-06 23:00:00+09:00",
        "2025-07-07 09:00:00-04:00",  # summer time, which the winter's table never showed
    ],
)
def test_new_rows_are_read_in_the_zone_of_the_table(load, nine_in_new_york):
    winter = load(table(AUTUMN + pd.Timedelta(days=20)).to_csv(index=False))
    read = pickle.loads(pickle.dumps(winter.raw.conform))(
        pd.DataFrame({"at": [nine_in_new_york, None], "x": 1})
    )
    assert read["at"][0].hour == 9 and pd.isna(read["at"][1])
    assert read["at"].dtype == winter.features["at"].dtype


def test_a_zoned_end_of_time_is_missing(load):
    cells = ["9999-12-31T23:59:59-05:00", *(moment.isoformat() for moment in AUTUMN[1:])]
    read = load(table(cells).to_csv(index=False)).features["at"]
    assert pd.isna(read[0]) and read[1:].tolist() == AUTUMN[1:].tolist()


def office_hours(rows, seed):
    hours = np.random.default_rng(seed).integers(0, 9000, rows)
    at = pd.Series(pd.Timestamp("2024-01-01", tz=NEW_YORK) + pd.to_timedelta(hours, "h"))
    return pd.DataFrame({"at": at, "y": at.dt.hour.between(9, 16).astype(int)})


def local_hour(frame):
    return frame["at"].dt.hour.to_frame()


def hour_in_new_york(frame):
    return pd.to_datetime(frame["at"], utc=True).dt.tz_convert(NEW_YORK).dt.hour.to_frame()


@pytest.mark.parametrize("read_hour", [local_hour, hour_in_new_york])
@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_pipeline_that_reads_the_hour_trained_and_fitted(run, tmp_path, kind, read_hour):
    own = make_pipeline(FunctionTransformer(read_hour), DecisionTreeClassifier())
    old, path = office_hours(300, 0), tmp_path / f"new.{kind}"
    getattr(office_hours(600, 1), f"to_{kind}")(path, index=False)
    models = {"trained": own, "fitted": {"fitted": clone(own).fit(old[["at"]], old["y"])}}
    result = run(path, target="y", models=models, folds=2, repeats=1, time="none").result
    assert [result.models[name].metrics["accuracy"].value for name in models] == [1, 1]


def test_a_fitted_pipeline_gets_rows_from_many_places_as_written(run, tmp_path):
    old, new = office_hours(300, 0), office_hours(100, 1)
    own = make_pipeline(FunctionTransformer(hour_in_new_york), DecisionTreeClassifier())
    places = itertools.cycle(["Asia/Tokyo", "UTC", "America/Lima"])
    new["at"] = [at.tz_convert(next(places)).isoformat() for at in new["at"]]
    new.to_csv(tmp_path / "new.csv", index=False)
    models = {"own": {"fitted": own.fit(old[["at"]], old["y"])}}
    result = run(tmp_path / "new.csv", target="y", models=models).result
    assert result.models["own"].metrics["accuracy"].value == 1


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_months_are_those_of_the_local_calendar(tmp_path, kind):
    starts = pd.date_range("2024-02-01", periods=3, freq="MS", tz="Europe/Berlin")  # +1, +1, +2
    frame = pd.DataFrame({"at": starts.repeat(20), "y": [0, 1] * 30, "p": np.linspace(0, 1, 60)})
    getattr(frame, f"to_{kind}")(path := tmp_path / "log", index=False)
    periods = score(path, "y", scores="p", time="at", by="month").result.periods
    assert [own.period for own in periods] == ["2024-02", "2024-03", "2024-04"]


def test_a_model_of_an_earlier_release_still_gets_utc():
    rule = DateRule.__new__(DateRule)
    vars(rule).update(format="ISO8601", na_values=frozenset())  # as pickle restores it
    fitted = SimpleNamespace(target=Target("y", "regression"))
    upgraded_model({"_conform": SimpleNamespace(rules={"at": rule}), "_fitted": fitted})
    assert rule.read(from_text(["2024-01-01T09:00:00+09:00"])) == [np.datetime64("2024-01-01")]
