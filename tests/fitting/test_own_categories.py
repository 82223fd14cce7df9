"""A fitted booster meets its categories as it was trained with them, or is refused."""

import json

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from catboost import CatBoostClassifier
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer as by_column
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer

from evalcore.fitting.pretrained.categories import with_own_categories
from tests.samples import findings


def table(levels, seed=0):
    rng = np.random.default_rng(seed)
    level = rng.integers(len(levels), size=400)
    frame = pd.DataFrame({"x": rng.normal(size=400), "c": pd.Categorical.from_codes(level, levels)})
    return frame.assign(y=1 * ((level % 2 == 1) ^ (rng.random(400) < 0.1)))


def light():
    return lightgbm.LGBMClassifier(n_estimators=5, min_data_per_group=5, n_jobs=1, verbose=-1)


def xg():
    return xgboost.XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True)


def asked(run, tmp_path, model, frame, **keys):
    frame.to_csv(tmp_path / "t.csv", index=False)
    return run(tmp_path / "t.csv", target="y", models={"m": {"fitted": model}}, **keys)


def assert_predicts(evaluation, model, frame):
    assert not evaluation.result.models["m"].error
    held = evaluation.predictions().query("model == 'm'")
    np.testing.assert_allclose(held["p:1"], model.predict_proba(frame[["x", "c"]])[:, 1], 1e-6)


@pytest.mark.parametrize("types", [{}, {"c": "categorical"}])
@pytest.mark.parametrize("levels", [[3, 10, 11, 200], ["007", "01", "20", "3"]])
@pytest.mark.parametrize("make", [light, xg])
def test_levels_that_look_like_numbers(run, tmp_path, make, levels, types):
    old, new = table(levels), table(levels, 1)
    model, new = make().fit(old[["x", "c"]], old.y), new[new.c != levels[0]]
    assert_predicts(asked(run, tmp_path, model, new, types=types), model, new)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: FixedThresholdClassifier(model, threshold=0.3),
        lambda model: GridSearchCV(chain(model), {}, cv=2),
        lambda model: chain(
            by_column(("passthrough", [1, 0])).set_output(transform="pandas"), model
        ),
    ],
)
def test_a_booster_inside_a_wrapper_or_a_pipeline(run, tmp_path, wrap):
    old, new = table([3, 10, 11, 200]), table([3, 10, 11, 200], 1)
    model = wrap(light()).fit(old[["x", "c"]], old.y)
    assert_predicts(asked(run, tmp_path, model, new), model, new)


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(["count", "codes", "ordered", "words", "one"]), min_size=1, max_size=5)
)
def test_lightgbms_categories_are_found_among_any_columns(kinds):
    rng = np.random.default_rng(0)
    make = {
        "count": lambda: rng.integers(0, 4, 200),
        "codes": lambda: pd.Categorical(rng.integers(1, 5, 200)),
        "ordered": lambda: pd.Categorical(rng.integers(1, 5, 200), [4, 3, 2, 1], ordered=True),
        "words": lambda: pd.Categorical(rng.choice(list("ab"), 200), list("ba")),
        "one": lambda: pd.Categorical([77] * 200),
    }
    x = pd.DataFrame({f"c{at}": make[kind]() for at, kind in enumerate(kinds)})
    model = light().fit(x, rng.integers(2, size=200))
    typed = with_own_categories(model, x.astype(object).infer_objects())
    assert (model.predict_proba(typed) == model.predict_proba(x)).all()


@pytest.mark.parametrize("make", [light, xg])
def test_a_new_level_is_missing_and_is_counted(run, tmp_path, make):
    old, new = table(list("abc")), table(list("abz"), 1)
    model = make().fit(old[["x", "c"]], old.y)
    evaluation = asked(run, tmp_path, model, new)
    assert_predicts(evaluation, model, new.assign(c=new.c.cat.set_categories(list("abc"))))
    message = findings(evaluation)["unfamiliar_values"].message
    assert message.startswith(f"In {(new.c == 'z').sum()} of 400 rows, 'c' holds a level")


def before_3_1(frame):
    """Those versions stored the trees, and no levels."""
    stored = json.loads(xg().fit(frame[["x", "c"]], frame.y).get_booster().save_raw("json"))
    stored["learner"]["gradient_booster"]["model"].pop("cats")
    stored["version"], model = [3, 0, 5], xg()
    model.load_model(bytearray(json.dumps(stored).encode()))
    return model


def test_an_old_xgboost_needs_its_levels_declared(run, tmp_path):
    model, new = before_3_1(table(list("abcd"))), table(list("abcd"), 1).query("c != 'a'")
    assert "'c' only by their codes" in asked(run, tmp_path, model, new).result.models["m"].error
    inferred = new.assign(c=new.c.cat.remove_unused_categories())
    assert "before 3.1" in run(inferred, models={"m": {"fitted": model}}).result.models["m"].error
    step = FunctionTransformer(lambda x: x.assign(c=pd.Categorical(x.c, list("abcd"))))
    behind_a_step = chain(step.fit(new[["x", "c"]]), model)
    assert_predicts(asked(run, tmp_path, behind_a_step, new), model, new)
    new.to_parquet(tmp_path / "t.parquet", index=False)
    declared = run(tmp_path / "t.parquet", target="y", models={"m": {"fitted": model}})
    assert_predicts(declared, model, new)


def test_levels_that_xgboost_stores_cut_short_are_recognised_or_refused(run, tmp_path):
    levels = sorted(["上海市", "北京市", "广州市"])
    old, new = table(levels), table(levels, 1)
    model = xg().fit(old[["x", "c"]], old.y)
    assert_predicts(asked(run, tmp_path, model, new), model, new)
    lacking = asked(run, tmp_path, model, new[new.c != levels[0]])
    assert "outside ASCII" in lacking.result.models["m"].error


def test_a_gap_in_a_category_of_catboost_and_words_among_numbers_are_named(run, tmp_path):
    old, keys = table(list("abc")), {"silent": True, "allow_writing_files": False}
    model = CatBoostClassifier(2, cat_features=["c"], **keys).fit(old[["x", "c"]], old.y)
    gappy = asked(run, tmp_path, model, old.assign(c=old.c.mask(old.index == 5)))
    assert "no missing cell in 'c'" in gappy.result.models["m"].error
    worded = asked(run, tmp_path, model, old.assign(x=old.x.map("{:.1f} kg".format)))
    assert "takes 'x' as numbers" in worded.result.models["m"].error
