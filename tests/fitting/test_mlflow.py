"""Models in MLflow's format predict what MLflow's own `predict` gives."""

import importlib
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline as chain

import evalcore
from tests import mlflow_models, samples

STEP = """
from sklearn.base import BaseEstimator, TransformerMixin

class Scaled(TransformerMixin, BaseEstimator):
    def fit(self, x, y=None):
        return self

    def transform(self, x):
        return x * {factor}
"""
FROM_CODE = """
import mlflow

class Rule(mlflow.pyfunc.PythonModel):
    def predict(self, context, model_input, params=None):
        {body}

mlflow.models.set_model(Rule())
"""


def labels(evaluation, name):
    assert not evaluation.result.models[name].error
    return evaluation.predictions().query("model == @name").prediction.tolist()


def from_code(folder, body, signed_by=None, **keys):
    (script := folder / "model.py").write_text(FROM_CODE.format(body=body))
    return mlflow_models.save_python(str(script), folder / "from_code", signed_by, **keys)


@pytest.mark.parametrize("keys", [{}, {"serialization_format": "cloudpickle"}], ids=str)
def test_the_signature_orders_the_columns(run, tmp_path, keys):
    old, new = samples.classes(), samples.classes(seed=1)
    x = old[["x2", "x0", "x1"]]
    model = LogisticRegression().fit(x.to_numpy(), old.y)
    saved = mlflow_models.save_sklearn(model, tmp_path / "m", x, **keys)
    loaded = mlflow_models.load(saved)
    evaluation = run(new, models={"folder": {"fitted": saved}, "object": {"fitted": loaded}})
    expected = loaded.predict(new[["x0", "x1", "x2"]]).tolist()
    assert labels(evaluation, "folder") == labels(evaluation, "object") == expected
    assert evaluation.result.models["folder"].metrics["roc_auc"].value > 0.7


def test_the_signature_types_them_and_its_refusal_quotes_no_cell(run, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"zip": rng.choice(["00501", "12345"], 99), "n": rng.integers(9, size=99)})
    frame["y"] = np.where((frame.zip == "00501") & (frame.n > 2), "yes", "no")
    body = "return ['yes' if z == '00501' and n > 2 else 'no' for z, n in model_input.values]"
    models = {
        "m": {"fitted": from_code(tmp_path, body, frame[["zip", "n"]].astype({"n": "int32"}))}
    }
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    assert labels(run(path, target="y", models=models), "m") == frame.y.tolist()
    frame.assign(n=frame.n + 0.5).to_csv(path, index=False)
    error = run(path, target="y", models=models).result.models["m"].error
    assert "signature" in error and "column n" in error and "12345" not in error


@pytest.mark.slow
def test_models_bring_their_own_code_to_a_worker(tmp_path, monkeypatch):
    """Two of them have a module of the same name, and one imports only when it predicts."""
    old, new = samples.classes(), samples.classes(seed=1)
    (source := tmp_path / "src").mkdir()
    monkeypatch.syspath_prepend(source)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    x, models, expected = ["x0", "x1", "x2"], {}, {}
    for name, factor in (("plus", 1), ("minus", -1)):
        (file := source / "own_steps.py").write_text(STEP.format(factor=factor))
        importlib.invalidate_caches()
        model = chain(importlib.import_module("own_steps").Scaled(), LogisticRegression())
        expected[name] = model.fit(old[x], old.y).predict(new[x]).tolist()
        keys = {"code_paths": [str(file)], "serialization_format": "cloudpickle"}
        models[name] = {"fitted": mlflow_models.save_sklearn(model, tmp_path / name, **keys)}
        del sys.modules["own_steps"]
    (file := source / "own_cut.py").write_text("CUT = 0.5")
    body = "import own_cut; return ['yes' if x > own_cut.CUT else 'no' for x in model_input.x1]"
    models["rule"] = {"fitted": from_code(tmp_path, body, code_paths=[str(file)])}
    expected["rule"] = np.where(new.x1 > 0.5, "yes", "no").tolist()
    shutil.rmtree(source)
    evaluation = evalcore.evaluate(new[[*x, "y"]], "y", models=models, jobs=1)
    assert {name: labels(evaluation, name) for name in models} == expected
