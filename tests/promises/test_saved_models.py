"""What a saved model names of ours must be found for ever, so it names little."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalcore
from evalcore.formats import model_file
from evalcore.formats.older.models import NAMED
from tests import samples

STORED = Path(__file__).parent
OLDER = sorted(STORED.glob("*/models/**/*.pkl"))


def ours_in(content):
    """The modules and names of ours that a pickle imports."""
    named = set()

    class Noting(pickle.Unpickler):
        persistent_load = staticmethod(model_file.class_named)

        def find_class(self, module, name):
            named.add((module, name))
            return super().find_class(module, name)

    Noting(io.BytesIO(content)).load()
    return {pair for pair in named if pair[0].startswith(("evalcore", "foldwise"))}


def sorts():
    frame, scaled = samples.classes(gap=3), make_pipeline(StandardScaler(), LogisticRegression())
    days = pd.date_range("2024-01-01", periods=len(frame), tz="Europe/Berlin")
    notes = [f"a note on row {at} of this table" for at in frame.index]
    typed = frame.assign(plan=np.resize(list("abc"), len(frame)), day=days, note=notes)
    calibrated = {"models": {"m": CalibratedClassifierCV(scaled, cv=2)}, "weight": "w"}
    return {
        "every type": (typed, {"time": "none", "threshold": "f1"}),
        "numbers": (samples.numbers(), {"tune": True, "inner_folds": 2}),
        "three classes": (frame.assign(y=pd.qcut(frame.x0, 3, list("abc"))), {}),
        "booster": (
            typed,
            {
                "models": {
                    "m": {
                        "estimator": "lightgbm.LGBMClassifier",
                        "preprocess": "none",
                        "params": {"n_estimators": 5, "verbose": -1},
                    }
                },
                "time": "none",
            },
        ),
        "weighted": (frame.assign(w=1 + frame.index % 3), calibrated),
        "array": (frame.drop(columns="y").to_numpy(), {"target": frame.y, "models": {"m": scaled}}),
        "file": (frame, {"target": "y", "models": {"m": scaled}}),
    }


@pytest.mark.parametrize("sort", sorts())
def test_a_new_model_names_one_function_and_only_classes_of_the_table(run, tmp_path, sort):
    data, keys = sorts()[sort]
    if sort == "file":
        data.to_csv(data := tmp_path / "t.csv", index=False)
    saved = run(data, folds=3, mute=["target_leak"], save_model=True, **keys).pickled_model
    assert ours_in(saved) == {("evalcore.formats.model_file", "open_model")}
    _, (_, inside) = pickle.loads(saved).__reduce__()
    assert ours_in(inside) == set(), "Add them to CLASSES in formats/model_file.py."


def test_the_table_leads_to_classes_and_a_newer_model_is_refused():
    assert all(isinstance(model_file.class_named(name), type) for name in model_file.CLASSES)
    with pytest.raises(evalcore.InputError, match="Upgrade foldwise"):
        model_file.open_model(model_file.VERSION + 1, b"")


def test_the_stored_models_name_every_class_that_a_release_could():
    named = set().union(*(ours_in(file.read_bytes()) for file in OLDER))
    assert named == {(module, name) for module, names in NAMED.items() for name in names}


@pytest.mark.parametrize(
    "file",
    [file for file in OLDER if file.parent.name == "with_rows"],
    ids=lambda file: f"{file.parts[-4]}-{file.stem}",
)
def test_an_older_model_predicts_what_it_did_and_so_does_its_copy(file):
    rows = pd.read_csv(file.with_suffix(".csv"))
    expected = json.loads(file.with_suffix(".json").read_text("utf-8"))
    model = pickle.loads(file.read_bytes())
    for own in (model, pickle.loads(pickle.dumps(model))):
        assert own.predict(rows).tolist() == expected["predict"]
        np.testing.assert_allclose(own.predict_proba(rows), expected["predict_proba"])


def test_pickle_alone_opens_new_and_older_models_in_a_fresh_process(tmp_path):
    (new := tmp_path / "model.pkl").write_bytes(pickle.dumps(pickle.loads(OLDER[0].read_bytes())))
    code = "import pickle, sys; [pickle.load(open(f, 'rb')).classes_ for f in sys.argv[1:]]"
    subprocess.run([sys.executable, "-c", code, new, *OLDER], check=True, cwd=tmp_path)
