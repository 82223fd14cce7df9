"""Held-out predictions go straight back on the user's frame."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, RepeatedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import evalcore
from evalcore.analysis.out_of_fold import _merged
from tests import samples

REPEATS = RepeatedKFold(n_splits=2, n_repeats=3, random_state=0)


@pytest.mark.parametrize(("labels", "threshold"), [([0, 1], None), ([False, True], 0.3)])
def test_repeats_are_averaged_under_the_frames_own_index_and_labels(run, labels, threshold):
    frame, model = samples.classes(labels=labels), make_pipeline(LogisticRegression())
    frame.index = pd.Index([f"loan {at * 7 % 200}" for at in range(200)], name="loan")
    ours = run(frame, models={"m": model}, cv=REPEATS, threshold=threshold).out_of_fold("m")
    X, splits = frame.drop(columns="y"), [*REPEATS.split(frame)]
    each = [
        cross_val_predict(model, X, frame.y, cv=splits[at : at + 2], method="predict_proba")
        for at in (0, 2, 4)
    ]
    chance = np.mean(each, axis=0)[:, 1]
    assert list(ours) == ["truth", "prediction", *(f"p:{label}" for label in labels)]
    pd.testing.assert_series_equal(ours.truth, frame.y, check_names=False)
    np.testing.assert_allclose(ours[f"p:{labels[1]}"], chance)
    assert ours.prediction.dtype == frame.y.dtype
    assert (ours.prediction == (chance >= (threshold or 0.5))).all()


def test_rows_without_a_target_are_left_out_and_the_rest_keep_their_places(run, tmp_path):
    frame, model = samples.numbers().sample(frac=1, random_state=0), LinearRegression()
    frame.iloc[::9, -1] = np.nan
    known = frame.dropna()
    theirs = cross_val_predict(model, known.drop(columns="y"), known.y, cv=KFold(3))
    ours = run(frame, models={"m": model}, cv=KFold(3)).out_of_fold()
    assert ours.index.equals(known.index)
    np.testing.assert_allclose(ours.prediction, theirs)
    frame.to_csv(file := tmp_path / "t.csv", index=False)
    ours = run(file, target="y", models={"m": model}, cv=KFold(3)).out_of_fold()
    np.testing.assert_allclose(pd.read_csv(file).join(ours).dropna().prediction, theirs)


def test_only_the_rows_of_the_reported_score_are_there(run):
    frame = samples.classes()
    keys = {
        "models": ["linear", DummyClassifier()],
        "test_data": frame[150:].reset_index(drop=True),
    }
    assert run(frame[:150], **keys).out_of_fold().truth.tolist() == frame.y[150:].tolist()


def test_a_logged_model_has_no_line_where_it_gave_no_answer():
    frame = samples.numbers().assign(guess=lambda own: own.y + own.x2).set_axis(range(500, 700))
    frame.loc[:509, "guess"] = np.nan
    ours = evalcore.score(frame, truth="y", predictions="guess").out_of_fold("guess")
    pd.testing.assert_series_equal(ours.prediction, frame.guess.dropna(), check_names=False)


def test_bare_labels_go_by_vote():
    assert _merged(np.array([2, 0, 0, 2, 1, 2]), np.array([0, 0, 0, 1, 1, 1])).tolist() == [0, 2]
