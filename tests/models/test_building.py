import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from evalcore.core.errors import InputError
from evalcore.core.seam.registry import problem_named
from tests import samples


@pytest.mark.parametrize("problem", ["classes", "numbers"])
def test_every_short_name_learns(run, problem):
    names = [
        *problem_named("binary" if problem == "classes" else "regression").learning.short_names()
    ]
    frame = samples.classes(150, gap=3) if problem == "classes" else samples.numbers(150, noise=0.3)
    if problem == "numbers":
        frame["y"] *= 10_000  # far from the unit size that svm and mlp assume
    result = run(frame, models=names, folds=2).result
    assert list(result.models)[-1] == "baseline"
    for name in set(names) - {"baseline"}:
        assert (
            result.models[name].metrics["roc_auc" if problem == "classes" else "r2"].value > 0.6
        ), name


@pytest.mark.parametrize(
    ("entry", "told"),
    [
        ("forrest", "Did you mean 'forest'"),
        ("sklearn.svm.SVM", "Did you mean"),
        ("nowhere.Model", "install"),
        ("absent.py:build", "no file"),
        ("sklearn.linear_model.Ridge", "is a regressor"),
        ("sklearn.preprocessing.StandardScaler", "needs fit, predict"),
        ({"estimator": "svm", "params": {"kernal": "rbf"}}, "Did you mean 'kernel'"),
        ({"estimator": "svm", "grid": {"gama": [1]}}, "Did you mean 'gamma'"),
        ({"estimator": "svm", "grid": {"C": list(range(50)), "gamma": list(range(50))}}, "budget"),
    ],
)
def test_a_bad_model_is_refused_before_any_fit(plan_for, entry, told):
    with pytest.raises(InputError, match=told):
        plan_for(samples.classes(), target="y", models={"mine": entry})


@pytest.mark.parametrize(
    ("path", "key"), [("os.mkdir", "path"), ("logging.FileHandler", "filename")]
)
def test_what_is_not_an_estimator_is_never_called(plan_for, tmp_path, path, key):
    entry = {"estimator": path, "params": {key: str(tmp_path / "made")}}
    with pytest.raises(InputError, match="not a scikit-learn-compatible"):
        plan_for(samples.classes(), target="y", models={"mine": entry})
    assert not (tmp_path / "made").exists()


def test_a_users_file_is_found_beside_the_spec_and_its_neighbours_count_as_its_code(
    plan_for, tmp_path
):
    samples.classes().to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.yaml").write_text(
        "data: t.csv\ntarget: y\nmodels: {mine: {estimator: mine.py:build}}"
    )
    (tmp_path / "mine.py").write_text(
        "import beside\nfrom sklearn.svm import SVC\ndef build(): return SVC(C=beside.C)"
    )
    models = []
    for code in ("C = 2", "C = 2", "C = 2; unused = 1", "C = 3"):
        (tmp_path / "beside.py").write_text(code)
        models.append(plan_for(tmp_path / "s.yaml").models[0])
    assert [model.estimator.C for model in models] == [2, 2, 2, 3]
    assert models[0].fingerprint == models[1].fingerprint
    assert len({model.fingerprint for model in models}) == 3


def test_a_pipeline_that_selects_columns_gets_the_frame_and_is_left_unfitted(run):
    mine = make_pipeline(make_column_transformer(("passthrough", ["x1"])), LogisticRegression())
    result = run(samples.classes(), models={"mine": mine}, folds=3).result
    assert result.models["mine"].metrics["roc_auc"].value > 0.7
    assert not hasattr(mine[-1], "coef_")
    assert mine[-1].random_state is None


def test_class_weights_go_by_label(run):
    models = {
        "plain": "linear",
        "eager": {"estimator": "linear", "params": {"class_weight": {"yes": 20}}},
    }
    scored = run(samples.classes(), models=models, folds=3).result.models
    assert scored["eager"].metrics["recall"].value > scored["plain"].metrics["recall"].value + 0.15


def test_a_parameter_may_be_an_estimator_or_a_function(run):
    select = {"k": 2, "score_func": {"function": "sklearn.feature_selection.f_regression"}}
    entry = {
        "steps": [{"transformer": "sklearn.feature_selection.SelectKBest", "params": select}],
        "estimator": "sklearn.ensemble.BaggingRegressor",
        "params": {"estimator": {"estimator": "sklearn.linear_model.Ridge"}},
    }
    assert (
        run(samples.numbers(), models={"m": entry}, folds=2).result.models["m"].metrics["r2"].value
        > 0.7
    )
