"""Models that are scored as they are."""

import pickle
import subprocess
import sys

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import evalcore
from evalcore import InputError
from evalcore.report.plain import headline
from tests import mlflow_models, samples
from tests.samples import ROOT, findings


def table(seed, rows=400):
    frame = samples.classes(rows, seed=seed)
    rng = np.random.default_rng(seed)
    plan = np.where(rng.random(rows) < 0.3 + 0.3 * (frame.y == "yes"), "None", "Gold")
    return frame.assign(**{"the plan": plan, "key": [f"k{seed}-{i}" for i in range(rows)]})


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Read as a user reads them: to pandas, the level None is a gap."""
    folder = tmp_path_factory.mktemp("fitted")
    for seed, name in enumerate(("old", "new")):
        table(seed).to_csv(folder / f"{name}.csv", index=False)
    return folder, pd.read_csv(folder / "old.csv"), pd.read_csv(folder / "new.csv")


COLUMNS = ["the plan", "x1", "x0"]


def pipeline():
    encode = make_column_transformer((OneHotEncoder(), ["the plan"]), remainder="passthrough")
    return make_pipeline(encode, LogisticRegression())


def categories(frame):
    return frame[COLUMNS].astype({"the plan": "category"})


MODELS = {
    "pipeline": (pipeline, lambda frame: frame[COLUMNS]),
    "own threshold": (
        lambda: FixedThresholdClassifier(pipeline(), threshold=0.2),
        lambda frame: frame[COLUMNS],
    ),
    "lightgbm": (lambda: lightgbm.LGBMClassifier(n_estimators=20, verbose=-1), categories),
}


def values(evaluation, model="live"):
    return {name: score.value for name, score in evaluation.result.models[model].metrics.items()}


@pytest.mark.parametrize("source", ["file", "frame"])
@pytest.mark.parametrize("kind", MODELS)
def test_it_scores_what_scikit_learn_gives(run, files, kind, source):
    (folder, old, new), (make, inputs) = files, MODELS[kind]
    model = make().fit(inputs(old), old.y)
    joblib.dump(model, folder / "live.joblib", compress=3)
    data, given = (
        (folder / "new.csv", str(folder / "live.joblib")) if source == "file" else (new, model)
    )
    evaluation = run(data, target="y", models={"live": {"fitted": given}}, threshold=0.9)
    chance, label = model.predict_proba(inputs(new))[:, 1], model.predict(inputs(new))
    expected = {
        "roc_auc": metrics.roc_auc_score(new.y, chance),
        "log_loss": metrics.log_loss(new.y, chance),
        "f1": metrics.f1_score(new.y, label, pos_label="yes"),
        "accuracy": metrics.accuracy_score(new.y, label),
    }
    assert {name: values(evaluation)[name] for name in expected} == pytest.approx(expected)
    assert len(evaluation.predictions().query("model == 'live'")) == len(new)
    assert evaluation.result.fits.computed == 0


def test_one_fitted_on_shuffled_labels_is_not_refitted(run):
    old, new = samples.classes(2000), samples.classes(2000, seed=1)
    shuffled = np.random.default_rng(0).permutation(old.y.tolist())
    model = RandomForestClassifier(30, random_state=0).fit(old.drop(columns="y"), shuffled)
    evaluation = run(new, models={"live": {"fitted": model}, "linear": None}, champion="live")
    assert values(evaluation)["roc_auc"] == pytest.approx(0.5, abs=0.05)
    tested = evaluation.predictions().groupby("model").row.apply(list)
    assert tested["live"] == tested["linear"]
    assert evaluation.result.verdict.action == "replace"
    assert headline(evaluation.result) == "Replace live with linear"


def test_labels_of_0_and_1_are_matched_only_when_the_positive_class_is_named(run):
    frame = samples.classes(labels=["kept", "left"])
    x, y = frame.drop(columns="y"), 1 * (frame.y == "kept")
    boosters = {
        "xgb": xgboost.XGBClassifier(n_estimators=5).fit(x, y),
        "native": lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(x, y), 5),
    }
    boosters["bare"] = boosters["xgb"].get_booster()
    models = {name: {"fitted": model} for name, model in boosters.items()}
    assert "in `positive`" in run(frame, models=models).result.models["xgb"].error
    evaluation = run(frame, models=models, positive="kept")
    expected = metrics.roc_auc_score(y, boosters["xgb"].predict_proba(x)[:, 1])
    assert (
        values(evaluation, "xgb")["roc_auc"]
        == values(evaluation, "bare")["roc_auc"]
        == pytest.approx(expected)
    )
    assert values(evaluation, "native")["roc_auc"] == pytest.approx(
        metrics.roc_auc_score(y, boosters["native"].predict(x))
    )


def test_a_model_without_names_gets_the_columns_in_order_or_says_why_not(run):
    frame = samples.numbers()
    x = frame.drop(columns="y").to_numpy()
    model = Ridge().fit(x, frame.y)
    models = {"live": {"fitted": model}}
    assert values(run(frame, models=models))["r2"] == pytest.approx(model.score(x, frame.y))
    wider = run(frame.assign(extra=frame.x0 * frame.x1), models=models)
    assert "3 columns without names" in wider.result.models["live"].error


@pytest.mark.parametrize(
    ("columns", "told"), [(["x0", "gone"], "needs 'gone'"), (["x0", "y"], "takes the target")]
)
def test_a_model_that_cannot_be_asked_fails_alone(run, columns, told):
    frame = samples.numbers()
    model = Ridge().fit(frame.assign(gone=1)[columns], frame.y)
    result = run(frame, models={"live": {"fitted": model}, "linear": None}, folds=2).result
    assert told in result.models["live"].error and result.choice == "linear"


@pytest.mark.parametrize(
    ("entry", "told"),
    [
        ({"fitted": Ridge()}, "is not fitted"),
        ({"fitted": {"model": 1}}, "cannot predict"),
        ({"fitted": "gone.pkl"}, "There is no file"),
        ({"fitted": str(ROOT / "data")}, "holds no model.pkl"),
        ({"fitted": str(ROOT / "README.md")}, "cannot be loaded"),
        ({"fitted": "a.pkl", "params": {"a": 1}}, "takes no `params`"),
        ({"column": "gone"}, "Column 'gone'"),
    ],
)
def test_what_is_no_fitted_model_is_refused(run, entry, told):
    with pytest.raises(InputError, match=told):
        run(samples.numbers(), models={"live": entry})


def test_a_saved_model_knows_its_training_rows(run, files, tmp_path):
    folder, old, new = files
    first = run(folder / "old.csv", target="y", models=["linear"], folds=2, save_model=True)
    (tmp_path / "model.pkl").write_bytes(first.pickled_model)
    keys = {"target": "y", "models": {"live": {"fitted": str(tmp_path)}}}
    fresh = run(folder / "new.csv", **keys)
    assert "seen_rows" not in findings(fresh)
    chance = pickle.loads(first.pickled_model).predict_proba(new)[:, 1]
    assert values(fresh)["roc_auc"] == pytest.approx(metrics.roc_auc_score(new.y, chance))
    mixed = run(pd.concat([new, old[:100]]).iloc[:, ::-1], **keys)
    assert values(mixed) == pytest.approx(values(fresh))


def test_new_rows_of_a_coarse_table_are_not_taken_for_seen(run):
    old, new = (samples.classes(1000, seed=seed).round(0) for seed in (0, 1))
    saved = pickle.loads(run(old, folds=2, save_model=True).pickled_model)
    assert "seen_rows" not in findings(run(new, models={"live": {"fitted": saved}}))
    assert "seen_rows" in findings(run(old, models={"live": {"fitted": saved}}))


def test_a_model_of_the_first_release_is_scored(run):
    folder = ROOT / "tests/promises/format1/models"
    model, rows = (
        pickle.loads((folder / "numbers.pkl").read_bytes()),
        pd.read_csv(folder / "rows.csv"),
    )
    frame = rows.assign(y=model.predict(rows) + 0.5)
    evaluation = run(frame, models={"live": str(folder / "numbers.pkl")})
    assert values(evaluation)["mae"] == pytest.approx(0.5)
    assert "without a record" in samples.findings(evaluation)["seen_rows"].message


@pytest.mark.slow
def test_a_class_beside_the_file_and_a_model_of_mlflow(files, tmp_path):
    (tmp_path / "rules.py").write_text(
        "class Rule:\n    def predict(self, rows):\n"
        "        return (rows.x1 > 0.5).map({True: 'yes', False: 'no'})\n"
    )
    old = pd.read_csv(files[0] / "old.csv")
    model = LogisticRegression().fit(old[["x1", "x0"]], old.y)
    mlflow_models.save_sklearn(model, tmp_path / "logged", serialization_format="cloudpickle")
    (tmp_path / "plain.pkl").write_bytes(pickle.dumps(model))
    script = "import pickle, rules; open('rule.pkl', 'wb').write(pickle.dumps(rules.Rule()))"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    models = {"rule": str(tmp_path / "rule.pkl"), "plain": str(tmp_path / "plain.pkl")}
    models["flow"] = {"fitted": (tmp_path / "logged").as_uri()}
    evaluation, new = evalcore.evaluate(files[0] / "new.csv", "y", models=models, jobs=1), files[2]
    assert values(evaluation, "flow") == values(evaluation, "plain")
    assert values(evaluation, "rule")["accuracy"] == ((new.x1 > 0.5) == (new.y == "yes")).mean()


@pytest.mark.parametrize("saved_by", ["scikit-learn", "foldwise"])
@pytest.mark.parametrize("levels", [["12 months", "60 months", "life"], ["01234", "00501", "99"]])
def test_a_column_is_not_retyped_by_what_tonights_table_holds(run, tmp_path, saved_by, levels):
    rng = np.random.default_rng(0)
    for name, known in (("old", 3), ("new", 2)):
        level = rng.integers(0, known, 300)
        y = (level == 1) ^ (rng.random(300) < 0.05)
        frame = pd.DataFrame({"term": np.array(levels)[level], "y": y.astype(int)})
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    if saved_by == "foldwise":
        keys = {"target": "y", "models": ["linear"], "folds": 2, "repeats": 1, "save_model": True}
        model = str(run(tmp_path / "old.csv", **keys).save(tmp_path / "out") / "model.pkl")
    else:
        old, encoder = pd.read_csv(tmp_path / "old.csv"), OneHotEncoder(handle_unknown="ignore")
        model = make_pipeline(encoder, LogisticRegression()).fit(old[["term"]], old.y)
    scored = run(tmp_path / "new.csv", target="y", models={"live": {"fitted": model}})
    assert values(scored)["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, level))
