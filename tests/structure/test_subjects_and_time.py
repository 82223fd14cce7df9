"""With a table and a target alone, the score is the honest one."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import evalcore
from evalcore.api import spec_and_frames
from evalcore.execution.cache import FoldCache
from evalcore.pipeline import driver, steps
from evalcore.report.markdown import summary_text
from evalcore.spec.recording import command_line, spec_keys
from tests.conftest import InProcess
from tests.samples import findings
from tests.structure import tables
from tests.structure.tables import studied

TREE = {"models": ["tree"], "folds": 5}


def r2(evaluation, model="tree"):
    return evaluation.result.models[model].metrics["r2"].value


def other_r2(evaluation, model="tree"):
    [other] = evaluation.result.alternatives
    return other.setting, other.models[model]["r2"].value


def test_subjects_are_kept_apart_and_the_shuffled_claim_is_shown(run):
    frame = tables.patients()
    found = run(frame, **TREE)
    named, shuffled = (run(frame, group=group, **TREE) for group in ("patient_id", "none"))
    assert r2(found) == r2(named) < 0 and r2(shuffled) > 0.6
    assert other_r2(found) == ({"group": "none"}, r2(shuffled))
    assert found.result.data.group == named.result.data.group == "patient_id"
    assert found.result.data.features == named.result.data.features
    assert not (shuffled.result.data.group or shuffled.result.alternatives)
    assert "on new subjects" in found.verdict
    for text in (summary_text(found.result), found._repr_html_()):
        assert "Shuffled folds would have claimed" in text and "If shuffled" in text


def test_the_cache_tells_the_two_splits_apart(tmp_path):
    def evaluate(**keys):
        keys = {"target": "y", "curves": False, "tune": True, "inner_folds": 2} | keys
        spec, frames = spec_and_frames(tables.patients(30), keys | {"models": "linear", "folds": 2})
        return driver.evaluate(spec, InProcess(), FoldCache(tmp_path), frames)

    found, shuffled = evaluate(), evaluate(group="none")
    assert found.result.fits.reused == 0 and shuffled.result.fits.computed == 0
    assert other_r2(found, "linear")[1] == r2(shuffled, "linear")


def test_the_patients_are_found_and_not_their_clinics():
    frame = tables.patients(150, 4).drop(columns="marker")
    frame.insert(0, "clinic_id", frame.patient_id // 25)
    frame["y"] += frame.clinic_id / 3
    assert studied(frame).roles.group_column == "patient_id"


@pytest.mark.parametrize(
    "keys", [{"drop": "patient_id"}, {"features": "marker,x"}, {"id": "patient_id"}]
)
def test_subjects_are_found_in_a_column_that_is_no_feature(keys):
    assert studied(tables.patients(), **keys).roles.group_column == "patient_id"


@pytest.mark.parametrize("name", ["患者编号", "subject#", "UserID", "trip_id"])
def test_subjects_are_found_in_any_order_of_rows(name):
    frame = tables.patients().sample(frac=1, random_state=0).rename(columns={"patient_id": name})
    assert studied(frame).roles.group_column == name


def test_subjects_with_no_telling_name_are_found_by_their_shape():
    frame, rng = tables.patients(), np.random.default_rng(1)
    who = frame.pop("patient_id")
    traits = {"a": rng.integers(20, 30, 60)[who], "b": rng.choice(["f", "m"], 60)[who]}
    assert studied(frame.assign(v=[f"c{w}" for w in who], **traits)).roles.group_column == "v"
    assert studied(frame.assign(v=who, w=frame.index % 5)).roles.group_column == "v"


def test_subjects_are_found_in_a_long_shuffled_table():
    frame = tables.patients(20_000, 4).sample(frac=1, random_state=0)
    assert studied(frame).roles.group_column == "patient_id"


def test_rows_with_no_subject_are_kept(run):
    frame = tables.patients()
    frame["patient_id"] = frame.patient_id.mask(frame.index % 20 == 0)
    dataset = studied(frame)
    assert len(dataset) == 300 and len(set(dataset.roles.groups)) == 60 + 15


def test_a_users_pipeline_still_gets_the_column_that_it_names(run):
    columns = make_column_transformer(("passthrough", ["patient_id", "x"]))
    result = run(tables.patients(), models={"own": make_pipeline(columns, Ridge())}, folds=3).result
    assert result.data.group == "patient_id"
    assert result.models["own"].preprocess == "raw" and result.models["own"].status == "ok"


def test_twelve_stores_get_both_scores_and_the_question(run):
    frame = tables.stores()
    asked, known, new = (run(frame, group=g, **TREE) for g in (None, "none", "store_id"))
    assert r2(asked) == r2(known) > 0.4 > r2(new)
    assert other_r2(asked) == ({"group": "store_id"}, r2(new))
    assert asked.to_dict()["data"]["unsettled"] == [{"key": "group", "columns": ["store_id"]}]
    assert asked.result.data.group is None and not asked.result.distrust
    assert "Will it meet a new &#39;store_id&#39;?" in asked._repr_html_()
    assert not (known.result.data.unsettled or new.result.data.unsettled)
    assert not studied(frame, mute="repeated_subjects").notes.alternatives


def test_a_series_is_trained_on_its_past(run):
    frame = tables.days().sample(frac=1, random_state=0)
    found, named, shuffled = (run(frame, time=t, **TREE) for t in (None, "date", "none"))
    assert found.result.data.time == "date" and found.result.method.name == "time_series"
    assert r2(found) == r2(named) < 0.5 < r2(shuffled)
    assert other_r2(found) == ({"time": "none"}, r2(shuffled))


@pytest.mark.parametrize(
    "times",
    [
        {"year": range(1820, 2020)},
        {"week": range(200)},
        {"at": pd.date_range("2024-03-01", periods=200, freq="6h", tz="Europe/Berlin")},
    ],
)
def test_time_may_be_a_number_or_have_a_zone(times):
    assert [studied(tables.days().drop(columns="date").assign(**times)).roles.time_column] == [
        *times
    ]


def test_many_series_are_followed_through_time():
    dataset = studied(tables.demand())
    assert (dataset.roles.time_column, dataset.roles.series) == ("date", ("store", "item"))
    assert dataset.roles.groups is None and {"store", "item"} <= set(dataset.types)


def test_a_series_with_nothing_but_its_dates_keeps_them(run):
    assert run(tables.days()[["date", "y"]]).result.data.time == "date"


@pytest.mark.parametrize("keys", [{"method": "kfold", "folds": 3}, {"cv": 3}])
def test_a_split_that_the_user_chose_stays_and_the_other_is_shown(run, keys):
    result = run(tables.days(), **keys).result
    assert result.data.time is None and result.method.splits == 3
    assert "time-series" in result.alternatives[0].method


def test_a_series_whose_dates_were_left_out_is_asked_about():
    walks = np.random.default_rng(0).normal(size=(300, 4)).cumsum(axis=0)
    assert studied(pd.DataFrame(walks, columns=[*"abcy"])).notes.alternatives == (
        {"method": "time_series"},
    )


@pytest.mark.parametrize(
    "kind", ["age", "unnamed age", "arm", "birth", "last login", "month", "education"]
)
@pytest.mark.parametrize("sort", [False, True])
def test_a_plain_table_is_left_alone(kind, sort):
    frame = tables.ordinary(kind)
    sort &= kind != "month"  # rows in the order of their months may well be in time order
    dataset = studied(frame.sort_values(frame.columns[0]) if sort else frame)
    assert (
        dataset.roles.groups is None
        and dataset.roles.times is None
        and dataset.roles.copies is None
    )
    assert not (dataset.notes.unsettled or dataset.notes.findings)


def test_subjects_and_dates_that_buy_nothing_change_nothing():
    for frame in (tables.patients(), tables.days()):
        frame["y"] = frame.x + np.random.default_rng(1).normal(size=len(frame))
        assert not studied(frame).notes.alternatives


@given(st.integers(2, 12), st.integers(8, 30), st.sampled_from(["auto", "holdout"]))
def test_new_subjects_are_tested_at_later_times_where_each_has_every_time(plan_for, n, times, how):
    store, day = np.divmod(np.arange(n * times), times)
    frame = pd.DataFrame(
        {"store": store, "day": day, "x": np.sin(day + store), "y": store + day / 9}
    )
    plan = plan_for(frame, target="y", group="store", time="day", method=how, models="linear")
    for split in plan.design.splits:
        assert len(split.test) and day[split.train].max() < day[split.test].min()
        assert not set(store[split.train]) & set(store[split.test])


def test_series_stand_on_both_sides(run, plan_for):
    frame = tables.demand(20)
    plan = plan_for(frame, target="y", time="date", series="store,item", models="linear")
    for split in plan.design.splits:
        assert set(frame.store[split.train]) == set(frame.store[split.test]) == {*"ABC"}
    for keys, remedy in (
        ({"series": "store"}, "Name it in `time`"),
        ({"series": "store", "group": "store", "time": "date"}, "both `group` and `series`"),
        ({"series": "stor", "time": "date"}, "Did you mean 'store'"),
        ({"group": ""}, "or write none"),
    ):
        with pytest.raises(evalcore.InputError, match=remedy):
            run(frame, **keys)


def test_none_is_stored_with_the_spec():
    spec, _ = spec_and_frames("table.csv", {"target": "y", "group": "none", "time": "none"})
    assert spec_keys(spec)["group"] == "none" and "--group none --time none" in command_line(spec)


@pytest.mark.parametrize(
    ("file", "keys", "group", "time"),
    [
        ("parkinsons_updrs.data", {"target": "total_UPDRS"}, "subject#", None),
        ("bike_day.csv", {"target": "cnt", "drop": "casual,registered"}, None, "dteday"),
        ("telco_churn.csv", {"target": "Churn"}, None, None),
        ("Auto.csv", {"target": "mpg"}, None, None),
    ],
)
def test_public_tables(shared, file, keys, group, time):
    spec, _ = spec_and_frames(shared / "data" / file, keys)
    dataset = steps.study(spec, steps.load(spec))
    assert (dataset.roles.group_column, dataset.roles.time_column) == (group, time)


def test_parkinsons_scores_below_zero_on_new_patients(shared, run):
    keys = {"target": "total_UPDRS", "drop": "motor_UPDRS", "save_model": True}
    evaluation = run(shared / "data" / "parkinsons_updrs.data", **keys, **TREE)
    assert r2(evaluation) < 0 and other_r2(evaluation)[1] > 0.9
    assert evaluation.pickled_model is None and "not_saved" in findings(evaluation)


def test_new_subjects_are_no_drift(run):
    then = tables.patients()
    now = then.assign(patient_id=then.patient_id + 1_000)
    result = run(now, reference_data=then, gates=[{"max_shift": 0.2}], folds=3).result
    assert result.data.group == "patient_id" and result.gates_passed


def test_with_nothing_trained_intervals_still_count_subjects(run):
    frame = tables.patients().assign(p=lambda f: f.x / 10)
    keys = {"models": {"live": {"column": "p"}}}
    found, named, rows = (
        run(frame, group=group, **keys).result for group in (None, "patient_id", "none")
    )
    scores = [result.models["live"].metrics["rmse"] for result in (found, named, rows)]
    assert found.data.group == "patient_id" and scores[0] == scores[1]
    assert scores[0].high - scores[0].low > 1.5 * (scores[2].high - scores[2].low)
    assert any("resample whole subjects" in decision for decision in found.data.decisions)
    asked = run(tables.stores().assign(p=lambda f: f.x), **keys).result
    assert [own.columns for own in asked.data.unsettled] == [("store_id",)]
    assert asked.data.group is None and not asked.alternatives
