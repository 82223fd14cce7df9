"""Runs on a branch are judged against the history, and never become part of it."""

import json
import os
import shlex
import shutil
import subprocess

import pandas as pd
import pytest
import yaml

from evalcore.pipeline.workers import workers
from evalcore.report.listings import write_listings
from evalcore.store.pruning import prune
from evalcore.store.runs import list_runs
from evalcore.usercode.trials import current_checkout
from tests.commands import invoke
from tests.samples import ROOT
from tests.store.stored_runs import make_result, store

COMMIT = "git add -A; git commit -q --allow-empty -m $RANDOM"
TWO = f"git init -qb main; {COMMIT}; git checkout -qb idea; {COMMIT}"
CLONE = f"mkdir far; (cd far; {TWO}; git branch -m main live; git checkout -q live); git clone -q"
PULL = {"GITHUB_HEAD_REF": "idea", "GITHUB_REF": "refs/pull/7/merge"}
NO_REFS = f"{TWO}; git checkout -q --detach; git branch -qD main idea"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GIT_DIR")
    settings = {"CONFIG_GLOBAL": os.devnull, "CONFIG_NOSYSTEM": "1"}
    settings |= {
        f"{who}_{what}": "a" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    for name, value in (settings | {"CEILING_DIRECTORIES": str(tmp_path.parent)}).items():
        monkeypatch.setenv(f"GIT_{name}", value)
    return lambda code: subprocess.check_output(["bash", "-ec", code], text=True).strip()


@pytest.fixture
def one_worker(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    with workers(None, None):
        yield


@pytest.mark.parametrize(
    ("made", "variables", "branch", "trial"),
    [
        ("", {}, None, False),
        ("git init -qb anything", {}, "anything", False),
        (f"git init -qb 生产; {COMMIT}", {}, "生产", False),
        (TWO, {}, "idea", True),
        (f"{TWO}; git checkout -q main", {}, "main", False),
        (f"{TWO}; git branch -m main master; git pack-refs --all", {}, "idea", True),
        (f"{TWO}; git branch -m main live", {}, "idea", True),
        (f"{TWO}; git branch -m main live; git checkout -q live", {}, "live", False),
        (f"{TWO}; git branch -m main live; rm -r .git/logs", {}, "idea", None),
        (f"{CLONE} --depth 1 file://$PWD/far near", {}, "live", False),
        (f"{CLONE} --depth 1 -b idea file://$PWD/far near", {}, "idea", True),
        (f"{CLONE} far near; git -C near checkout -q origin/idea", {}, "idea", True),
        (f"{TWO}; git checkout -q --detach main", {}, "main", False),
        (f"{TWO}; git branch -f main; git checkout -q HEAD~", {}, None, False),
        (f"{TWO}; git checkout -q --detach; {COMMIT}", {}, None, True),
        (f"{TWO}; git tag v1; git checkout -q v1", {}, None, False),
        (NO_REFS, {}, None, None),
        (NO_REFS, PULL, "idea", True),
        ("", PULL, "idea", True),
        (f"{TWO}; git checkout -q main", PULL, "main", False),
        (f"{TWO}; git checkout -q main", {"GITHUB_HEAD_REF": "main"}, "main", True),  # of a fork
        (NO_REFS, {"GITHUB_REF": "refs/heads/a/b", "GITHUB_EVENT_PATH": "event"}, "a/b", True),
        (NO_REFS, {"GITHUB_REF": "refs/heads/live", "GITHUB_EVENT_PATH": "event"}, "live", False),
        (NO_REFS, {"GITHUB_REF": "refs/heads/x", "GITHUB_EVENT_NAME": "schedule"}, "x", False),
        (NO_REFS, {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "idea"}, "idea", True),
        (NO_REFS, {"CI_COMMIT_BRANCH": "idea", "CI_DEFAULT_BRANCH": "live"}, "idea", True),
        (NO_REFS, {"CI_COMMIT_BRANCH": "live", "CI_DEFAULT_BRANCH": "live"}, "live", False),
        (f"{TWO}; git pack-refs --all", {"PATH": ""}, "idea", True),  # no git program
        (f"{TWO}; git worktree add -q near main", {"PATH": ""}, "main", False),
    ],
)
def test_what_counts_as_a_trial(shell, monkeypatch, tmp_path, made, variables, branch, trial):
    """None: it cannot be told, and the run says so."""
    shell(made)
    (tmp_path / "event").write_text(json.dumps({"repository": {"default_branch": "live"}}))
    monkeypatch.chdir("near" if (tmp_path / "near").exists() else ".")
    commit = shell("git rev-parse -q --verify HEAD 2>/dev/null || true") or None
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = current_checkout(None)
    assert (found.branch, found.commit, found.trial) == (branch, commit, bool(trial))
    assert bool(found.reason) == (trial is not False)
    assert current_checkout(not trial).trial == (not trial)


def test_the_shipped_workflow_fails_a_worse_branch_and_keeps_mains_reference(
    shell, one_worker, tmp_path, monkeypatch
):
    shutil.copytree(ROOT / "data" / "ci", "data/ci")
    shutil.copy(ROOT / "data" / "loans.csv", "data")
    job = yaml.safe_load((ROOT / "data" / "ci" / "github.yml").read_text())["jobs"]["evaluate"]
    _install, evaluate, show = (step["run"] for step in job["steps"] if "run" in step)
    for name, value in (job["env"] | {"REPORTS": "out", "GITHUB_STEP_SUMMARY": "page"}).items():
        monkeypatch.setenv(name, value)
    spec = tmp_path / job["env"]["SPEC"]
    spec.write_text(spec.read_text() + "folds: 5\ngroup: none\n")
    (tmp_path / ".gitignore").write_text("out\npage\nsummary.md\n")

    def job_ends(variables={}):  # noqa: B006
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            status = invoke(*shlex.split(os.path.expandvars(evaluate))[1:]).exit_code
        return status, shell(show), list_runs(tmp_path / "out")[-1]

    shell(f"git init -qb main; {COMMIT}")
    status, _, first = job_ends()
    assert (status, first.trial, first.provenance.edited) == (0, False, False)
    assert (first.provenance.branch, first.provenance.commit) == ("main", shell("git rev-parse @"))

    shell(f"git checkout -q --detach; echo 'drop: [amount, income]' >> $SPEC; {COMMIT}")
    status, summary, worse = job_ends(PULL)
    assert (status, worse.trial, worse.changes.keys) == (3, True, ["drop"])
    assert all(words in summary for words in ("Gate FAILED", "is a trial", first.run_id))

    shell("git checkout -q main")
    status, summary, then = job_ends()
    assert (status, then.changes.run_id, then.changes.changed) == (0, first.run_id, [])
    assert "trial" not in summary


def test_a_trial_that_passes_is_no_reference(night, examples):
    frame = pd.read_csv(examples / "loans.csv", nrows=300).rename(columns={"default": "y"})
    keys = {"folds": 3, "group": "none"}
    night(frame, trial=True, **keys)
    first = night(frame, **keys)
    assert first.gates[0].unchecked and "every earlier run is a trial" in first.gates[0].message
    trial = night(frame, trial=True, **keys)
    assert trial.gates_passed and trial.changes.run_id == first.run_id
    pinned = night(frame, gates=[{"max_drop": 0.1, "reference": trial.run_id}], **keys)
    assert pinned.changes.run_id == first.run_id and "is a trial" in pinned.gates[0].message


def test_trials_push_no_run_out_and_never_stand_for_a_name(tmp_path, capfd):
    scores = [0.61, 0.62, 0.63, 0.71, 0.72, 0.73]
    runs = [make_result(scores={"m": s}).model_copy(update={"trial": s > 0.7}) for s in scores]
    for run in runs:
        store(tmp_path, run)
    assert {run.run_id for run in prune(tmp_path, None, 2)} == {runs[0].run_id, runs[3].run_id}
    (tmp_path / "churn.yaml").write_text("trial: true\ndata: gone.csv\ntarget: y\n")
    assert invoke("run", tmp_path / "churn.yaml", "--no-prefect", "--out", tmp_path).exit_code == 2
    write_listings(tmp_path)
    top = (tmp_path / "index.html").read_text().partition("Recent runs")[0]
    assert "0.630" in top and "0.730" not in top and "refused" not in top
    assert "Not drawn: 2 trials" in (tmp_path / "churn" / "history.html").read_text()
    listed = invoke("history", "--out", tmp_path).stdout
    assert "0.630" in listed and "REFUSED" not in listed
