"""What a run says has changed since an earlier one."""

import importlib
import re
import sys

import numpy as np
import pytest

from evalcore.history import sureness
from evalcore.report.listings import write_listings
from evalcore.store.runs import history_page
from tests import samples

MODEL = """
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def fit(self, X, y):
        if X is None:
            import late
        return super().fit(X, y)

def build():
    return LogisticRegression(C=1)
"""


@pytest.mark.parametrize(
    ("estimator", "edited"),
    [("mine.py:Mine", "mine.py"), ("mine.py:build", "mine.py"), ("mine.py:Mine", "late.py")],
)
def test_an_edit_of_the_models_own_code_is_named(night, tmp_path, estimator, edited):
    (code := tmp_path / "code").mkdir()
    for file, text in {"mine.py": MODEL, "late.py": "", "notes.py": ""}.items():
        (code / file).write_text(text)
    keys = {"models": {"mine": f"{code}/{estimator}"}, "folds": 2}
    first = night(samples.classes(), **keys)
    (code / "notes.py").write_text("unrelated = 1")
    same = night(samples.classes(), **keys)
    assert same.changes.changed == [] and same.provenance.code == first.provenance.code
    with (code / edited).open("a") as file:
        file.write("STRENGTH = 2\n")
    result = night(samples.classes(), **keys)
    assert result.changes.changed == ["code"] and "The code changed." in result.changes.text


def test_the_code_of_a_class_given_from_python_counts(night, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for text in (MODEL, f"{MODEL}\nSTRENGTH = 2"):
        (tmp_path / "given_model.py").write_text(text)
        model = importlib.import_module("given_model").Mine()
        result = night(samples.classes(), models={"mine": model}, folds=2)
        del sys.modules["given_model"]
    assert result.changes.changed == ["code"]


def test_built_in_models_have_no_code_of_the_users(night):
    assert night(samples.classes(), folds=2).provenance.code is None


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (["linear"], ["tree"]),
        (["linear"], ["linear", "tree"]),
        ({"a": {"column": "x0"}}, {"b": {"column": "x1"}}),
        ({"a": {"column": "x0"}, "linear": {}}, ["linear"]),
    ],
)
def test_other_models_on_the_same_file_are_paired(night, tmp_path, before, now):
    samples.classes(300).to_csv(file := tmp_path / "t.csv", index=False)
    night(file, [], target="y", models=before, folds=3)
    changes = night(file, [], target="y", models=now, folds=3).changes
    assert (changes.changed, changes.keys, changes.paired) == (["spec"], ["models"], True)
    assert "`models`" in changes.text


def test_a_change_of_cells_is_not_hidden_by_one_of_the_spec(night):
    frame = samples.classes()
    night(frame, folds=2, beta=1e-5)
    frame.loc[0, "x0"] += 1
    changes = night(frame, folds=3, beta=1e-5, drop=["x3"]).changes
    assert changes.changed == ["data", "spec"] and sorted(changes.keys) == ["drop", "folds"]


def test_a_spec_that_differs_only_in_its_gates_is_not_called_the_same(night):
    night(samples.classes(), [], folds=2)
    changes = night(samples.classes(), folds=2).changes
    assert (changes.changed, changes.keys) == ([], ["gates"])
    assert changes.text.startswith("The data and libraries are the same.")


@pytest.mark.parametrize("file", ["spec.yaml", "details.json", "predictions.parquet"])
def test_what_cannot_be_read_is_not_called_unchanged(night, tmp_path, file):
    night(frame := samples.classes(), [], folds=2)
    next(tmp_path.rglob(file)).write_text("{")
    assert "cannot be read" in night(frame.assign(x2=np.exp(frame.x2)), [], folds=2).changes.text


def test_the_history_page_compares_with_the_run_that_the_terminal_does(night, tmp_path):
    good, bad = samples.classes(300, gap=3), samples.classes(300, gap=0.5)
    runs = [night(frame, folds=3) for frame in (good, bad, bad, good)]
    assert [run.changes.changed for run in runs[1:]] == [["data"], ["data"], []]
    write_listings(tmp_path)
    page = history_page(tmp_path, runs[0].name).read_text("utf-8")
    shown = re.findall(r'<td>300</td><td class="text">(.*?)</td>', page)
    assert shown[::-1] == ["", "data", "data", ""]


def test_a_trial_is_paired_once_and_is_no_change_of_the_spec(night, monkeypatch):
    keys, calls, pair = {"models": {"a": {"column": "x0"}}}, [], sureness.paired_noise
    night(samples.classes(), **keys)
    monkeypatch.setattr(sureness, "paired_noise", lambda *given: calls.append(1) or pair(*given))
    changes = night(samples.classes(), trial=True, **keys).changes
    assert changes.keys == []
    assert changes.paired and len(calls) == 1
