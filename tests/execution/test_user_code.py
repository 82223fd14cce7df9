"""A user's files, as real workers import them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from evalcore.execution.cache import FoldCache
from evalcore.execution.opening import open_executor
from tests.execution.workloads import jobs_of, numbers, planned, run, table

MODEL = """
import sys
from pathlib import Path
from sklearn.linear_model import LogisticRegression
ELSEWHERE = Path(__file__).parents[1] / "elsewhere"
{top}

def square(x):
    return x * x

class Mine(LogisticRegression):
    def fit(self, x, y):
        {inside}
        self.C = strength
        return super().fit(x, y)
"""
LAZY = "from helper import strength"


def write_model(folder, top="", inside=LAZY):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(MODEL.format(top=top, inside=inside))
    return {"mine": f"{folder}/mine.py:Mine", "linear": {}}


@pytest.mark.parametrize(
    ("helper", "top", "inside"),
    [
        ("own/helper.py", "", LAZY),
        ("own/foldwise_utils.py", "from foldwise_utils import strength", ""),
        ("elsewhere/helper.py", "sys.path.append(str(ELSEWHERE))", LAZY),
        ("elsewhere/helper.py", f"sys.path.append(str(ELSEWHERE)); {LAZY}", ""),
        ("elsewhere/helper.py", "", f"sys.path.append(str(ELSEWHERE)); {LAZY}"),
        (
            "elsewhere/x.py",
            "import runpy",
            "strength = runpy.run_path(ELSEWHERE / 'x.py')['strength']",
        ),
    ],
)
def test_an_edit_to_any_code_that_the_fit_ran_refits_it(executor, tmp_path, helper, top, inside):
    models, cache = write_model(tmp_path / "own", top, inside), FoldCache.of(tmp_path)
    (tmp_path / "elsewhere").mkdir()

    def night(code):
        (tmp_path / helper).write_text(code)
        plan = planned(models)
        results = run(plan, executor, cache)
        fitted = {
            job.model.name for job, r in zip(jobs_of(plan), results, strict=True) if not r.reused
        }
        return fitted, numbers(results)

    _, before = night("strength = 1.0")
    assert night("strength = 1.0") == (set(), before)
    fitted, after = night("strength = .01")
    assert fitted == {"mine"} and after != before


def test_an_edit_to_an_installed_package_refits_it_too(tmp_path, monkeypatch):
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    models, found = write_model(tmp_path / "own"), []
    for code in ("strength = 1.0", "strength = .01"):
        (packages / "helper.py").write_text(code)
        with open_executor(1) as fresh:
            found.append(numbers(run(planned(models), fresh, FoldCache.of(tmp_path))))
    assert found[0] != found[1]


def test_two_models_may_each_have_their_own_helper(executor, tmp_path):
    models = {}
    for name, strength in (("a", 1), ("b", 0.01)):
        models[name] = write_model(tmp_path / name)["mine"]
        (tmp_path / name / "helper.py").write_text(f"strength = {strength}")
        models[f"plain {name}"] = {"estimator": "linear", "params": {"C": strength}}
    plan = planned(models)
    for name in "ab":
        ours, plain = (numbers(run(plan, executor, model=m)) for m in (name, f"plain {name}"))
        assert ours == plain


@pytest.mark.parametrize(
    "pool", ["multiprocessing.Pool(2)", "concurrent.futures.ProcessPoolExecutor(2)"]
)
def test_a_model_may_start_a_process_pool(executor, tmp_path, pool):
    inside = f"with {pool} as pool: strength = sum(pool.map(square, [1, 2]))"
    models = write_model(tmp_path, "import multiprocessing, concurrent.futures", inside)
    plan = planned(models | {"linear": {"params": {"C": 5}}}, folds=2)
    assert numbers(run(plan, executor, model="mine")) == numbers(
        run(plan, executor, model="linear")
    )


def test_files_named_like_the_standard_librarys_do_no_harm(tmp_path):
    for name in ("random", "signal", "pickle"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    table().to_csv(tmp_path / "t.csv", index=False)
    command = [Path(sys.executable).with_name("foldwise"), "run", "t.csv", "--target", "y"]
    command += ["--models", "linear", "--folds", "2", "--no-prefect", "--json", "--jobs", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "the wrong module" not in done.stderr
    assert json.loads(done.stdout)["models"]["linear"]["status"] == "ok"
