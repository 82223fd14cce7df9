"""The whole command, broken in real ways."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from evalcore.store.runs import list_runs, survey
from tests.execution.workloads import (
    is_gone,
    table,
    troublemaker,
    wait_for,
    wait_for_actor,
)

FOLDS = 4


@pytest.fixture
def start():
    """Start `foldwise run` on a folder's spec, in a process group of its own as a shell would."""
    started = []

    def launch(folder, *flags, **options):
        command = [Path(sys.executable).with_name("foldwise"), "run", "spec.yaml", "--no-prefect"]
        process = psutil.Popen(
            [*command, "--json", *flags],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            **options,
        )
        started.append(process)
        return process

    yield launch
    for process in started:
        if process.poll() is None:
            process.kill()
            process.communicate()


def write_spec(folder, model, rows=120, **keys):
    table(rows=rows).to_csv(folder / "t.csv", index=False)
    spec = {"data": "t.csv", "target": "y", "method": "kfold", "folds": FOLDS, "curves": False}
    (folder / "spec.yaml").write_text(yaml.safe_dump(spec | keys | {"models": {"m": model}}))


def finish(process, status=0):
    output, messages = process.communicate(timeout=180)
    assert process.returncode == status, messages
    assert "Traceback" not in messages and "resource_tracker" not in messages
    return json.loads(output) if output else messages


def scores(result):
    assert result["models"]["m"]["status"] == "ok"
    return {name: model["metrics"] for name, model in result["models"].items()}


def cached(folder):
    return [path for path in (folder / "reports/.cache").glob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("stop", "status"),
    [
        pytest.param(lambda pid: os.kill(pid, signal.SIGKILL), -signal.SIGKILL, id="kill -9"),
        pytest.param(lambda pid: os.killpg(pid, signal.SIGINT), 130, id="Ctrl-C"),
    ],
)
def test_a_stopped_run_leaves_nothing_and_resumes_to_the_same_numbers(
    start, run, tmp_path, stop, status
):
    write_spec(tmp_path, troublemaker(tmp_path / "log", "start", at=[3]))
    process = start(tmp_path, "--jobs", "2")
    stuck_in_c = wait_for_actor(tmp_path / "log")
    wait_for(lambda: len(cached(tmp_path)) >= 4)
    wait_for(stuck_in_c.children)
    family = process.children(recursive=True)
    assert stuck_in_c in family
    stop(process.pid)
    finish(process, status)
    wait_for(lambda: all(map(is_gone, family)))
    assert list_runs(tmp_path / "reports") == survey(tmp_path / "reports")[1] == []

    kept = len(cached(tmp_path))
    resumed = finish(start(tmp_path, "--jobs", "1"))
    assert resumed["fits"] == {"reused": kept, "computed": 2 * FOLDS - kept}
    assert scores(resumed) == scores(run(tmp_path / "spec.yaml").to_dict())


def test_simultaneous_first_runs_share_one_folder(start, tmp_path):
    write_spec(tmp_path, troublemaker(tmp_path / "log", "chatter", always=True))
    one, other = map(finish, [start(tmp_path, "--jobs", "1") for _ in range(2)])
    assert scores(one) == scores(other)
    assert len(list_runs(tmp_path / "reports")) == 2
    index = (tmp_path / "reports/index.html").read_text("utf-8")
    assert one["run_id"] in index and other["run_id"] in index


def test_a_full_disk_is_a_plain_error_and_harms_no_earlier_run(start, tmp_path, monkeypatch):
    def fill_at(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    def stored():
        files = (tmp_path / "reports").glob("*/*/*")
        return {path: path.read_bytes() for path in files if path.is_file()}

    write_spec(tmp_path, {"estimator": "linear"}, rows=3000)
    finish(start(tmp_path, "--jobs", "1"))
    before = stored()
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep a .pyc that is cut short
    # The same seed fails on the run's folder, and a new one on the cache.
    for seed, place in (("0", "spec"), ("1", ".cache")):
        full = start(tmp_path, "--jobs", "1", "--seed", seed, preexec_fn=fill_at(20_000))
        message = " ".join(finish(full, 1).split())
        assert "disk is full" in message and f"reports/{place}" in message
        assert stored() == before and len(cached(tmp_path)) == 2 * FOLDS


@pytest.mark.parametrize("scheme", ["tcp", "tls"])
def test_a_dask_address_that_does_not_work_is_bad_input(start, tmp_path, scheme):
    write_spec(tmp_path, {"estimator": "linear"})
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
        assert "No Dask scheduler" in finish(start(tmp_path, "--dask", address), 2)


def test_a_model_that_forks_and_then_crashes_is_named_and_leaves_nothing(start, tmp_path):
    write_spec(
        tmp_path, troublemaker(tmp_path / "log", "fork", always=True), method="holdout", folds=None
    )
    result = finish(start(tmp_path, "--jobs", "1"), 1)  # a helper would hold its output open
    assert "exited with status 7" in result["models"]["m"]["error"]


def test_a_run_behind_a_launcher_ends_with_its_ancestor_and_no_sooner():
    """Windows starts a virtual environment's Python through one."""
    code = "import sys; from evalcore.execution.local.orphans import *; exit_with(int(sys.argv[1]))"
    code += "; time.sleep(1); print('alive', flush=True); time.sleep(300)"
    with (
        subprocess.Popen(["sleep", "300"]) as ancestor,
        subprocess.Popen(
            [sys.executable, "-c", code, str(ancestor.pid)], stdout=subprocess.PIPE
        ) as run,
    ):
        line = run.stdout.readline()
        ancestor.kill()
        assert (line, run.wait(30)) == (b"alive\n", 1)
