"""A model that was fitted elsewhere, on rows that it has or has not seen."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics
from sklearn.ensemble import (
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

from evalcore.fitting.seen import Seen
from tests import samples

GATE = [{"model": "live", "metric": "roc_auc", "min": 0.6}]


@pytest.fixture(scope="module")
def old():
    return samples.classes(300)


@pytest.fixture(scope="module")
def saved(run, old):
    return pickle.loads(run(old, folds=2, save_model=True).pickled_model)


def rows_tested(evaluation):
    table = evaluation.predictions().query("part == 'test'")
    return {model: set(rows.row) for model, rows in table.groupby("model")}


def test_every_model_is_tested_on_the_rows_that_a_saved_one_has_not_seen(run, old, saved):
    new = samples.classes(100, seed=1)
    table, live = pd.concat([old, new], ignore_index=True), {"live": {"fitted": saved}}
    alone = run(table, models=live, gates=GATE)
    expected = metrics.roc_auc_score(new.y, saved.predict_proba(new)[:, 1])
    assert alone.result.models["live"].metrics["roc_auc"].value == pytest.approx(expected)
    assert alone.result.gates_passed and "except 300 rows" in alone.result.method.description
    with_rival = run(table, models=live | {"linear": {}}, folds=3, champion="live")
    assert list(rows_tested(with_rival).values()) == [set(range(300, 400))] * 3
    assert len(rows_tested(run(table, models=live, mute=["seen_rows"]))["live"]) == 400


def test_it_is_not_chosen_on_validation_rows_that_it_has_seen(run, old, saved):
    models = {"live": {"fitted": saved}, "linear": {}}
    found = run(old, test_data=samples.classes(100, seed=1), models=models, method="kfold", folds=3)
    assert set(found.predictions().row) == set(range(300, 400))
    assert found.result.models["live"].status == "ok"


@pytest.mark.parametrize("rivals", [{}, {"linear": {}}])
def test_with_no_new_rows_it_has_no_score(run, old, saved, rivals):
    waiting = samples.classes(60, seed=1).assign(y=None)
    models = {"live": {"fitted": saved}} | rivals
    found = run(pd.concat([old, waiting]), models=models, folds=3, champion="live", gates=GATE)
    assert found.result.models["live"].status == "failed" and not found.result.gates_passed
    assert "300 of the 300" in samples.findings(found)["seen_rows"].message
    assert all(len(rows) == 300 for rows in rows_tested(found).values())


@pytest.mark.parametrize("with_old_rows", [True, False])
def test_beside_trained_models_it_is_tested_on_new_subjects_alone(run, with_old_rows):
    frame = samples.numbers(240).assign(patient=[f"p{at // 6}" for at in range(240)])
    known, early = frame.index < 180, frame.index % 6 < 3
    keys = {"group": "patient", "folds": 3}
    first = run(frame[known & early], save_model=True, **keys)
    live = {"live": {"fitted": pickle.loads(first.pickled_model)}}
    now = (frame if with_old_rows else frame[~early]).reset_index(drop=True)
    new = now.patient.isin(frame.patient[~known])
    found = run(now, models=live | {"linear": {}}, champion="live", **keys)
    assert rows_tested(found)["live"] == set(now.index[new])
    void = run(now[~new], models=live | {"linear": {}}, champion="live", **keys)
    assert void.result.models["live"].status == "failed"
    assert "groups" in samples.findings(void)["seen_rows"].message
    watched = run(now[~new], models=live, group="patient")
    assert len(rows_tested(watched)["live"]) == 90


@pytest.mark.parametrize("coarseness", [0.1, 0.3, 1, 5])
def test_rows_that_repeat_by_chance_are_new(coarseness):
    def draw(seed, rows=1000):
        return pd.DataFrame(
            (np.random.default_rng(seed).normal(size=(rows, 3)) / coarseness).round()
        )

    for seed in range(0, 40, 2):
        seen = Seen.of(old := draw(seed))
        assert not seen.among(draw(seed + 1, 5000)).any()
        grown = seen.among(pd.concat([draw(99, 50), old, draw(seed + 1)]))
        assert np.flatnonzero(grown).tolist() == list(range(50, 1050))


class Opaque:
    def __init__(self, model):
        self.predict, self.feature_names_in_ = model.predict, model.feature_names_in_


def fitted_on(frame, model):
    return model.fit(frame.drop(columns="y"), frame.y)


def forest():
    return RandomForestClassifier(30, random_state=0)


def test_a_forest_on_its_own_rows_passes_no_gate(run, old):
    found = run(old, models={"live": {"fitted": fitted_on(old, forest())}}, gates=GATE)
    finding = samples.findings(found)["seen_rows"]
    assert (finding.severity, finding.models) == ("serious", ("live",))
    assert not found.result.gates_passed and found.result.choice is None


@pytest.mark.parametrize("case", ["most of them", "numbers", "opaque", "with an id"])
def test_other_models_that_have_seen_the_rows(run, old, case):
    frame, model = old, forest()
    if case == "numbers":
        frame, model = samples.numbers(300), RandomForestRegressor(30, random_state=0)
    if case == "opaque":
        model = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    frame = frame.assign(id=range(300)) if case == "with an id" else frame
    model = fitted_on(frame[:260] if case == "most of them" else frame, model)
    found = run(frame, models={"live": {"fitted": Opaque(model) if case == "opaque" else model}})
    assert "seen_rows" in samples.findings(found)


def chessboard(rows, seed):
    x = np.random.default_rng(seed).uniform(0, 4, (rows, 2))
    return pd.DataFrame(x, columns=["a", "b"]).assign(y=x.astype(int).sum(axis=1) % 2)


@pytest.mark.parametrize("case", ["separable", "cancer", "trained on far more", "a dropped column"])
def test_an_honest_model_of_an_easy_table_raises_nothing(run, case):
    frame, cut, keys = samples.classes(600, gap=8), 300, {}
    if case == "cancer":
        frame = datasets.load_breast_cancer(as_frame=True).frame.rename(columns={"target": "y"})
    if case == "trained on far more":
        frame, cut = chessboard(5_150, 0), 5_000
    if case == "a dropped column":
        keys = {"drop": "x0,x1"}
    found = run(frame[cut:], models={"live": {"fitted": fitted_on(frame[:cut], forest())}}, **keys)
    assert found.result.models["live"].metrics["roc_auc"].value > 0.98
    assert "seen_rows" not in samples.findings(found)


@pytest.mark.parametrize("kind", ["ranking", "survival"])
def test_a_ranker_or_a_survival_model_passes_a_gate_only_on_new_rows(run, kind):
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(400, 3))).add_prefix("x")
    signal = x.x0 + 1.5 * random.normal(size=400)
    if kind == "ranking":
        frame = x.assign(y=np.digitize(signal, [1.5, 2.5]), query=x.index // 8)
        model = GradientBoostingRegressor(n_estimators=20, max_depth=5, random_state=0)
        model, keys = model.fit(x[:200], frame.y[:200]), {"rank_within": "query"}
    else:
        frame = x.assign(y=np.exp(-signal), event=random.random(400) < 0.7)
        model = XGBRegressor(objective="survival:cox", n_estimators=15, n_jobs=1)
        model.fit(x[:200], frame.y.where(frame.event, -frame.y)[:200])
        keys = {"event": "event"}
    keys |= {"models": {"live": {"fitted": model}}, "gates": [{"model": "live", "min": 0.5}]}
    assert "is void" in run(frame[:200], **keys).result.gates[0].message
    new = run(frame[200:], **keys)
    assert new.result.gates_passed and "seen_rows" not in samples.findings(new)
