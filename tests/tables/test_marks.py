"""Numbers such as -999 that mean missing, and numbers that only look like them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline

from evalcore import score
from evalcore.core.errors import InputError
from evalcore.core.marked import as_missing, with_marks_back

ROWS = 300
QUICK = {"folds": 3, "repeats": 1}


def dice(seed=0):
    return np.random.default_rng(seed)


def planted(values, *marks, every=10):
    values = np.array(values, float)
    for at, mark in enumerate(marks):
        values[at::every] = mark
    return values


NORMAL, OTHER = dice().normal(size=(2, ROWS)).round(3)
AGES, RATINGS = dice().integers(18, 70, ROWS), dice().integers(1, 6, ROWS)
INCOMES = dice().uniform(300, 90_000, ROWS).round()
GAINS = np.where(NORMAL > 0.8, dice().uniform(1500, 40_000, ROWS).round(), 0)
PLANS = dice().choice([9, 19, 49, 99, 999], ROWS)


@pytest.mark.parametrize(
    ("values", "marks"),
    [
        (NORMAL, [-999]),
        (NORMAL, [-999, 9999]),
        (NORMAL, [-99.9]),
        (INCOMES, [-999]),
        (INCOMES, [-9, -8]),
        (AGES, [99]),
        (AGES, [-1]),
        (RATINGS, [97, 98, 99]),
        (RATINGS, [-9]),
        (RATINGS % 2, [-99]),
        (20 + 9 * NORMAL, [-200]),
    ],
)
def test_marks_become_missing(load, values, marks):
    cells = planted(values, *marks)
    table = {"x": cells, "y": OTHER}
    dataset = load(table)
    np.testing.assert_array_equal(
        dataset.features["x"], np.where(np.isin(cells, marks), np.nan, cells)
    )
    assert any(f"--keep-values={marks[0]}" in decision for decision in dataset.notes.decisions)
    assert load(table, keep_values=marks).features["x"].tolist() == cells.tolist()


@pytest.mark.parametrize(
    "values",
    [
        PLANS,
        dice().choice([9.99, 19.99, 29.99, 99.99], ROWS),
        planted(GAINS, 99_999, every=60),  # a top-code
        np.minimum(dice().uniform(1, 1200, ROWS).round(2), 999),
        dice().integers(0, 100, ROWS),
        dice().integers(-1, 12, ROWS),
        dice().integers(-9, 10, ROWS),
        dice().choice([-1, 0, 1], ROWS),
        dice().choice([-100, 0, 100], ROWS),
        np.maximum(60 * NORMAL, -100).round(1),  # a loss in percent
    ],
)
def test_real_values_stay_and_raise_no_alarm(load, values):
    feature, target = load({"x": values, "y": OTHER}), load({"x": OTHER, "y": values})
    assert feature.features["x"].tolist() == values.tolist()
    assert len(target) == ROWS and not (feature.notes.findings or target.notes.findings)


def test_a_price_stays_beside_a_column_with_the_same_mark(load):
    features = load({"days": planted(AGES, 999), "plan": PLANS, "y": OTHER}).features
    assert features.isna().sum().tolist() == [30, 0]


def test_a_fraction_stored_with_32_bits(load):
    dataset = load({"x": planted(NORMAL, -999.9).astype("float32"), "y": OTHER})
    assert dataset.features["x"].isna().sum() == 30


def test_a_table_of_air_quality(load):
    """Shaped like UCI's: semicolons, decimal commas, many scales, and one column mostly marks."""
    scales = [(2, 0.6), (1100, 0.2), (200, 0.9), (10, 0.7), (940, 0.3), (240, 0.8), (830, 0.3)]
    scales += [(110, 0.4), (1450, 0.2), (1000, 0.4), (18, 0.3), (49, 0.3), (1, 0.4)]
    random = dice()
    true = pd.DataFrame(
        {f"c{at}": (m * random.lognormal(0, s, ROWS)).round(1) for at, (m, s) in enumerate(scales)}
    ).rename(columns={"c3": "y"})
    true["c10"] = (true["c10"] - 12).round(1)  # a temperature
    shares = np.array(
        [0.18, 0.04, 0.9, 0.04, 0.04, 0.17, 0.003, 0.17, 0.04, 0.04, 0.04, 0.04, 0.04]
    )
    true = true.mask(random.random(true.shape) < shares)
    dataset = load(true.fillna(-200).to_csv(index=False, sep=";", decimal=","))
    true = true.dropna(subset="y")
    np.testing.assert_array_equal(dataset.y, true["y"])
    np.testing.assert_array_equal(dataset.features, true.drop(columns="y"))
    assert not dataset.notes.findings


def test_a_mark_in_the_target_and_in_a_feature(run):
    y = 20 + 2 * NORMAL + 3 * OTHER + dice(1).normal(size=ROWS)
    frame = pd.DataFrame({"a": planted(NORMAL, -999), "b": OTHER, "y": planted(y, -999, every=7)})
    result = run(frame, **QUICK).result
    assert result.data.rows == (frame["y"] != -999).sum()
    assert result.models["linear"].metrics["r2"].value > 0.85


def test_a_mark_is_no_class(load):
    for keys in ({}, {"problem": "binary"}):
        dataset = load({"x": NORMAL, "y": planted(RATINGS % 2, -999)}, **keys)
        assert (dataset.target.classes, len(dataset)) == (("0", "1"), 270)


def test_a_doubtful_target_is_asked_about(load):
    table = {"x": NORMAL, "y": planted(INCOMES / 1000, -200)}  # a profit, or a lost stake
    dataset = load(table)
    [finding] = dataset.notes.findings
    assert (len(dataset), finding.code, finding.severity) == (ROWS, "sentinel_values", "serious")
    for key, rows in (("na_values", 270), ("keep_values", ROWS)):
        assert f"--{key.replace('_', '-')}=-200" in finding.remedy
        settled = load(table, **{key: [-200]})
        assert (len(settled), settled.notes.findings) == (rows, ())
    with pytest.raises(InputError, match="takes numbers"):
        load(table, keep_values=["y"])


def test_the_model_sees_which_cells_had_which_mark_and_so_does_the_saved_one(run):
    x = planted(NORMAL, -999, -998, np.nan)
    y = np.select([x == -999, x == -998, np.isnan(x)], [5, -3, np.nanmedian(x[x > -99])], x)
    y += 2 * OTHER + dice(1).normal(0, 0.5, ROWS)
    frame = pd.DataFrame({"x": x, "z": OTHER, "y": y})
    evaluation = run(frame, save_model=True, **QUICK)
    assert evaluation.result.models["linear"].metrics["r2"].value > 0.95
    saved = pickle.loads(evaluation.pickled_model)
    assert r2_score(y, saved.predict(frame)) > 0.95
    # Alone, as text, and in a column that never had the mark.
    assert saved.predict({"x": ["-999"], "z": [-999]}) == pytest.approx([5], abs=0.5)


def test_a_users_own_pipeline_gets_the_mark_as_written(run, tmp_path):
    x = planted(NORMAL, -999)
    pd.DataFrame({"x": x, "y": x / 1000 + OTHER / 1000}).to_csv(tmp_path / "t.csv", index=False)
    own = make_pipeline(make_column_transformer(("passthrough", ["x"])), LinearRegression())
    result = run(tmp_path / "t.csv", target="y", models={"own": own}, **QUICK).result
    assert result.models["own"].metrics["r2"].value > 0.99
    codes = [finding.code for finding in result.findings]
    assert "sentinel_values" in codes


def test_a_logged_mark_is_what_was_served_unless_the_user_says_otherwise():
    frame = pd.DataFrame({"y": NORMAL, "guess": planted(NORMAL + 0.1, -999)})
    assert score(frame, "y", predictions="guess").result.models["guess"].metrics["rmse"].value > 99
    result = score(frame, "y", predictions="guess", unanswered="drop", na_values="-999").result
    assert result.models["guess"].metrics["rmse"].value == pytest.approx(0.1)


@given(st.integers(-(10**13), 10**13), st.lists(st.floats(), max_size=5))
def test_a_missing_cell_remembers_any_mark(hundredths, others):
    values = np.array([hundredths / 100, *(np.nan if v != v else v for v in others)])
    column = pd.Series(as_missing(values, values[:1]))
    assert column.isna()[0]
    back = with_marks_back(pickle.loads(pickle.dumps(column)).to_numpy())
    np.testing.assert_allclose(back, values, rtol=1e-7)


def test_missing_cells_are_counted_again_only_if_some_were_not_marks(load):
    columns = {"a": planted(NORMAL, -999), "b": planted(OTHER, -999, np.nan), "y": NORMAL + OTHER}
    repairs = load(columns).notes.repairs
    assert [own.code for own in repairs if own.column == "a"] == ["missing_marks"]
    assert [own.code for own in repairs if own.column == "b"] == ["missing_marks", "missing_cells"]
