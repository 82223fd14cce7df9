"""Small real jobs, and ways to watch the processes that run them."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from evalcore.execution.running import run_jobs
from evalcore.fitting.planning import make_plan
from evalcore.spec.model import Spec
from evalcore.tables.assembly.loading import load_dataset
from evalcore.tables.cells.frames import Frames

MODELS_FILE = Path(__file__).with_name("troublemakers.py")
TIMEOUT = 4  # seconds, for a job that hangs: it only has to reach its fit in that time


def table(seed=0, rows=120):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    return frame.assign(y=np.where(frame.a + random.normal(size=rows) > 0, "yes", "no"))


def troublemaker(log, act="nothing", *, at=(), always=False, file=MODELS_FILE):
    log.mkdir(exist_ok=True)
    for number in at:
        (log / f"at-{number}").touch()
    params = {"log": str(log), "act": act, "always": always}
    return {"estimator": f"{file}:Troublemaker", "params": params}


def planned(models, frame=None, **keys):
    keys = {"method": "kfold", "folds": 3, "curves": False, **keys}
    spec = Spec(name="t", data="t.csv", target="y", models=models, **keys)
    return make_plan(spec, load_dataset(spec, Frames(table() if frame is None else frame)))


def jobs_of(plan, model=None):
    jobs = [job for bundle in plan.bundles for job in bundle.jobs]
    return [job for job in jobs if model in (None, job.model.name)]


def run(plan, executor, cache=None, timeout=None, model=None):
    return run_jobs(plan.dataset, jobs_of(plan, model), executor, cache, timeout)


def numbers(results):
    assert [result.error for result in results] == [None] * len(results)
    return [result.test.scores.tolist() for result in results]


def fits_logged(log):
    return len(list(log.glob("fit-*")))


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def wait_for_actor(log):
    """The process of the model that has begun to misbehave."""
    marks = wait_for(lambda: list(log.glob("acting-*")))
    return psutil.Process(int(marks[0].name.removeprefix("acting-")))


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True
