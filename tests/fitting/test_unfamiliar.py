"""A fitted model meets a column that is written otherwise, or whose levels are new."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer as by_column
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer

from tests.models.pipelines import one_hot
from tests.samples import findings


def table(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"term": rng.integers(6, 60, 200), "plan": rng.choice(list("abc"), 200)})
    signal = frame.term / 10 + 2 * (frame.plan == "b") + rng.logistic(size=200)
    return frame.assign(y=1 * (signal > 4))


def pipeline():
    return chain(by_column((one_hot(), ["plan"]), remainder="passthrough"), LogisticRegression())


@pytest.fixture(scope="module")
def models(run, tmp_path_factory):
    table(0).to_csv(path := tmp_path_factory.mktemp("old") / "t.csv", index=False)

    def saved(data, model):
        keys = {"target": "y", "folds": 5, "repeats": 1, "save_model": True}
        return pickle.loads(run(data, models={"m": model}, **keys).pickled_model)

    return {
        "short name": saved(path, "linear"),
        "pipeline from a file": saved(path, pipeline()),
        "pipeline from a frame": saved(table(0), pipeline()),
        "theirs": pipeline().fit(table(0).drop(columns="y"), table(0).y),
    }


def asked(run, tmp_path, model, frame):
    frame.to_csv(tmp_path / "t.csv", index=False)
    return run(tmp_path / "t.csv", target="y", models={"live": {"fitted": model}})


@pytest.mark.parametrize("sort", ["short name", "pipeline from a file"])
def test_a_number_that_has_gained_a_unit_is_the_same_number(run, tmp_path, models, sort):
    model, new = models[sort], table(1)
    worded = new.assign(term=new.term.map("{} months".format))
    evaluation = asked(run, tmp_path, model, worded)
    with warnings.catch_warnings(action="error"):
        expected = model.predict_proba(new)
        assert (model.predict_proba(worded) == expected).all()
    assert evaluation.predictions().query("model == 'live'")["p:1"].tolist() == [*expected[:, 1]]
    assert "unfamiliar_values" not in findings(evaluation)


@pytest.mark.parametrize("written", ["{}%", "about {}"])
def test_one_that_cannot_be_read_is_named(run, tmp_path, models, written):
    new = table(1).assign(term=lambda frame: frame.term.map(written.format))
    sentence = "In 200 of 200 rows, 'term' is not written as it was"
    with pytest.warns(UserWarning, match=sentence):
        models["short name"].predict(new)
    finding = findings(asked(run, tmp_path, models["short name"], new))["unfamiliar_values"]
    assert finding.message.startswith(sentence)


@pytest.mark.parametrize(
    "sort", ["short name", "pipeline from a file", "pipeline from a frame", "theirs"]
)
def test_new_levels_are_counted(run, tmp_path, models, sort):
    new, sentence = table(1).assign(plan="new"), "In 200 of 200 rows, 'plan'"
    finding = findings(asked(run, tmp_path, models[sort], new))["unfamiliar_values"]
    assert (finding.severity, finding.columns) == ("warning", ("plan",))
    assert finding.message.startswith(sentence)
    if sort != "theirs":
        with pytest.warns(UserWarning, match=sentence):
            models[sort].predict(new)


def test_they_are_counted_before_labels_arrive_and_a_few_are_only_noted(run, tmp_path, models):
    new = table(1).drop(columns="y")
    new.loc[:2, "plan"] = "z"
    finding = findings(asked(run, tmp_path, models["short name"], new))["unfamiliar_values"]
    assert finding.severity == "info" and finding.message.startswith("In 3 of 200 rows")


def test_a_saved_pipeline_keeps_the_codes_of_its_categories(run):
    old, new = table(0).astype({"plan": pd.CategoricalDtype(list("cab"))}), table(1)
    codes = FunctionTransformer(lambda frame: frame.assign(plan=frame.plan.cat.codes))
    model, new = chain(codes, LogisticRegression()), new[new.plan != "c"]
    evaluation = run(old, models={"m": model}, folds=5, repeats=1, save_model=True)
    model.fit(old.drop(columns="y"), old.y)
    expected = model.predict_proba(new.drop(columns="y").astype({"plan": old.plan.dtype}))
    found = pickle.loads(evaluation.pickled_model).predict_proba(new.astype({"plan": "category"}))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("marked", [slice(None, None, 2), slice(1)])
def test_a_mark_for_missing_that_training_lacked_is_missing(run, tmp_path, models, marked):
    model, blank = models["short name"], table(1).astype({"term": float})
    blank.iloc[marked, 0] = np.nan
    new = blank.fillna(-999)
    found = asked(run, tmp_path, model, new).predictions().query("model == 'live'")
    with warnings.catch_warnings(action="ignore"):
        expected = model.predict_proba(blank)
        assert (model.predict_proba(new) == expected).all()
        assert model.predict_proba(new[:1]) == pytest.approx(expected[:1])
    assert found["p:1"].tolist() == [*expected[:, 1]]


@pytest.mark.parametrize(
    ("sort", "change", "words"),
    [
        ("short name", lambda term: term / 12, "far larger or smaller"),
        ("short name", lambda term: term * np.nan, "is missing"),
        ("pipeline from a frame", lambda term: term * 1000, "far larger or smaller"),
        ("pipeline from a file", lambda term: term.mask(term > 30, -999), "gets as a number"),
    ],
)
def test_numbers_unlike_those_of_training_are_named(run, tmp_path, models, sort, change, words):
    new = table(1).assign(term=lambda frame: change(frame.term))
    with pytest.warns(UserWarning, match=f"'term' .*{words}"):
        models[sort].predict(new)
    finding = findings(asked(run, tmp_path, models[sort], new))["unfamiliar_values"]
    assert (finding.severity, finding.columns) == ("warning", ("term",))


def test_a_percentage_that_has_lost_its_sign_is_the_same_number(run):
    def signed(frame):
        return frame.assign(term=frame.term.map("{}%".format))

    saved = run(signed(table(0)), folds=5, repeats=1, save_model=True).pickled_model
    model, new = pickle.loads(saved), table(1)
    with warnings.catch_warnings(action="error"):
        expected = model.predict_proba(signed(new))
        for rows in (new, new.assign(term=new.term / 100), new[:1]):
            assert model.predict_proba(rows) == pytest.approx(expected[: len(rows)])
