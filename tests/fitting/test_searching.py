"""Races, ranges, shared fits and the built-in searches."""

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

import evalcore
from evalcore.core.seam.registry import problem_named
from evalcore.execution import running
from evalcore.fitting import by_rows
from evalcore.models import building
from evalcore.pipeline import steps
from evalcore.pipeline.events import Progress, listening
from evalcore.spec.recording import spec_yaml
from tests import samples

TREES = {"max_depth": [1, 2, 3, 4, 6, None], "min_samples_leaf": [1, 2, 5, 10, 20, 40]}
RACE = {"tree": {"grid": TREES, "search": "race"}}


def trials(evaluation, model):
    return [fit.result.trials for fit in evaluation.experiment.fits[model].of("fold")]


@pytest.fixture
def fitted(monkeypatch):
    """The settings and rows of every fit."""
    made, fit = [], by_rows.fit

    def counted(model, params, training):
        made.extend([(params, training.rows)] * (model.name != "baseline"))
        return fit(model, params, training)

    monkeypatch.setattr(by_rows, "fit", counted)
    return made


def test_a_race_keeps_the_best_third_and_then_ninth_of_training_rows_alone(run, fitted):
    found = run(samples.classes(600), models=RACE, method="holdout")
    [own] = trials(found, "tree")
    assert [sum(t.dropped == after for t in own) for after in (1, 2, None)] == [24, 8, 4]
    assert max(t.validation for t in own if t.dropped == 1) <= min(
        t.validation for t in own if t.dropped != 1
    )
    assert len(fitted) == 36 + 12 + 3 * 4 + 1
    assert not {row for _, rows in fitted for row in rows} & set(found.predictions().row)
    race = found.details.models["tree"].race
    assert (
        race.tried == 36 and race.settings[0].params == found.result.models["tree"].tuning[0].params
    )


def test_racing_on_noise_scores_a_half(run):
    tables = (samples.classes(400, (0.5, 0.5), gap=0, seed=seed) for seed in range(3))
    found = [run(table, models=RACE, folds=3) for table in tables]
    held_out = [one.result.models["tree"].metrics["roc_auc"].value for one in found]
    inside = [max(t.validation for t in own) for one in found for own in trials(one, "tree")]
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.04) and np.mean(inside) > 0.57


@pytest.mark.parametrize(
    ("estimator", "key", "params", "shares"),
    [
        ("boosting", "max_iter", {"max_features": 0.5}, True),
        ("boosting", "max_iter", {"early_stopping": True, "n_iter_no_change": 2}, True),
        ("forest", "n_estimators", {}, True),
        ("sklearn.ensemble.ExtraTreesClassifier", "n_estimators", {}, True),
        ("sklearn.ensemble.GradientBoostingClassifier", "n_estimators", {"subsample": 0.5}, True),
        ("lightgbm.LGBMClassifier", "n_estimators", {"colsample_bytree": 0.5}, True),
        ("lightgbm.LGBMClassifier", "n_estimators", {"boosting_type": "dart"}, False),
        ("xgboost.XGBClassifier", "n_estimators", {"subsample": 0.5}, True),
        ("xgboost.XGBClassifier", "n_estimators", {"booster": "gblinear"}, False),
    ],
)
def test_fewer_trees_from_one_fit_equal_fits_of_their_own(
    run, fitted, monkeypatch, estimator, key, params, shares
):
    def search():
        entry = {"estimator": estimator, "params": params, "grid": {key: [5, 12, 2]}}
        frame = samples.classes(240, (0.3, 0.3, 0.4))
        found = run(frame, models={"m": entry}, method="holdout", inner_folds=2, metric="log_loss")
        return trials(found, "m")

    shared = search()
    assert len(fitted) == (3 if shares else 7)
    monkeypatch.setattr(building, "rounds_key", lambda estimator, paths: None)
    assert search() == shared and len({trial.validation for trial in shared[0]}) > 1


def test_no_fit_is_shared_where_the_grid_swaps_the_ensemble(plan_for):
    def rounds(**more):
        entry = {
            "estimator": Pipeline([("m", RandomForestClassifier())]),
            "grid": {"m__n_estimators": [2, 4], **more},
        }
        plan = plan_for(samples.classes(), target="y", models={"m": entry})
        return plan.models[0].search.rounds

    assert rounds() == "m__n_estimators"
    assert rounds(m=[DecisionTreeClassifier(), HistGradientBoostingClassifier()]) is None


def test_ranges_are_covered_evenly_and_raced(plan_for):
    grid = {
        "learning_rate": {"low": 0.001, "high": 1, "log": True},
        "max_leaf_nodes": {"low": 2, "high": 4},
        "max_features": {"low": 0, "high": 1},
        "l2_regularization": stats.uniform(5, 1),
        "max_iter": [10, 20],
    }
    plan = plan_for(samples.classes(), target="y", models={"boosting": {"grid": grid}})
    model = plan.models[0]
    drawn = {key: [setting[key] for setting in model.search.candidates[::2]] for key in grid}
    assert model.search.races and len(model.search.candidates) == 60
    assert np.histogram(drawn["learning_rate"], [0.001, 0.01, 0.1, 1])[0].tolist() == [10] * 3
    assert np.bincount(drawn["max_leaf_nodes"]).tolist() == [0, 0, 10, 10, 10]
    assert len(set(drawn["max_features"])) == 30
    assert all(5 <= value <= 6 for value in drawn["l2_regularization"])


def test_a_range_is_drawn_as_a_curve_and_stored_as_it_was_written(run, tmp_path):
    samples.classes().to_csv(tmp_path / "t.csv", index=False)
    models = {"linear": {"grid": {"C": {"low": 1e-4, "high": 10, "log": True}}, "budget": 12}}
    first = run(tmp_path / "t.csv", target="y", models=models, folds=2)
    assert len(first.details.models["linear"].validation[0].values) == 6
    (tmp_path / "again.yaml").write_text(spec_yaml(first.experiment.spec))
    again = run(tmp_path / "again.yaml")
    assert again.result.models["linear"].tuning == first.result.models["linear"].tuning


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"low": 2, "high": 1}, "must be below"),
        ({"low": 0, "high": 1, "log": True}, "above 0"),
        ({"low": 1, "hihg": 2}, "Unknown key 'hihg'.*high"),
        ({"low": 1}, "high' is required"),
    ],
)
def test_a_bad_range_is_refused(run, given, told):
    with pytest.raises(evalcore.InputError, match=told):
        run(samples.classes(), models={"linear": {"grid": {"C": given}}})


@pytest.mark.parametrize(
    "name", sorted({*problem_named("binary").learning.short_names()} - {"baseline"})
)
@pytest.mark.parametrize(
    "frame", [samples.classes(), samples.numbers()], ids=["classes", "numbers"]
)
def test_every_built_in_setting_is_valid_and_the_defaults_come_first(plan_for, name, frame):
    if frame.y.dtype == float and name in ("lda", "naive_bayes"):
        name = "linear"
    model = plan_for(frame, target="y", models=[name], tune=True).models[0]
    usual = model.estimator.get_params()
    assert model.search.races and len(model.search.candidates) > 3
    assert model.search.candidates[0] == {
        key: usual[path] for key, path in model.search.paths.items()
    }
    for setting in model.search.candidates:
        model.estimator.set_params(
            **{model.search.paths[key]: value for key, value in setting.items()}
        )
        getattr(model.estimator, "regressor", model.estimator)._validate_params()


@pytest.mark.parametrize(("params", "settings"), [({}, 6), ({"C": 0.5}, 0)])
def test_tune_moves_the_logistic_penalty_under_one_name(plan_for, params, settings):
    models = {"linear": {"params": params}}
    model = plan_for(samples.classes(), target="y", models=models, tune=True).models[0]
    assert [len(setting) for setting in model.search.candidates] == [1] * settings


def test_tune_mends_the_overfit_that_names_it_and_spares_what_was_set(run):
    frame = samples.classes(500)
    models = {"tree": {"params": {"min_samples_leaf": 2}}, "linear": {"grid": {"C": [1]}}}
    plain, tuned = (run(frame, models=models, tune=t, repeats=1).result for t in (False, True))
    assert "--tune" in plain.models["tree"].fit_evidence
    assert "--tune" not in tuned.models["tree"].fit_evidence and tuned.method.splits == 5
    assert [[*m.tuning[0].params] for m in map(tuned.models.get, models)] == [["max_depth"], ["C"]]
    before, after = (r.models["tree"].metrics["roc_auc"].value for r in (plain, tuned))
    assert after > before + 0.05


def test_a_long_search_shows_progress(run, monkeypatch):
    monkeypatch.setattr(running, "_LONG_SEARCH", 0)
    monkeypatch.setattr(steps, "_PROGRESS_SECONDS", 0.001)
    told = []
    with listening(lambda e: isinstance(e, Progress) and told.append(e.trained)):
        run(samples.classes(), models=RACE, method="holdout")
    assert told == sorted(told) and len({share for share in told if 0.1 < share < 0.7}) > 3


@pytest.mark.parametrize(
    ("entry", "tune", "told"),
    [
        ({"budget": 2, "search": "race"}, False, "`budget` and `search` did nothing"),
        ({"estimator": DecisionTreeClassifier()}, True, "`tune` did nothing"),
        ({"budget": 1}, True, None),
    ],
)
def test_a_search_with_nothing_to_try_is_told_of(run, entry, tune, told):
    found = run(samples.classes(60), models={"tree": entry}, tune=tune, folds=2, inner_folds=2)
    finding = samples.findings(found).get("nothing_to_tune")
    assert told in finding.message if told else finding is None
