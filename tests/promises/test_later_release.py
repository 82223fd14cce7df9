"""The last release of format 1 wrote `format1_later/`: never regenerate it."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evalcore
from evalcore.pipeline import steps
from evalcore.report.run import write_report
from evalcore.store.runs import open_run
from tests.promises.test_stored import holds

STORED = Path(__file__).with_name("format1_later")
EXPECTED = json.loads((STORED / "models" / "expected.json").read_text("utf-8"))


@pytest.fixture
def reports(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored") / "reports"


def last_spec(reports, name):
    """With the table as a file, where the run had it as a frame."""
    folder = max((reports / name).iterdir())
    text = (folder / "spec.yaml").read_text("utf-8").replace("DataFrame", "table.csv")
    (spec := reports.with_name("again.yaml")).write_text(text, "utf-8")
    return spec, folder.name


@pytest.mark.parametrize("folder", sorted(STORED.glob("reports/*/*")), ids=lambda path: path.name)
def test_a_run_opens_whole(folder):
    for document, file in zip(open_run(folder), ("result.json", "details.json"), strict=True):
        stored = json.loads((folder / file).read_text("utf-8"))
        stored.pop("run_dir", None)
        assert holds(document.model_dump(mode="json"), stored)


def test_a_watch_is_drawn_again_and_its_spec_gives_its_scores(reports):
    spec, run_id = last_spec(reports, "watch")
    then, details = open_run(folder := reports / "watch" / run_id)
    write_report(folder, then, details)
    assert "2023Q4" in (folder / "report.html").read_text("utf-8")
    now = evalcore.score(str(spec)).result
    for metric in ("roc_auc", "cost"):
        assert now.models["p"].metrics[metric].value == then.models["p"].metrics[metric].value


def test_a_history_with_groups_carries_on(reports, run):
    spec, run_id = last_spec(reports, "nightly")
    result = steps.gate(run(spec), reports).result
    assert (result.changes.run_id, result.changes.paired) == (run_id, True)
    assert [score.now for score in result.changes.scores] == [result.changes.scores[0].before]
    assert [gate.outcome for gate in result.gates] == ["passed", "passed"]


def test_a_spec_with_keys_that_are_gone_gives_its_scores(reports, run):
    """Its metric has a name that is now ours, and its pipeline fell back on our preprocessing."""
    then = open_run(folder := next((reports / "retired").iterdir()))[0]
    now = run(folder / "spec.yaml").result
    assert (now.metric, now.gates[0].metric, now.exit_status) == ("own_pinball", "own_pinball", 0)
    before = then.models["piped"].metrics["pinball"].value
    assert now.models["piped"].metrics["own_pinball"].value == pytest.approx(before)
    with pytest.raises(evalcore.InputError, match="built-in metric"):
        run(Path(shutil.copy(folder / "spec.yaml", folder / "edited.yaml")))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sort_of_saved_model_predicts_what_it_did(name):
    model = pickle.loads((STORED / "models" / f"{name}.pkl").read_bytes())
    rows = pd.read_csv(STORED / "table.csv").head(6)
    rows = rows[["x", "w"]].to_numpy() if name == "array" else rows
    assert model.predict(rows).tolist() == pytest.approx(EXPECTED[name]["predict"])
    if "predict_proba" in EXPECTED[name]:
        np.testing.assert_allclose(model.predict_proba(rows), EXPECTED[name]["predict_proba"])
