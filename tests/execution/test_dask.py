import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest
from distributed import Client, SchedulerPlugin

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.execution.executor import Stopped
from evalcore.execution.opening import open_executor
from evalcore.execution.running import run_jobs
from tests.execution.workloads import (
    TIMEOUT,
    fits_logged,
    is_gone,
    jobs_of,
    numbers,
    planned,
    run,
    troublemaker,
    wait_for,
    wait_for_actor,
)

ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask_command(folder, *arguments):
    folder.mkdir()
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK]
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
    try:
        yield process
    finally:
        if process.poll() is None:
            for member in (process, *process.children(recursive=True)):
                member.kill()
            process.wait()


@contextmanager
def scheduler_in(folder):
    file = folder / "address.json"
    with dask_command(folder, "scheduler", "--port", "0", "--scheduler-file", file) as process:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield SimpleNamespace(address=json.loads(file.read_text())["address"], process=process)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers, started as the manual says, each in a folder of its own."""
    root = tmp_path_factory.mktemp("cluster")
    with scheduler_in(root / "scheduler") as scheduler, ExitStack() as stack:
        for name in "ab":
            worker = ("worker", scheduler.address, "--nthreads", "1", "--local-directory", ".")
            stack.enter_context(dask_command(root / name, *worker))
        client = stack.enter_context(Client(scheduler.address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=scheduler.address, client=client)


@pytest.fixture
def remote(cluster):
    cluster.client.wait_for_workers(2, timeout=120)  # a test may have killed one
    with open_executor(1, cluster.address) as opened:
        yield opened


class TestOneExecutor:
    """They share it, as each new one starts a process on every worker."""

    @pytest.fixture(scope="class")
    @classmethod
    def remote(cls, cluster):
        cluster.client.wait_for_workers(2, timeout=120)
        with open_executor(1, cluster.address) as opened:
            yield opened

    def test_a_cluster_gives_the_local_numbers_and_loads_the_table_once(
        self, remote, executor, tmp_path
    ):
        class Counted:
            def __reduce__(self):
                from tempfile import mkdtemp

                return mkdtemp, ("", "loaded-", str(tmp_path))

        plan = planned({"mine": troublemaker(tmp_path), "boosting": {}}, folds=5)
        counted = replace(plan, dataset=plan.dataset.with_notes(source=Counted()))
        results = run(counted, remote) + run(counted, remote)
        assert numbers(results) == numbers(run(plan, executor)) * 2
        assert len({result.process for result in results}) == remote.workers == 2
        assert len(list(tmp_path.glob("loaded-*"))) == 2

    def test_a_crash_and_a_timeout_cost_only_their_jobs(self, cluster, remote, tmp_path):
        models = {
            act: troublemaker(tmp_path / act, act, always=True) for act in ("segfault", "hang")
        }
        plan = planned({**models, "linear": {}})
        jobs = [jobs_of(plan, "segfault")[0], *jobs_of(plan, "linear")]
        workers = cluster.client.nthreads()
        [stopped] = run_jobs(plan.dataset, jobs_of(plan, "hang")[:1], remote, None, TIMEOUT)
        crashed, *others = run_jobs(plan.dataset, jobs, remote, None, None)
        assert "SIGSEGV" in crashed.error
        assert f"timeout of {TIMEOUT} s" in stopped.error
        assert len(numbers(others)) == 3
        assert fits_logged(tmp_path / "hang") == 1
        assert cluster.client.nthreads() == workers

    def test_a_dask_worker_killed_mid_run_changes_no_number(self, remote, executor, tmp_path):
        plan = planned({"m": troublemaker(tmp_path, "hang", at=[3])}, folds=6)
        with ThreadPoolExecutor(1) as thread:
            fitting = thread.submit(run, plan, remote)
            fitter = wait_for_actor(tmp_path)
            fitter.parent().kill()
            results = fitting.result(120)
        assert is_gone(fitter)
        assert numbers(results) == numbers(run(plan, executor))


def test_a_scheduler_that_is_slow_to_greet_is_waited_for(cluster):
    class Busy(SchedulerPlugin):
        def add_client(self, scheduler, client):
            scheduler.loop.add_callback(scheduler.remove_plugin, "busy")
            time.sleep(4)

    cluster.client.register_plugin(Busy(), name="busy")
    open_executor(1, cluster.address).close()


def test_other_library_versions_on_a_worker_are_refused(remote, monkeypatch):
    from evalcore.fitting.jobs import library_versions

    monkeypatch.setitem(library_versions(), "scikit-learn", "0.1")
    with pytest.raises(FoldwiseError, match=r"has scikit-learn .* this machine has 0\.1"):
        run(planned(["linear"]), remote)


def test_close_stops_the_fits_and_leaves_nothing_on_the_cluster(cluster, tmp_path):
    plan = planned({"m": troublemaker(tmp_path, "hang", always=True)}, folds=6)
    with ThreadPoolExecutor(1) as thread, open_executor(1, cluster.address) as closing:
        fitting = thread.submit(run, plan, closing, model="m")
        fitter = wait_for_actor(tmp_path)
        closing.close()
        assert isinstance(fitting.exception(60), Stopped)
    assert is_gone(fitter)
    wait_for(
        lambda: (
            not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
    )
    assert fits_logged(tmp_path) <= 2


def test_a_scheduler_that_goes_away_is_a_plain_error(tmp_path):
    with (
        scheduler_in(tmp_path / "scheduler") as scheduler,
        ThreadPoolExecutor(1) as thread,
        open_executor(1, scheduler.address) as orphaned,
    ):
        fitting = thread.submit(run, planned(["linear"]), orphaned)
        scheduler.process.kill()
        with pytest.raises(FoldwiseError, match="went away"):
            fitting.result(100)


def test_the_local_cluster_listens_on_loopback_and_gives_the_local_numbers(executor):
    def listening():
        found = psutil.Process().net_connections()
        return {socket.laddr for socket in found if socket.status == psutil.CONN_LISTEN}

    plan, before = planned(["linear", "tree"]), listening()
    with open_executor(1, "local") as local:
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
        results = run(plan, local)
        fitter = psutil.Process(results[0].process)
        assert local.map(abs, [-1]) == [1]
    assert numbers(results) == numbers(run(plan, executor))
    assert is_gone(fitter)
    assert listening() <= before


def test_a_malformed_address_is_bad_input():
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        open_executor(1, "tcp://127.0.0.1:port")


def test_without_dask_the_remedy_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="pip install distributed"):
        open_executor(1, "local")
