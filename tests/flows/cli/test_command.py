"""The command where it needs no server."""

import json
import re
import shutil
from pathlib import Path

import pytest

from evalcore.spec.model import Spec
from evalcore.spec.shorthand import SCORE_KEYS
from foldwise.flows.cli import main
from tests import commands
from tests.flows.harness import QUICK
from tests.samples import ROOT

IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}


def imported(done):
    return set(re.findall(r"import time:.*\| +(\w+)", done.stderr))


@pytest.fixture
def invoke(shared_workspace, monkeypatch):
    monkeypatch.chdir(shared_workspace.folder)
    return commands.invoke


@pytest.fixture(scope="module")
def first_run(shared_workspace):
    spec = shared_workspace.spec(
        "客户.yaml", models={"chatty": "mine.py:Chatty", "broken": "mine.py:Broken"}
    )
    env = IMPORTS | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    return shared_workspace.run("run", spec, "--json", "--no-prefect", "--jobs", 1, env=env)


def test_help_imports_nothing_heavy(shared_workspace):
    done = shared_workspace.run("run", "--help", env=IMPORTS)
    assert done.returncode == 0
    assert "click" in imported(done)
    assert not imported(done) & {"prefect", "pandas", "sklearn", "scipy", "matplotlib"}


@pytest.mark.parametrize(("command", "keys"), [("run", Spec.model_fields), ("score", SCORE_KEYS)])
def test_every_scalar_and_list_key_is_a_flag(command, keys):
    flags = {parameter.name for parameter in main.commands[command].params}
    assert set(keys) - flags == {"gates", "custom_metrics"}


def test_json_is_alone_on_standard_output_when_a_model_prints(first_run):
    result = json.loads(first_run.stdout)
    assert result["name"] == "客户"
    assert result == json.loads(Path(result["run_dir"], "result.json").read_text("utf-8"))


def test_a_failing_model_sets_the_status_and_spares_the_others(first_run):
    models = json.loads(first_run.stdout)["models"]
    assert first_run.returncode == 1
    assert (models["broken"]["status"], models["chatty"]["status"]) == ("failed", "ok")


def test_no_prefect_does_not_import_it(first_run):
    assert "sklearn" in imported(first_run)
    assert "prefect" not in imported(first_run)


def test_the_summary_shows_users_text_as_text_and_ends_with_the_report(invoke, shared_workspace):
    spec = shared_workspace.spec(
        "marks.yaml",
        models={"[b]x[/b]": "linear", "broken": "mine.py:Broken"},
        gates=[{"metric": "accuracy", "min": 0.999}],
    )
    done = invoke("run", spec, "--no-prefect", "--jobs", 1, "--types", "c=numeric")
    assert done.exit_code == 3
    assert re.search(r"\[b\]x\[/b\] +0\.\d{3} +0\.\d{3} to [01]\.\d{3}", done.stdout)
    assert "[red]no[/red] \\x1b[2J luck" in done.stdout
    assert "\x1b" not in done.output
    assert re.search(r"Decided .*\n(.*\n)*Method .*3-fold(.*\n)+Gate +FAILED", done.stdout)
    assert Path(done.stdout.splitlines()[-1].removeprefix("Report").strip()).is_file()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run", "absent.csv", "--target", "y"], "absent.csv"),
        (["run", "small.csv"], "--target"),
        (["run", "small.csv", "--target", "yy"], "Did you mean 'y'?"),
        (["run", "small.csv", "--target", "y", "--models", "forrest"], "Did you mean 'forest'?"),
        (["run", "small.csv", "--target", "y", "--metric", "f2"], "Unknown metric 'f2'"),
        (["run", "small.csv", "--target", "y", "--folds", "many"], "'folds' cannot be 'many'"),
        (["run", "small.csv", "--target", "y", "--types", "a"], "COLUMN=TYPE"),
        (["run", "small.csv", "--target", "y", "--jobs", "0"], "jobs is 0"),
        (["run", "small.csv", "--target", "y", "--out", "small.csv/in"], "another --out"),
        (["score", "small.csv", "--truth", "y", "--scores", "aa"], "Did you mean 'a'?"),
        (["inspect", "small.csv", "--target", "yy"], "Did you mean 'y'?"),
        (["batch", "nowhere"], "nowhere"),
        (["history", "nothing"], "no runs named 'nothing'"),
        (["report", "data"], "result.json"),
        (["report", "data", "--out", "elsewhere"], "No such option"),
    ],
)
def test_bad_input_exits_2_with_the_cause(invoke, args, cause):
    done = invoke(*args, *["--no-prefect"] * (args[0] in ("run", "score", "batch")))
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_wrong_column_is_refused_before_prefect_is_imported(shared_workspace):
    done = shared_workspace.run("run", "small.csv", "--target", "yy", env=IMPORTS)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert "pandas" in imported(done)
    assert "prefect" not in imported(done)
    assert not shared_workspace.processes()


def test_inspect_prints_the_data_and_findings(invoke, shared_workspace):
    done = shared_workspace.run("inspect", "small.csv", "--target", "y", "--drop", "c", "--json")
    seen = json.loads(done.stdout)
    assert set(seen) == {"data", "findings", "messages"}
    assert seen["data"]["features"] == {"a": "numeric", "b": "numeric"}
    assert re.search(r"b +numeric", invoke("inspect", "small.csv", "--target", "y").stdout)


def test_report_is_rebuilt_from_a_moved_folder(invoke, first_run, tmp_path):
    moved = Path(shutil.copytree(json.loads(first_run.stdout)["run_dir"], tmp_path / "moved"))
    (moved / "report.html").unlink()
    assert invoke("report", moved).exit_code == 0
    assert "chatty" in (moved / "report.html").read_text("utf-8")


def test_history_prunes_only_when_asked(invoke, tmp_path):
    scoring = ["data/predictions.csv", "--truth", "truth", "--scores", "model_a,model_b"]
    for _ in range(2):
        assert invoke("score", *scoring, "--no-prefect", "--out", tmp_path).exit_code == 0
    (tmp_path / ".cache").mkdir(exist_ok=True)
    (entry := tmp_path / ".cache" / "entry").write_text("a fold")
    old, new = sorted((tmp_path / "predictions").glob("[!.]*/"))

    listed = invoke("history", "predictions", "--out", tmp_path).stdout
    assert listed.index(old.name) < listed.index(new.name)
    assert old.exists()

    invoke("history", "predictions", "--out", tmp_path, "--keep", 1)
    assert (old.exists(), new.exists(), entry.exists()) == (False, True, True)
    assert old.name not in (tmp_path / "predictions" / "history.html").read_text("utf-8")

    invoke("history", "--out", tmp_path, "--clear-cache")
    assert (new.exists(), entry.exists()) == (True, False)


def test_a_refused_night_is_listed_until_a_good_one_and_a_typed_slip_is_not(invoke, tmp_path):
    def night(*flags):
        scoring = ["data/predictions.csv", "--scores", "model_a", "--no-prefect", "--out", tmp_path]
        return invoke("score", *scoring, *flags).exit_code

    def alarmed():
        pages = tmp_path / "index.html", tmp_path / "predictions" / "history.html"
        return ["latest run was refused" in page.read_text("utf-8") for page in pages]

    assert night("--truth", "<b>") == 2 and not list(tmp_path.glob("[!.]*"))
    assert (night("--truth", "truth"), night("--truth", "<b>")) == (0, 2)
    assert alarmed() == [True, True] and "&lt;b&gt;" in (tmp_path / "index.html").read_text("utf-8")
    assert re.search(r"REFUSED(.|\n)*'<b>' is not in", invoke("history", "--out", tmp_path).stdout)
    assert "gave no report" in invoke("history", "--out", tmp_path, "--json").stderr
    assert night("--truth", "truth") == 0 and alarmed() == [False, False]
    invoke("history", "--out", tmp_path, "--keep", 1)
    assert not list(tmp_path.glob("*/*.failed.json"))


def test_a_refused_spec_is_listed_under_its_own_name(invoke, tmp_path):
    (spec := tmp_path / "nightly.yaml").write_text("name: 'churn'  # ours\nmodles: [linear]\n")
    assert invoke("run", spec, "--no-prefect", "--out", tmp_path / "out").exit_code == 2
    assert list(tmp_path.glob("out/churn/*.failed.json"))


def test_a_foreign_index_and_a_name_that_is_not_text_are_refused(invoke, tmp_path):
    (table := tmp_path / "\udcba\udcec.csv").write_text("x,y\n1,2\n")
    flags = "--target", "y", "--no-prefect", "--out", tmp_path
    assert "Rename the file" in invoke("run", table, *flags).stderr
    (tmp_path / "index.html").write_text("my site")
    assert "would be replaced" in invoke("run", "small.csv", *flags).stderr
    assert (tmp_path / "index.html").read_text() == "my site"


def test_init_mirrors_the_checkout_and_never_overwrites(invoke, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "wine.csv").write_text("mine")
    assert "wine.csv" in invoke("init", tmp_path).stdout
    assert (tmp_path / "data" / "wine.csv").read_text() == "mine"
    for file in ("prefect.yaml", "data/breast_cancer.yaml", "data/breast_cancer.csv"):
        assert (tmp_path / file).read_bytes() == (ROOT / file).read_bytes()


def test_dask_is_taken_from_the_command(invoke):
    done = invoke("run", "small.csv", "--target", "y", *QUICK, "--no-prefect", "--dask", "no:such")
    assert done.exit_code != 0
    assert "no:such" in done.stderr
