"""Effects, against scikit-learn's partial dependence on the same rows."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler

import evalcore
from evalcore.execution.cache import FoldCache
from evalcore.fitting.effects import _round_numbers
from evalcore.fitting.worker import run_job
from evalcore.report.figures.canvas import Canvas
from evalcore.report.figures.definition import Run
from evalcore.report.figures.effects import effects
from tests import samples

FOLDS = KFold(2, shuffle=True, random_state=0)
KEYS = {"cv": FOLDS, "importance": True, "group": "none", "time": "none"}


def loans(rows=300):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 71, rows),
            "debt": rng.gamma(2, 5_000, rows),
            "地区": rng.choice(["北", "南", "西"], rows),
        }
    )
    frame.loc[:2, "地区"] = "Zed's farm"
    risk = ((frame.age - 45) / 10) ** 2 + frame.debt / 10_000 + (frame["地区"] == "南")
    return frame.assign(y=risk + rng.normal(0, 0.3, rows)).set_axis(np.arange(rows)[::-1] * 3)


def piped(model, numbers=None):
    levels = OneHotEncoder(handle_unknown="ignore"), ["地区"]
    numbers = numbers or StandardScaler(), ["age", "debt"]
    return make_pipeline(make_column_transformer(numbers, levels), model)


def by_scikit_learn(model, frame, column, values, weights=None):
    X, means, sizes = frame.drop(columns="y").astype({"age": float}), [], []
    for train, test in FOLDS.split(X):
        own = np.ones(len(X)) if weights is None else weights
        keywords = {} if weights is None else {"ridge__sample_weight": own[train]}
        fitted = clone(model).fit(X.iloc[train], frame.y.iloc[train], **keywords)
        found = partial_dependence(
            fitted,
            X.iloc[test],
            [column],
            custom_values={column: values},
            categorical_features=["地区"],
            sample_weight=own[test],
        )
        means, sizes = [*means, found["average"]], [*sizes, own[test].sum()]
    return np.average(means, 0, sizes)


@pytest.fixture(scope="module")
def curved(run):
    models = {"curved": piped(Ridge(), SplineTransformer()), "line": Ridge(), "blend": {}}
    return run(loans(), models=models, **KEYS)


@pytest.mark.parametrize("column", ["age", "debt", "地区"])
def test_they_equal_partial_dependence_for_a_pipeline_and_behind_our_preprocessing(curved, column):
    for name, numbers in (("curved", SplineTransformer()), ("line", None)):
        ours = curved.effects(name).query("column == @column")
        theirs = by_scikit_learn(piped(Ridge(), numbers), loans(), column, ours.value.tolist())
        np.testing.assert_allclose(ours.effect, theirs[0], rtol=1e-7)


def test_each_class_has_its_own_and_two_classes_have_the_positive_ones(run):
    model = piped(LogisticRegression())
    three = loans().assign(y=lambda own: pd.qcut(own.y, 3, list("abc")).astype(str))
    ours = run(three, models={"m": model}, **KEYS).effects().query("column == 'debt'")
    ours = ours.pivot(index="output", columns="value", values="effect")
    assert ours.index.tolist() == ["p:a", "p:b", "p:c"]
    np.testing.assert_allclose(ours, by_scikit_learn(model, three, "debt", [*ours]), rtol=1e-6)
    two = three.replace({"y": {"b": "a"}})
    ours = run(two, models={"m": model}, positive="a", **KEYS).effects().query("column == 'debt'")
    theirs = by_scikit_learn(model, two, "debt", ours.value.tolist())
    np.testing.assert_allclose(ours.effect, 1 - theirs[0], rtol=1e-6)


def test_rows_count_by_their_weights(run):
    frame, model = loans(), piped(Ridge(), "passthrough")
    weights = 1.0 + 9 * (frame.debt > 15_000).to_numpy()
    ours = (
        run(frame, models={"m": model}, weight=weights, **KEYS).effects().query("column == 'age'")
    )
    theirs = by_scikit_learn(model, frame, "age", ours.value.tolist(), weights)
    np.testing.assert_allclose(ours.effect, theirs[0], rtol=1e-4)


def test_the_blends_lie_between_its_members(curved):
    table = curved.effects().query("column == 'age'")
    table = table.pivot(index="value", columns="model", values="effect")
    share = curved.result.models["blend"].members["curved"]
    np.testing.assert_allclose(table.blend, share * table.curved + (1 - share) * table.line, 0.1)


def test_a_planted_u_is_stored_and_drawn_as_one(curved):
    stored = curved.to_dict()["effects"][0]
    assert (stored["model"], stored["column"]) == ("curved", "age")
    effects.draw(canvas := Canvas(4), Run(curved.result, curved.details), "age")
    ages, means = canvas.axes.lines[0].get_xydata().T
    assert means.tolist() == [point["effect"] for point in stored["points"]]
    assert 42 <= ages[means.argmin()] <= 48 and min(means[0], means[-1]) > means.min() + 3
    assert (np.sign(np.diff(means)) == np.sign(ages[1:] - ages[means.argmin()] - 0.5)).all()
    assert curved.importance("curved").column.tolist() == ["age", "debt", "地区"]


def test_no_cell_of_a_few_rows_or_of_a_few_people_is_stored(run, curved):
    assert "Zed" not in curved.details.model_dump_json() + json.dumps(curved.to_dict())
    frame = loans().assign(patient=np.arange(300) // 10)
    frame.loc[frame.patient == 0, "地区"] = "Zed's farm"
    keys = KEYS | {"group": "patient", "cv": None, "folds": 2}
    for shown in (False, True):
        assert ("Zed's farm" in run(frame, show_rows=shown, **keys).effects().value.values) == shown


@given(st.lists(st.integers(-(10**6), 10**6), min_size=9, unique=True), st.integers(-9, 9))
def test_round_numbers_stay_clear_of_the_outermost_rows(numbers, power):
    ordered = np.sort(numbers) * 10.0**power
    values = _round_numbers(ordered)
    slack = 1e-8 * np.ptp(ordered)
    assert len(values) <= 26 and (np.diff(values) > 0).all()
    assert ((ordered[4] - slack <= values) & (values <= ordered[-5] + slack)).all()


def test_they_are_cached_with_the_fit(plan_for, tmp_path):
    plan = plan_for(loans(), target="y", models=["linear"], **KEYS)
    result = run_job(plan.dataset, next(j for b in plan.bundles for j in b.jobs if j.permute))
    (cache := FoldCache(tmp_path)).put("a", result)
    again = cache.get("a", plan.dataset.target).effects["age"]
    assert again.prediction.tolist() == result.effects["age"].prediction.tolist()


def test_what_was_not_measured_says_so(run, curved):
    with pytest.raises(evalcore.InputError, match="importance=True"):
        run(samples.numbers(), folds=2).effects()
    with pytest.raises(evalcore.InputError, match="Did you mean 'curved'"):
        curved.importance("curve")
