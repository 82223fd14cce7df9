"""A workspace with a home of its own, in which tests run the real commands."""

import json
import logging
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil

from foldwise.flows.cli.workspace import create_workspace

BIN = Path(sys.executable).parent
QUICK = ["--models", "linear", "--folds", "3", "--no-curves", "--jobs", "1"]
# Prefect's server drops a connection after a 503, and a request that reused it would be lost.
NO_REUSE = httpx.Limits(max_keepalive_connections=0)
SECRET = "Q_zx9"  # the base64 of a figure holds no underscore
ADDRESS = f"postgresql://ann:{SECRET}@127.0.0.1:1/sales"
TYPED = {
    "evaluate/on-demand": [
        {"source": ADDRESS},
        {"source": f"http://127.0.0.1:1/t.csv?sig={SECRET}"},
        {"source": "small.csv", "dask": f"tcp://ann:{SECRET}@127.0.0.1:1"},
        {"source": "small.csv", "options": {"test_data": ADDRESS}},
        {"source": "small.csv", "options": {"password": SECRET}},
        {"source": "small.csv", "options": {"models": [ADDRESS]}},
        {"source": "small.csv", "options": {"models": {"live": {"fitted": ADDRESS}}}},
    ],
    "score/predictions": [{"source": ADDRESS}, {"source": "small.csv", "out": ADDRESS}],
    "batch/weekly": [{"specs": [ADDRESS]}],
}

MODELS = '''
import os, time
from pathlib import Path
from sklearn.linear_model import LogisticRegression

HERE = Path(__file__).parent


class Held(LogisticRegression):
    """While the file `hold` exists, only as many fits end as it says."""

    def fit(self, X, y):
        (HERE / f"fit-{time.time_ns()}-{os.getpid()}").touch()
        place = len(list(HERE.glob("fit-*")))
        try:
            while place > int((HERE / "hold").read_text() or 0):
                time.sleep(0.2)
        except FileNotFoundError:  # it may go at any moment
            pass
        return super().fit(X, y)


class Paired(LogisticRegression):
    """The first fit ends only once another process has begun one."""

    def fit(self, X, y):
        (HERE / f"paired-{os.getpid()}").touch()
        deadline = time.monotonic() + 60
        while len(list(HERE.glob("paired-*"))) < 2:
            assert time.monotonic() < deadline, "no other process is fitting"
            time.sleep(0.05)
        return super().fit(X, y)


class Chatty(LogisticRegression):
    def fit(self, X, y):
        print("from Python")
        os.write(1, b"from C\\n")
        return super().fit(X, y)


class Broken(LogisticRegression):
    def fit(self, X, y):
        raise RuntimeError("[red]no[/red] \\x1b[2J luck")
'''


def sample(seed=0, rows=150, corrupted=0.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3)).round(3)
    positive = 2 * x[:, 0] + x[:, 1] + random.normal(size=rows) > 0
    positive ^= random.random(rows) < corrupted
    return pd.DataFrame(x, columns=["a", "b", "c"]).assign(y=np.where(positive, "yes", "no"))


def wait_for(condition, what, seconds=180):
    """It asks less often as time passes, since asking takes the cores from what it waits for."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"gave up waiting for {what}"
        time.sleep(min(0.2 + waited / 5, 1))
    return value


class Workspace:
    def __init__(self, root, migrated):
        self.folder, self.home = root / "workspace", root / "home"
        self.home.mkdir()
        create_workspace(self.folder)
        # A run of the starter's own schedules must not come due in the middle of a test.
        project, hour = self.folder / "prefect.yaml", (datetime.now(UTC).hour + 12) % 24
        project.write_text(re.sub(r'cron: "0 \d+', f'cron: "0 {hour}', project.read_text()))
        shutil.copytree(migrated, self.folder / ".foldwise")
        sample().to_csv(self.folder / "small.csv", index=False)
        (self.folder / "mine.py").write_text(MODELS)
        # The user's own modules, which foldwise must not import in place of its own.
        (self.folder / "flows").mkdir()
        for own in ("tasks.py", "flows/__init__.py"):
            (self.folder / own).write_text("raise SystemExit('the wrong module was imported')")
        self.spec("held.yaml", models={"held": "mine.py:Held"})
        self.mark = uuid.uuid4().hex
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")} | {
            "PREFECT_HOME": str(self.home),
            "DO_NOT_TRACK": "1",
            "STARTED_BY_TEST": self.mark,
        }

    def spec(self, file, **keys):
        quick = {"data": "small.csv", "target": "y", "models": ["linear"], "folds": 3}
        path = self.folder / file
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(quick | {"curves": False} | keys), "utf-8")
        return file

    def start(self, *args, program="foldwise", env=None, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder}
        return subprocess.Popen(
            [BIN / program, *map(str, args)],
            env=self.env | (env or {}),
            encoding="utf-8",
            start_new_session=True,
            **pipes | options,
        )

    def run(self, *args, **options):
        return finish(self.start(*args, **options))

    def fits_begun(self):
        return len(list(self.folder.glob("fit-*")))

    def held(self, start):
        """What `start` gives, once the run that it starts is stuck in a fit of `Held`."""
        (self.folder / "hold").touch()
        begun, started = self.fits_begun(), start()
        wait_for(lambda: self.fits_begun() > begun, "the run's first fit")
        return started

    def processes(self, word=""):
        """All that this workspace's commands started, orphans included."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_ours = process.environ().get("STARTED_BY_TEST") == self.mark
                if is_ours and word in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def close(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()


def query(database, sql):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(sql).fetchall()


def finish(process):
    stdout, stderr = process.communicate(timeout=240)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


class Served:
    """`foldwise serve`, used through what it prints."""

    def __init__(self, workspace, *flags):
        self.workspace, self.log = workspace, workspace.home / f"serve-{uuid.uuid4().hex}.log"
        with self.log.open("w") as log:
            self.process = workspace.start(
                "serve", "--port", 0, "--reports-port", 0, *flags, stdout=log, stderr=log
            )
        wait_for(lambda: "Ctrl-C" in self.said or self.process.poll() is not None, "serve")
        assert self.process.poll() is None, self.said
        self.ui, self.password = re.search(r"Prefect UI (\S+)\s+log in (\S+)", self.said).groups()
        self.reports = re.search(r"Reports +(\S+)", self.said)[1]
        self.auth = tuple(self.password.split(":"))
        self.client = httpx.Client(base_url=f"{self.ui}/api", auth=self.auth, timeout=60)
        self.env = {"PREFECT_API_URL": f"{self.ui}/api", "PREFECT_API_AUTH_STRING": self.password}

    @property
    def said(self):
        return self.log.read_text("utf-8")

    def get(self, path):
        return self._ask("GET", path)

    def post(self, path, **body):
        return self._ask("POST", path, json=body)

    def _ask(self, method, path, **content):
        return self.client.request(method, path, **content).raise_for_status().json()

    def launch(self, deployment, **parameters):
        found = self.get(f"/deployments/name/{deployment}")
        return self.post(f"/deployments/{found['id']}/create_flow_run", parameters=parameters)["id"]

    def runs_named(self, name):
        return self.post("/flow_runs/filter", flow_runs={"name": {"any_": [name]}})

    def ended(self, run_id):
        def final():
            run = self.get(f"/flow_runs/{run_id}")
            return run["state_type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and run

        return wait_for(final, "the flow run to end")["state"]

    def of_run(self, kind, run_id):
        return self.post(f"/{kind}/filter", **{kind: {"flow_run_id": {"any_": [run_id]}}})

    def last_lines(self, run_id):
        own = (log for log in self.of_run("logs", run_id) if not log["task_run_id"])
        return [log for log in own if log["message"].startswith("Finished in state")]

    def last_line(self, run_id):
        """The level and the text of the one line that gives the run's end."""
        (end,) = wait_for(lambda: self.last_lines(run_id), "the last line of the log")
        return logging.getLevelName(end["level"]), end["message"].removeprefix("Finished in state ")

    def stop(self):
        press_ctrl_c(self.process)
        return self.process.wait(timeout=120)
