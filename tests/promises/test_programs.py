"""What a user wrote by the last release's manual keeps working."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests import test_docs
from tests.test_docs import workspace  # noqa: F401 - a fixture

STORED = Path(__file__).parent
EXAMPLES = json.loads((STORED / "format1_later" / "examples.json").read_text("utf-8"))
# A batch closes its workers as it exits, so it must not be given the shared ones.
ADDED = {"run": " --no-curves", "batch": " --jobs 1"}
SHARED = {"name": "nightly", "metric": "roc_auc", "problem": "binary", "positive": "yes"}
SHARED |= {"options": {"seed": 1}, "source": "prefect.yaml"}
WORKERS = {"dask": "local", "jobs": 2, "cache": False}
PARAMETERS = {
    "evaluate": SHARED
    | WORKERS
    | {"target": "y", "models": ["linear"], "method": "kfold", "drop": "a,b", "folds": 5}
    | {"tune": True, "group": "patient", "time": "day"},
    "score": SHARED | {"truth": "y", "scores": "a,b", "predictions": "c", "fold": "part"},
    "batch": WORKERS | {"specs": ["data"]},
}


@pytest.mark.usefixtures("workspace")
@pytest.mark.parametrize("language", EXAMPLES)
def test_examples_that_the_manual_no_longer_shows_still_run(language, run, monkeypatch):
    """The manual's own test runs the others, and draws their figures too."""
    monkeypatch.setattr("evalcore.report.run.draw_run", lambda *_: {})
    shown = {code for page in test_docs.PAGES for _, code in test_docs.blocks(page)}
    examples = [code for code in EXAMPLES[language].values() if code not in shown]
    if language == "sh":
        examples = dict.fromkeys("".join(examples).replace("\\\n", "").splitlines())
        for spec in map(Path, ("data/wine.yaml", "data/sine.yaml")):  # a batch takes no such flags
            fewer = {"folds": 3, "repeats": 1, "curves": False}
            spec.write_text(yaml.dump(yaml.safe_load(spec.read_text("utf-8")) | fewer), "utf-8")
    for code in examples:
        if language == "yaml":
            test_docs.run_spec(code, run)
        elif language == "python":
            exec(code, {"__name__": "__main__"})
        elif not code.startswith("foldwise"):
            subprocess.run(code, shell=True, check=True)
        else:
            test_docs.run_commands(code + ADDED.get(code.split()[1], ""), prefect=False)


def deployments():
    from foldwise.flows.server.deployments import read_deployments

    return read_deployments(Path("reports"))


@pytest.mark.parametrize("release", ["format1", "format1_later"])
def test_a_workspaces_deployments_still_load(release, tmp_path, monkeypatch):
    shutil.copy(STORED / release / "prefect.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    declared = yaml.safe_load(Path("prefect.yaml").read_text("utf-8"))["deployments"]
    names = [f"{own['entrypoint'].rpartition('.')[2]}/{own['name']}" for own in declared]
    assert [each.full_name for each in deployments()] == names


@pytest.mark.parametrize("flow", PARAMETERS)
def test_a_deployment_may_set_every_parameter_that_its_flow_had(flow, tmp_path, monkeypatch):
    parameters = PARAMETERS[flow] | {"out": "elsewhere"}
    entry = {"name": "all", "entrypoint": f"foldwise.flows.{flow}.{flow}", "parameters": parameters}
    (tmp_path / "prefect.yaml").write_text(yaml.dump({"deployments": [entry]}), "utf-8")
    monkeypatch.chdir(tmp_path)
    assert deployments()[0].parameters == parameters
