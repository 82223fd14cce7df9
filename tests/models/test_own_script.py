"""The contract: from a file, a user's model predicts what it predicts in their own script.

Each script reads the file with pandas, and prepares it as that library's users do.
"""

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import make_column_transformer as by_column
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from xgboost import XGBClassifier

from tests import mlflow_models

SPLITS = KFold(2, shuffle=True, random_state=0)
PLAIN = ["size", "income", "store", "debt", "visits"]
RISING_AND_FALLING = (0, 1, 0, -1, 0)


def table(seed, sizes=("S", "M", "L", "XL"), stores=(2, 7, 10, 31)):
    """Every column bears on the target, in a way that another typing would lose."""
    rng, rows = np.random.default_rng(seed), 300
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(rng.choice(sizes, rows), sizes, ordered=True),
            "income": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows).round(3)),
            "store": rng.choice(stores, rows).astype("int32"),
            "debt": rng.integers(-64, 64, rows).astype("float32") / 32,
            "visits": np.where(rng.random(rows) < 0.2, -999, rng.integers(0, 40, rows)),
            "at": pd.Timestamp("2024-01-01", tz="Asia/Shanghai")
            + pd.to_timedelta(rng.integers(9000, size=rows), "h"),
            "w": rng.choice([0.25, 1, 8], rows),
        }
    )
    signal = frame.income.fillna(1) - frame.debt + 2 * frame["size"].isin(["M", "XL"])
    signal += 2 * frame.store.isin([7, 31]) + (frame.visits < 0) + frame["at"].dt.hour / 8
    return frame.assign(y=(signal + rng.logistic(size=rows) > 3.7).astype(int))


def through_file(frame, path):
    if path.suffix == ".parquet":
        frame.to_parquet(path)
        return pd.read_parquet(path)
    frame.to_csv(path, index=False)
    return pd.read_csv(path, parse_dates=["at"] if "at" in frame else None)


def hour(frame):
    return frame["at"].dt.hour.to_frame()


def pipeline():
    columns = by_column(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["size", "store"]),
        (SimpleImputer(add_indicator=True), ["income", "debt"]),
        (SimpleImputer(missing_values=-999, add_indicator=True), ["visits"]),
        (FunctionTransformer(hour), ["at"]),
    )
    return chain(columns, LogisticRegression(solver="newton-cholesky"))


def as_categories(frame, like):
    """With the levels of training, among which a new one is missing."""
    dtypes = {name: like[name].astype("category").dtype for name in ("size", "store")}
    known = {name: frame[name].astype(object) for name in dtypes}
    known = {name: own.where(own.isin(dtypes[name].categories)) for name, own in known.items()}
    return frame.assign(**known).astype(dtypes)


def as_read(frame, like):
    return frame


def only_size_as_category(frame, like):
    return frame.assign(size=as_categories(frame, like)["size"])


SEEDED = {"n_estimators": 8, "random_state": 0}
SCRIPTS = {
    "scikit-learn": (pipeline(), [*PLAIN, "at"], as_read),
    "histogram boosting": (
        HistGradientBoostingClassifier(
            max_iter=8, monotonic_cst=RISING_AND_FALLING, categorical_features=[0, 2]
        ),
        PLAIN,
        as_read,
    ),
    "lightgbm": (
        LGBMClassifier(
            **SEEDED,
            monotone_constraints=RISING_AND_FALLING,
            min_data_per_group=5,
            n_jobs=1,
            verbose=-1,
        ),
        PLAIN,
        as_categories,
    ),
    "xgboost": (
        XGBClassifier(**SEEDED, monotone_constraints=RISING_AND_FALLING, enable_categorical=True),
        PLAIN,
        as_categories,
    ),
    "catboost": (
        CatBoostClassifier(
            **SEEDED,
            depth=3,
            cat_features=(0, 2),
            monotone_constraints="1:1,3:-1",
            silent=True,
            thread_count=1,
            allow_writing_files=False,
        ),
        PLAIN,
        as_read,
    ),
}


def fitted_by_hand(estimator, x, frame):
    key = "logisticregression__" if isinstance(estimator, Pipeline) else ""
    return clone(estimator).fit(x, frame.y, **{f"{key}sample_weight": frame.w})


def chances(evaluation):
    model = evaluation.result.models["mine"]
    assert model.status == "ok", model.error
    return evaluation.predictions().query("model == 'mine'").sort_values("row")["p:1"].to_numpy()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("library", SCRIPTS)
def test_a_model_that_is_trained_here(run, tmp_path, library, suffix):
    estimator, columns, prepare = SCRIPTS[library]
    frame = through_file(table(0)[[*columns, "w", "y"]], path := tmp_path / f"t.{suffix}")
    # No file says that the stores' numbers are categories, and these two settings do not either.
    prepare = only_size_as_category if prepare is as_categories else prepare
    x, expected = prepare(frame[columns], frame), np.empty(len(frame))
    for train, test in SPLITS.split(frame):
        model = fitted_by_hand(estimator, x.iloc[train], frame.iloc[train])
        expected[test] = model.predict_proba(x.iloc[test])[:, 1]
    evaluation = run(path, target="y", weight="w", cv=SPLITS, models={"mine": estimator})
    np.testing.assert_allclose(chances(evaluation), expected, rtol=1e-5)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("store", ["pickle", "mlflow"])
@pytest.mark.parametrize("library", SCRIPTS)
def test_a_model_that_was_fitted_elsewhere(run, tmp_path, library, store, suffix):
    """Tonight's table has its columns in another order, lacks a level, and has a new one."""
    estimator, columns, prepare = SCRIPTS[library]
    old, new = table(0), table(1, ("XL", "XXL", "M", "L"), (7, 10, 31, 40))
    new = through_file(new.iloc[:, ::-1], path := tmp_path / f"t.{suffix}")
    model = fitted_by_hand(estimator, prepare(old[columns], old), old)
    if store == "mlflow":
        signed = old[columns].astype({"size": "str"}).drop(columns="at", errors="ignore")
        keys = {"serialization_format": "cloudpickle"}
        saved = mlflow_models.save_sklearn(model, tmp_path / "m", signed, **keys)
    else:
        (saved := tmp_path / "m.pkl").write_bytes(cloudpickle.dumps(model))
    evaluation = run(path, target="y", weight="w", models={"mine": {"fitted": str(saved)}})
    expected = model.predict_proba(prepare(new[columns], old))[:, 1]
    np.testing.assert_allclose(chances(evaluation), expected, rtol=1e-5)


def test_a_pipeline_gets_the_dtypes_that_parquet_declares(run, tmp_path):
    frame, seen = through_file(table(0), path := tmp_path / "t.parquet"), []
    spy = FunctionTransformer(lambda given: seen.append(given) or given)
    run(path, target="y", cv=SPLITS, models={"mine": chain(spy, pipeline())})
    pd.testing.assert_frame_equal(seen[0], frame.drop(columns="y").loc[seen[0].index])
