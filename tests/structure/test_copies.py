"""The copies of a row stay on one side of every split."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import evalcore
from evalcore.api import spec_and_frames
from evalcore.pipeline import steps
from tests import samples
from tests.samples import findings
from tests.structure.tables import noise_thrice, studied

FEATURES = ["x0", "x1", "x2", "x3"]


def stamped(frame):
    days = np.random.default_rng(0).integers(200, size=len(frame))
    return frame.assign(loaded=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))


def numbered(frame):
    return frame.assign(row_id=range(len(frame)))


def auc(evaluation):
    return evaluation.result.models["knn"].metrics["roc_auc"].value


@pytest.mark.parametrize("dress", [lambda frame: frame, stamped, numbered])
def test_noise_three_times_over_is_still_noise(run, dress):
    frame, keys = dress(noise_thrice()), {"models": {"knn": {"params": {"n_neighbors": 3}}}}
    together, apart = run(frame, folds=5, **keys), run(frame, folds=5, duplicates="keep", **keys)
    assert auc(together) < 0.6 and together.result.choice is None
    assert auc(apart) > auc(together) + 0.1
    assert together.result.method.copies_together and together.result.data.rows == 360
    assert findings(together)["duplicate_rows"].severity == "info"
    assert findings(apart)["duplicate_rows"].severity == "serious"


@given(
    st.integers(0, 99),
    st.sampled_from(
        [
            {},
            {"method": "holdout"},
            {"method": "holdout", "id": "row_id"},
            {"method": "train_validation_test"},
            {"method": "bootstrap", "repeats": 3},
            {"method": "leave_one_out"},
            {"folds": 3, "test_size": 0.2},
            {"cv": 3},
            {"fold": "part"},
            {"group": "owner"},
            {"time": "loaded"},
        ]
    ),
)
def test_no_method_tests_a_copy_of_a_training_row(seed, keys):
    frame = numbered(stamped(noise_thrice(40, seed)))
    record = frame.groupby(FEATURES).ngroup().to_numpy()
    owner = np.where(frame.index % 25 == 0, frame.index + 100, record // 2)
    frame = frame.assign(part=frame.index % 3, owner=owner)
    spec, frames = spec_and_frames(frame, {"target": "y", "features": FEATURES} | keys)
    plan = steps.split(spec, steps.study(spec, steps.load(spec, frames)))
    for split in plan.design.all_splits:
        assert not set(record[split.train]) & set(record[split.test])


def test_copies_do_not_narrow_an_interval(run):
    def width(frame):
        score = run(frame, method="holdout").result.models["linear"].metrics["accuracy"]
        return score.high - score.low

    frame = samples.classes(400)
    assert width(pd.concat([frame] * 9)) > 0.7 * width(frame)


def test_a_test_file_that_is_the_training_file_is_refused(run):
    with pytest.raises(evalcore.InputError, match="copy of a test row"):
        run(samples.classes(), test_data=samples.classes())


def test_an_oversampled_rare_class_is_found():
    frame = samples.classes(2000, (0.995, 0.005))
    assert studied(pd.concat([frame, *[frame[frame.y == "yes"]] * 2])).roles.copies is not None


def test_copies_with_other_labels_are_copies_too():
    frame = samples.classes(100)
    dataset = studied(pd.concat([frame, frame.assign(y=frame.y.to_numpy()[::-1])]))
    assert len(set(dataset.roles.copies)) == 100
    assert "conflicting_labels" in {finding.code for finding in dataset.notes.findings}


def test_coarse_columns_repeat_by_chance():
    frame = samples.classes(500).round(0).drop(columns=["x2", "x3"])
    assert studied(frame).roles.copies is None
    assert (
        studied(frame.assign(a=frame.x0**2, b=frame.x1**2, c=frame.x0 + frame.x1)).roles.copies
        is None
    )


def test_a_row_that_recurs_at_a_later_time_is_still_tested():
    frame = stamped(noise_thrice()).rename(columns={"loaded": "month_end"})
    assert studied(frame, time="month_end").roles.copies is None


@pytest.mark.parametrize("levels", [7, 10_000])
def test_copies_may_differ_in_one_column_of_any_name(levels):
    frame = noise_thrice().assign(batch=np.random.default_rng(0).integers(levels, size=360) / 2)
    dataset = studied(frame)
    assert len(np.unique(dataset.roles.copies)) == 120
    assert "apart from 'batch'" in dataset.notes.findings[-1].message


def test_rows_that_differ_in_a_column_that_matters_are_no_copies():
    doses = noise_thrice().sort_values(FEATURES).assign(dose=[0, 1, 2] * 120)
    frame = doses.assign(y=1 * (doses.x0 + doses.dose > 1)).sample(frac=1, random_state=0)
    assert studied(frame, group="none").roles.copies is None


def test_a_coarse_column_in_two_units_makes_no_copies():
    random = np.random.default_rng(0)
    dose = random.integers(1, 50, 400)
    frame = pd.DataFrame({"dose": dose, "y": dose + random.normal(0, 20, 400)})
    assert studied(frame.assign(fading=np.exp(-dose / 9))).roles.together is None
    measured = frame.assign(weight=random.normal(size=50)[dose])
    assert studied(measured).roles.together is not None


def test_a_logged_score_that_the_splits_have_changed_is_told_of(run):
    random = np.random.default_rng(0)
    ward = np.arange(360) % 6
    risk = ward / 2 + random.normal(0, 0.4, 360)
    frame = pd.DataFrame({"ward": ward, "risk": risk, "x": risk + random.normal(size=360)})
    frame["y"] = (risk + random.normal(size=360) > 1.2).astype(int)
    keys = {"models": {"live": {"column": "risk"}, "linear": {}}, "folds": 6, "metric": "roc_auc"}
    told = findings(run(frame, group="ward", **keys))["scored_by_split"]
    assert f"but {roc_auc_score(frame.y, risk):.3f} on" in told.message
    assert (told.severity, told.models) == ("warning", ("live",))
    assert "scored_by_split" not in findings(run(frame, group="none", **keys))
