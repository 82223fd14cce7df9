"""The blend, against means taken by hand and by scikit-learn."""

import pickle

import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import evalcore
from evalcore.core.splits import Split
from evalcore.fitting import training
from evalcore.fitting.blend_weights import fit_weights
from tests import samples

MODELS = ["linear", "knn", "blend"]
FOLDS = {"method": "kfold", "folds": 3, "repeats": 1}


def curved(rows=150):
    frame = samples.numbers(rows)
    return frame.assign(y=frame.y + 2 * np.sin(2 * frame.x2))


def without(column):
    return FunctionTransformer(lambda x: np.delete(x, column, axis=1))


def parts(evaluation, model):
    return evaluation.experiment.choosing.models[model].parts


def share_of_linear(evaluation):
    """In each split, worked back from the predictions."""
    each = zip(*([p.prediction for p in parts(evaluation, m)] for m in MODELS), strict=True)
    shares = [(blend - knn) / (linear - knn) for linear, knn, blend in each]
    assert all(np.ptp(own) < 1e-6 for own in shares)
    return [own[0] for own in shares]


def test_weights_are_the_best_for_earlier_periods_and_cost_no_fit(run):
    found = run(curved(), models=MODELS, method="time_series", folds=3)
    first, *later = share_of_linear(found)
    assert first == pytest.approx(0.5)
    for at, share in enumerate(later, 1):
        linear, knn = (
            np.concatenate([p.prediction - p.truth for p in parts(found, m)[:at]])
            for m in MODELS[:2]
        )
        least_squares = np.clip(knn @ (knn - linear) / np.sum((knn - linear) ** 2), 0, 1)
        assert share == pytest.approx(least_squares, abs=0.051)
    assert found.result.fits.computed == 3 * 3


def test_no_repeat_lets_a_row_or_its_group_weigh_on_its_own_split(run):
    frame = curved().assign(who=np.arange(150) // 5)
    found = run(frame, models=MODELS, group="who", **FOLDS | {"repeats": 2}).experiment
    members = [found.choosing.models[name].pooled for name in MODELS[:2]]
    split, metric = found.design.splits[0], found.measures.named("rmse")
    everything = Split(split.test[:0], len(frame))
    before = fit_weights(members, [split, everything], metric)
    members[0].prediction[np.isin(frame.who[members[0].rows], frame.who[split.test])] += 100
    after = fit_weights(members, [split, everything], metric)
    assert (before[0] == after[0]).all() and before[1, 0] > after[1, 0] == 0


def test_the_saved_blend_is_scikit_learns_soft_vote_at_its_threshold(run):
    frame, keys = samples.classes(gap=2), {"champion": "blend", "save_model": True}
    knn = {"params": {"n_neighbors": 25}, "drop": "x1"}
    models = {"linear": {"drop": "x0"}, "knn": knn, "blend": {}}
    found = run(frame, models=models, threshold="f1", inner_folds=2, **FOLDS, **keys)
    blend, x = found.result.models["blend"], frame.drop(columns="y")
    assert 0 < blend.members["linear"] < 1 and "(" in found.verdict.partition("weighted mean")[2]
    later = make_pipeline(StandardScaler(), without(0), LogisticRegression())
    knn = make_pipeline(StandardScaler(), without(1), KNeighborsClassifier(25))
    weights = [blend.members["linear"], blend.members["knn"]]
    vote = VotingClassifier([("a", later), ("b", knn)], voting="soft", weights=weights)
    expected, saved = vote.fit(x, frame.y).predict_proba(x), pickle.loads(found.pickled_model)
    assert saved.predict_proba(x) == pytest.approx(expected, abs=1e-3)
    assert ((saved.predict(x) == "yes") == (saved.predict_proba(x)[:, 1] >= blend.threshold)).all()
    cuts = [[choice.threshold for choice in found.result.models[m].tuning] for m in MODELS]
    assert (np.min(cuts[:2], 0) - 1e-9 <= cuts[2]).all() and (cuts[2] <= np.max(cuts[:2], 0)).all()


@pytest.mark.parametrize("from_file", [False, True])
def test_a_saved_blend_gives_each_member_its_own_form_and_can_be_scored(run, tmp_path, from_file):
    frame, own = curved(), make_pipeline(StandardScaler(), Ridge(0.1))
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    keys = {"target": "y", "save_model": True, "method": "holdout"}

    def saved(champion, *names):
        models = {name: own if name == "own" else {} for name in names}
        found = run(path if from_file else frame, models=models, champion=champion, **keys)
        return pickle.loads(found.pickled_model)

    new, blend = samples.numbers(40, seed=1), saved("blend", "own", "knn", "blend")
    mean = (saved("own", "own").predict(new) + saved("knn", "knn").predict(new)) / 2
    assert blend.predict(new) == pytest.approx(mean)
    scored = run(new, models={"blend": {"fitted": blend}})
    assert scored.predictions().query("model == 'blend'").prediction.to_numpy() == pytest.approx(
        mean
    )


def test_it_changes_nothing_that_is_said_of_the_others(run):
    frame = samples.numbers(90, noise=0.5)
    alone, both = (run(frame, models=names).result for names in (MODELS[:2], MODELS))
    assert both.verdict.recommended == alone.verdict.recommended == "linear"
    assert both.method.splits == alone.method.splits
    assert all(
        both.models[name]
        == alone.models[name].model_copy(update={"seconds": both.models[name].seconds})
        for name in alone.models
    )
    assert [c for c in both.comparisons if "blend" not in (c.a, c.b)] == alone.comparisons
    assert "clearly better than knn" in both.verdict.text


def test_it_is_recommended_where_it_is_better(run):
    frame = samples.numbers(600)
    models = {
        "one": {"estimator": "linear", "drop": "x0"},
        "two": {"estimator": "linear", "drop": "x1"},
    }
    found = run(frame.assign(y=frame.y - frame.x1), models=models | {"mix": "blend"}, **FOLDS)
    assert found.result.verdict.recommended == "mix"


def test_a_leak_in_one_member_voids_it(run):
    frame = samples.numbers().assign(leak=lambda own: own.y * 2)
    models = {"linear": {}, "knn": {"drop": "leak"}, "blend": {}}
    found = run(frame, models=models, champion="blend", **FOLDS).result
    assert found.verdict.recommended is None and found.models["blend"].fit is None


def test_models_that_cannot_be_members_are_left_out(run):
    broken = {"estimator": "tree", "params": {"max_depth": -1}}
    models = {"linear": {}, "svm": {}, "broken": broken, "blend": {}}
    failed = run(samples.classes(), models=models, **FOLDS).result.models["blend"]
    assert failed.status == "failed" and "give probabilities" in failed.error
    found = run(samples.classes(), models=models | {"lda": {}}, **FOLDS).result
    assert found.models["blend"].members.keys() == {"linear", "lda"}


def test_a_default_blend_that_cannot_be_made_is_left_out(run, examples, monkeypatch):
    def only_linear(model, *rest):
        assert model.name in ("linear", "baseline")
        return training.fit(model, *rest)

    monkeypatch.setattr("evalcore.fitting.by_rows.fit", only_linear)
    found = run(examples / "diabetes.csv", target="progression", **FOLDS)
    assert "blend" in found.experiment.spec.models and "blend" not in found.result.models


@pytest.mark.parametrize(
    ("models", "told"),
    [
        (["linear", "blend"], "name two or more"),
        ({"linear": {}, "knn": {}, "blend": {"drop": "x0"}}, "takes no `drop`"),
    ],
)
def test_a_blend_that_cannot_be_is_refused(plan_for, models, told):
    with pytest.raises(evalcore.InputError, match=told):
        plan_for(samples.numbers(), target="y", models=models)


def test_a_users_own_blend_stays_theirs(plan_for):
    plan = plan_for(samples.numbers(), target="y", models={"blend": Ridge()})
    assert [model.name for model in plan.rivals] == ["blend"]
