import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from evalcore.models.recipe import Recipe
from tests import samples


@given(seed=st.integers(0, 10_000))
def test_equals_scikit_learn_with_missing_cells_and_unseen_levels(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.normal(size=40), "colour": rng.choice(list("bcd"), 40)})
    frame = frame.mask(rng.random(frame.shape) < 0.15).assign(flat=0.1)
    frame.loc[35, "colour"] = "a"
    theirs = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["a", "flat"]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["colour"]),
    )
    typed, ours = frame.astype({"colour": "category"}), Recipe(True, 0)
    fitted = ours.fit_transform(typed[:30], np.zeros(30))
    assert fitted == pytest.approx(theirs.fit_transform(frame[:30]), abs=1e-9)
    expected = pytest.approx(theirs.transform(frame[30:]), abs=1e-9)
    assert ours.transform(typed[30:]) == expected
    assert ours.transform(frame[30:].astype({"colour": "category"})) == expected


@pytest.mark.parametrize(("effect", "low", "high"), [(0, 0.45, 0.55), (2, 0.7, 0.9)])
def test_thousands_of_levels_keep_their_signal_and_leak_none(run, effect, low, high):
    rng = np.random.default_rng(0)
    shop = rng.integers(2000, size=10_000)
    y = effect * rng.normal(size=2000)[shop] + rng.logistic(size=10_000) > 0
    frame = pd.DataFrame({"shop": [f"s{s}" for s in shop], "x": rng.normal(size=10_000), "y": y})
    assert low < run(frame, folds=3).result.models["linear"].metrics["roc_auc"].value < high


@pytest.mark.parametrize(
    "words",
    [("really good stuff", "quite bad stuff"), ("非常好的东西", "很差的东西"), ("好", "差")],
)
def test_text_is_encoded(run, words):
    frame = samples.classes(gap=0)
    frame["review"] = np.where(frame.y == "yes", *words)
    frame.loc[0, "review"] = None
    result = run(frame, folds=3, types={"review": "text"}).result
    assert result.models["linear"].metrics["roc_auc"].value > 0.95


def test_dates_give_their_weekday(run):
    days = pd.Series(pd.date_range("2020-01-01", periods=200))
    frame = pd.DataFrame({"day": days.mask(days.index == 3), "y": days.dt.day_of_week >= 5})
    assert run(frame, folds=3).result.models["linear"].metrics["roc_auc"].value > 0.95


def test_each_column_moves_its_own_span_of_the_matrix_and_no_other():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "words": [f"word{n % 9} other" for n in range(200)],
            "few": pd.Categorical(rng.choice(list("abc"), 200)),
            "many": pd.Categorical([f"k{n % 60}" for n in range(200)]),
            "when": pd.date_range("2020-01-01", periods=200, freq="77h"),
            "size": rng.normal(size=200),
        }
    )
    recipe, order = Recipe(True, 0, "multiclass"), rng.permutation(200)
    recipe.fit_transform(frame, rng.integers(0, 3, 200))
    assert set(recipe.spans()) == set(frame)
    for name, span in recipe.spans().items():
        expected = recipe.transform(frame)
        expected[:, span] = expected[order, span]
        assert (
            recipe.transform(frame.assign(**{name: frame[name].array[order]})) == expected
        ).all()


def test_a_box_of_one_or_blank_still_tells_rows_apart(run):
    frame = pd.DataFrame({"box": [1, np.nan] * 20, "y": ["yes", "no"] * 20})
    assert run(frame, folds=2).result.models["linear"].metrics["accuracy"].value == 1
