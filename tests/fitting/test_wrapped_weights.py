"""Weights reach every part of a wrapper, and the encoding of a column with many levels."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from catboost import CatBoostClassifier
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import StandardScaler, TargetEncoder

from evalcore.models.target_means import fit_transform_weighted
from tests.samples import findings

SPLITS = KFold(2, shuffle=True, random_state=0)
GRID = {"logisticregression__C": [1e-9, 1]}
WRAPPERS = {
    "search": lambda model, scorer: GridSearchCV(model, GRID, cv=3),
    "scored search": lambda model, scorer: GridSearchCV(model, GRID, cv=3, scoring=scorer),
    "calibrated": lambda model, scorer: CalibratedClassifierCV(model, cv=3),
    "tuned threshold": lambda model, scorer: TunedThresholdClassifierCV(
        model, scoring=scorer, cv=KFold(3), thresholds=12
    ),
    "fixed threshold": lambda model, scorer: FixedThresholdClassifier(model, threshold=0.45),
    "one against the rest": lambda model, scorer: OneVsRestClassifier(model),
    "vote": lambda model, scorer: VotingClassifier([("a", model)], voting="soft"),
    "search in a pipeline": lambda model, scorer: chain(GridSearchCV(model, GRID, cv=3)),
    "grouped search": lambda model, scorer: chain(GridSearchCV(model, GRID, cv=GroupKFold(3))),
}


def table():
    """A fifth of the rows outweigh the others, and say the opposite."""
    rng = np.random.default_rng(0)
    x, heavy = rng.normal(size=400), rng.random(400) < 0.2
    y = 1 * ((x > 0) ^ heavy)
    return pd.DataFrame({"x": x, "z": y + rng.normal(size=400), "y": y, "w": 1 + 29.0 * heavy})


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapper_is_weighted_as_metadata_routing_by_hand_weights_it(run, wrapper):
    frame, wrap, grouped = table(), WRAPPERS[wrapper], wrapper == "grouped search"
    mine, groups = wrap(chain(StandardScaler(), LogisticRegression()), "accuracy"), frame.index % 9
    keys = {"group": groups.to_numpy()} if grouped else {"cv": SPLITS}
    evaluation = run(
        frame, models={"m": mine}, weight="w", **keys, **{"folds": 2} if grouped else {}
    )
    held = evaluation.predictions().query("model == 'm' and split < 3")
    assert len(held) >= len(frame) and "weights_unused" not in findings(evaluation)
    with sklearn.config_context(enable_metadata_routing=True):
        last = LogisticRegression().set_fit_request(sample_weight=True)
        model = chain(
            StandardScaler().set_fit_request(sample_weight=False),
            last.set_score_request(sample_weight=True),
        )
        theirs = wrap(model, get_scorer("accuracy").set_score_request(sample_weight=True))
        for _, part in held.groupby("split"):
            train, test = frame.drop(index=part.row), frame.loc[part.row, ["x", "z"]]
            more = {"groups": groups[train.index]} if grouped else {}
            theirs.fit(train[["x", "z"]], train.y, sample_weight=train.w.to_numpy(), **more)
            np.testing.assert_allclose(part["p:1"], theirs.predict_proba(test)[:, 1])
            assert part.prediction.astype(int).tolist() == theirs.predict(test).tolist()


def catboost():
    return CatBoostClassifier(iterations=5, depth=2, learning_rate=0.5)


def test_a_search_over_steps_that_routing_leaves_out_is_weighted_and_saved(run):
    model = GridSearchCV(chain(StandardScaler(), catboost()), {}, cv=2)
    evaluation = run(frame := table(), models={"m": model}, weight="w", cv=SPLITS, save_model=True)
    predicted = pickle.loads(evaluation.pickled_model).predict(frame)
    assert np.average(predicted == frame.y, weights=frame.w) > 0.8


def test_a_wrapper_that_cannot_hand_them_on_is_refused(run):
    models = {"m": TunedThresholdClassifierCV(catboost()), "linear": None}
    error = run(table(), models=models, weight="w", cv=SPLITS).result.models["m"].error
    assert "metadata routing, which CatBoostClassifier does not support" in error


@given(seed=st.integers(0, 999), kind=st.sampled_from(["continuous", "binary", "multiclass"]))
def test_equal_weights_give_scikit_learns_target_encoding(seed, kind):
    rng = np.random.default_rng(seed)
    codes, new = rng.integers(0, [9, 40], (80, 2)), rng.integers(-1, 45, (30, 2))
    y = rng.normal(size=80) if kind == "continuous" else rng.permutation(80) % (2 + (kind > "c"))
    ours, theirs = (TargetEncoder(target_type=kind, cv=SPLITS) for _ in range(2))
    encoded = fit_transform_weighted(ours, codes, y, np.full(80, 7.0))
    assert encoded == pytest.approx(theirs.fit_transform(codes, y))
    assert ours.transform(new) == pytest.approx(theirs.transform(new))


def test_rates_of_many_areas_are_encoded_by_their_exposure(run):
    rng = np.random.default_rng(0)
    area, exposure = rng.integers(51, size=3000), rng.choice([0.02, 3], 3000)
    rate = rng.gamma(2, 0.25, 51)[area]
    y = rng.poisson(rate * exposure) / exposure
    frame = pd.DataFrame({"area": [f"a{n}" for n in area], "w": exposure, "y": y})
    found = run(frame, weight="w", cv=SPLITS).result.models["linear"].metrics["rmse"].value
    assert found < 1.03 * np.sqrt(np.average((y - rate) ** 2, weights=exposure))
