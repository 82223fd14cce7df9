"""`splines` chooses its penalty for classes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from evalcore.models.anatomy import last_step
from evalcore.problems.classification.penalty import left_out_loss, logistic_penalty

[KEY, [USUAL]] = logistic_penalty(1.0)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_approximation_is_near_to_leaving_each_row_out(classes):
    random = np.random.default_rng(0)
    x, weights = random.normal(size=(60, 8)), random.uniform(0.5, 1.5, 60)
    y = (x[:, :classes] + random.normal(size=(60, classes))).argmax(axis=1)
    key, [value] = logistic_penalty(3.0)

    def fitted(rows):
        return LogisticRegression(**{key: value}).fit(x[rows], y[rows], weights[rows])

    chances = [fitted(np.arange(60) != at).predict_proba(x[[at]])[0, y[at]] for at in range(60)]
    exact, whole = -weights @ np.log(chances), fitted(slice(None))
    assert left_out_loss(whole, x, y, weights, 3.0) == pytest.approx(exact, rel=0.01)
    assert -weights @ np.log(whole.predict_proba(x)[np.arange(60), y]) < 0.85 * exact


def table(noise, rows=120):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    score = frame.a - frame.b + frame.c
    frame["a"] += np.sign(score) * 0.3 * (not noise)  # a gap between the classes
    return frame.assign(y=np.where(score + noise * random.normal(size=rows) > 0, "yes", "no"))


@pytest.fixture
def strength(run):
    """Of the penalty in the saved model."""

    def chosen(frame, entry=None, **keys):
        keys = keys or {"cv": KFold(2)}
        found = run(frame, models={"splines": entry or {}}, save_model="splines", **keys)
        value = last_step(pickle.loads(found.pickled_model)._fitted.estimator).get_params()[KEY]
        return value if KEY == "alpha" else 1 / value

    return chosen


def test_it_is_weak_for_clear_classes_and_strong_for_noise(strength):
    assert strength(table(noise=0)) < 0.1
    assert strength(table(noise=50)) > 5


def test_copies_of_rows_do_not_pass_for_clear_classes(strength):
    assert strength(pd.concat([table(noise=50, rows=40)] * 8), folds=2, repeats=1) > 5


def test_the_scale_of_the_weights_does_not_change_the_choice(strength):
    weighted = table(noise=0).assign(w=64.0 + np.arange(120) % 2 / 100)
    found = strength(weighted, cv=KFold(2), weight="w")
    assert found == pytest.approx(64 * strength(table(noise=0)), rel=0.001)


@pytest.mark.parametrize("role", ["group", "time"])
def test_it_is_the_usual_one_where_rows_are_not_independent(strength, role):
    frame = table(noise=0).assign(of=np.arange(120) // 4)
    assert strength(frame, folds=2, **{role: "of"}) == 1


@pytest.mark.parametrize("entry", [{"params": {KEY: USUAL}}, {"grid": {KEY: [USUAL]}}])
def test_the_users_own_wins(strength, entry):
    assert strength(table(noise=0), entry) == 1
