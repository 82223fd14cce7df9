"""Several calls from one process, as a notebook makes them."""

import json
import os
import subprocess
import sys

import psutil

from tests.samples import ROOT

CELLS = """
import importlib, json, pathlib, time
import numpy as np, psutil
from sklearn.base import BaseEstimator, RegressorMixin
import evalcore
from evalcore.execution.local import kept

X, y, seen = np.arange(40.0)[:, None], np.arange(40.0) % 7 / 3, {}

def call(label, model, **keys):
    found = evalcore.evaluate(X, y, models={"m": model}, folds=2, curves=False, jobs=1, **keys)
    seen[label] = {
        "predicted": found.predictions().query("model == 'm'").prediction.iloc[0],
        "worker": found.experiment.fits["m"].fits[0].result.process,
    }

SOURCE = '''
from sklearn.base import BaseEstimator, RegressorMixin
class Mine(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        return self
    def predict(self, x):
        return [%s] * len(x)
'''
exec(SOURCE % 1)
call("first", Mine(), cache="folds", progress=True)
call("cached", Mine(), cache="folds")
level = 2
exec(SOURCE % "level")
call("redefined", Mine(), cache="folds")
level = 3
call("variable", Mine(), cache="folds")

pathlib.Path("edited.py").write_text(SOURCE % 4)
importlib.invalidate_caches()
import edited
call("module", edited.Mine())
pathlib.Path("edited.py").write_text(SOURCE % 55)
kept.IDLE_SECONDS = 0
call("reloaded", importlib.reload(edited).Mine())
while psutil.pid_exists(seen["reloaded"]["worker"]):
    time.sleep(0.02)
kept.IDLE_SECONDS = 300
call("last", Mine())
print(json.dumps(seen))
"""


def test_workers_are_kept_never_stale_and_end_with_the_process(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", CELLS],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert [call["predicted"] for call in seen.values()] == [1, 1, 2, 3, 4, 55, 3]
    workers = [call["worker"] for call in seen.values()]
    assert workers[1] is None and len({workers[0], *workers[2:5]}) == 1
    assert len({workers[0], *workers[5:]}) == 3 and not psutil.pid_exists(workers[-1])
    assert "100% scoring" in done.stderr and "Warning" not in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir() if path.name[0] != "_") == [
        "edited.py",
        "folds",
    ]
