"""Settings that go by a column's position fall on that column, or are refused."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer as by_column
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline as chain
from xgboost import XGBClassifier

from evalcore import InputError
from tests.models.pipelines import one_hot

SPLITS = KFold(2, shuffle=True, random_state=0)
FEW = {"n_estimators": 5, "random_state": 0}
XG = XGBClassifier(**FEW, enable_categorical=True)


def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"region": rng.choice(list("nse"), 300)})
    frame[["income", "debt"]] = rng.normal(size=(300, 2))
    return frame.assign(y=1 * (frame.income - 2 * frame.debt + rng.normal(size=300) / 2 > 0))


def xgboost(**settings):
    return XGBClassifier(**FEW, **settings)


@pytest.mark.parametrize(
    ("entry", "theirs"),
    [
        (xgboost(monotone_constraints="(0,1,-1)"), {"monotone_constraints": "(0,1,-1)"}),
        (xgboost(monotone_constraints={"debt": -1}), {"monotone_constraints": {"debt": -1}}),
        (xgboost(interaction_constraints="[[0,1]]"), {"interaction_constraints": "[[0,1]]"}),
        (
            {"estimator": xgboost(), "grid": {"monotone_constraints": ["(0,1,-1)"]}},
            {"monotone_constraints": "(0,1,-1)"},
        ),
        (
            {
                "estimator": GridSearchCV(XG, {"monotone_constraints": ["(0,1,-1)"]}, cv=2),
                "preprocess": "none",
            },
            {"monotone_constraints": "(0,1,-1)"},
        ),
    ],
)
def test_a_constraint_falls_on_the_column_that_it_counts(run, entry, theirs):
    frame = table()
    x = frame.drop(columns="y").astype({"region": "category"})
    by_hand = xgboost(enable_categorical=True, **theirs)
    expected = cross_val_predict(by_hand, x, frame.y, cv=SPLITS, method="predict_proba")[:, 1]
    held = run(frame, models={"m": entry}, cv=SPLITS, inner_folds=2).predictions()
    np.testing.assert_allclose(held.query("model == 'm'").sort_values("row")["p:1"], expected)


CONSTRAINED = LGBMClassifier(monotone_constraints=[0, 0, 1, -1])
TICKETS = [f"T{n:05}" for n in range(300)]
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(300) * 7 % 40, "D")


@pytest.mark.parametrize(
    ("first", "entry", "told"),
    [
        (1, CONSTRAINED, r"by position, and foldwise leaves out 'first' \(constant\)"),
        (TICKETS, CalibratedClassifierCV(CONSTRAINED), r"leaves out 'first' \(identifier\)"),
        (1, chain(by_column(("passthrough", [2])), LogisticRegression()), "leaves out 'first'"),
        (1, chain(by_column(("passthrough", ["first"])), LogisticRegression()), "names 'first'"),
        (DAYS, CONSTRAINED, "'first' must be encoded as several"),
        (np.arange(300) % 7, {"estimator": CONSTRAINED, "preprocess": "scaled"}, "moves 'region'"),
    ],
)
def test_where_the_columns_must_move_it_is_refused(plan_for, tmp_path, first, entry, told):
    frame = table()
    frame.insert(0, "first", first)
    frame.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match=told):
        plan_for(tmp_path / "t.csv", target="y", models={"m": entry})


@pytest.mark.parametrize(
    ("entry", "keys"),
    [
        (LGBMClassifier(monotone_constraints=[0, 1, -1]), {}),
        (chain(by_column(("passthrough", [1, 2])), LogisticRegression()), {"drop": "first"}),
        ({"estimator": LGBMClassifier(interaction_constraints=[[1, 2]]), "drop": "first"}, {}),
        (chain(by_column((one_hot(), ["region"])), LGBMClassifier(mc=[0, 1])), {}),
    ],
)
def test_a_count_that_is_not_in_doubt_is_accepted(plan_for, tmp_path, entry, keys):
    table().assign(first=1)[["first", *table()]].to_csv(tmp_path / "t.csv", index=False)
    model = plan_for(tmp_path / "t.csv", target="y", models={"m": entry}, **keys).models[0]
    assert model.inputs.preprocess in ("none", "raw")
