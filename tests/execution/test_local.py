import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_info

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.execution.executor import Stopped
from evalcore.execution.opening import open_executor
from evalcore.execution.running import run_jobs
from evalcore.fitting.worker import run_job
from tests.execution.workloads import (
    TIMEOUT,
    fits_logged,
    is_gone,
    jobs_of,
    numbers,
    planned,
    run,
    table,
    troublemaker,
    wait_for,
    wait_for_actor,
)


def test_workers_give_what_this_process_gives_on_each_table_in_turn(executor):
    plans = [planned(["linear", "tree"], table(seed)) for seed in (0, 1)]
    for plan in (*plans, plans[0]):
        results = run(plan, executor)
        assert numbers(results) == numbers([run_job(plan.dataset, j) for j in jobs_of(plan)])
        assert os.getpid() not in {result.process for result in results}


def test_an_idle_worker_helps_with_another_workers_bundle(executor, tmp_path):
    def meet(name):
        (tmp_path / name).touch()
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2)
        return name, os.getpid()

    (first, one), (second, other) = executor.map(meet, ["a", "b"])
    assert (first, second) == ("a", "b")
    assert one != other


def test_calls_from_many_threads_get_their_own_results(executor):
    plan = planned(["linear", "tree"], folds=6)
    with ThreadPoolExecutor(6) as threads:
        bundles = threads.map(
            lambda bundle: run_jobs(plan.dataset, bundle.jobs, executor, None, None), plan.bundles
        )
    assert numbers([result for bundle in bundles for result in bundle]) == numbers(
        run(plan, executor)
    )


def test_each_worker_is_sent_the_table_once(executor):
    class Counted:
        sent = 0

        def __reduce__(self):
            Counted.sent += 1
            return str, ()

    plan = planned(["linear"], folds=6)
    plan = replace(plan, dataset=plan.dataset.with_notes(source=Counted()))
    results = run(plan, executor) + run(plan, executor)
    assert Counted.sent == len({result.process for result in results})


def test_numerical_libraries_run_on_one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with open_executor(1) as fresh:
        [pools] = fresh.map(lambda _: threadpool_info(), [0])
    assert {pool["num_threads"] for pool in pools} == {1}


def test_a_job_whose_worker_is_killed_is_tried_again(executor, tmp_path):
    plan = planned({"m": troublemaker(tmp_path, "kill", at=[2])})
    broken = numbers(run(plan, executor))
    assert fits_logged(tmp_path) == 3 + 1
    assert broken == numbers(run(plan, executor))


@pytest.mark.parametrize(("act", "cause"), [("segfault", "SIGSEGV"), ("exit", "status 7")])
def test_a_job_that_always_crashes_costs_only_itself(executor, tmp_path, act, cause):
    plan = planned({"m": troublemaker(tmp_path, act, always=True), "linear": {}})
    jobs = [jobs_of(plan, "m")[0], *jobs_of(plan, "linear")]
    crashed, *others = run_jobs(plan.dataset, jobs, executor, None, None)
    assert cause in crashed.error
    assert fits_logged(tmp_path) == 2
    assert numbers(others) == numbers([run_job(plan.dataset, job) for job in jobs[1:]])


def test_a_timeout_stops_c_code_once_and_does_not_count_start_up(tmp_path):
    plan = planned({"m": troublemaker(tmp_path, "hang", at=[1])})
    [hanging, *others] = jobs_of(plan, "m")

    class SlowToArrive:
        def __reduce__(self):
            return time.sleep, (TIMEOUT + 1,)

    dataset = plan.dataset.with_notes(source=SlowToArrive())
    with open_executor(1) as fresh:
        [stopped] = run_jobs(dataset, [hanging], fresh, None, TIMEOUT)
        assert f"timeout of {TIMEOUT} s" in stopped.error
        assert [r.error for r in run_jobs(dataset, others, fresh, None, TIMEOUT)] == [
            stopped.error
        ] * 2
        assert fits_logged(tmp_path) == 1  # it was stopped in its fit, and not tried again
        assert len(numbers(run_jobs(plan.dataset, others, fresh, None, None))) == 2


def test_a_vast_timeout_is_as_good_as_none(executor):
    plan = planned(["linear"])
    assert numbers(run(plan, executor, timeout=1e300)) == numbers(run(plan, executor))


def test_a_model_that_cannot_be_pickled_fails_alone(executor):
    plan = planned({"m": {"estimator": LogisticRegression()}, "linear": {}})
    jobs_of(plan, "m")[0].model.estimator.lock = threading.Lock()
    for job, result in zip(jobs_of(plan), run(plan, executor), strict=True):
        assert ("cannot be sent" in (result.error or "")) == (job.model.name == "m")


def test_map_raises_what_the_function_raised(executor):
    with pytest.raises(ZeroDivisionError):
        executor.map(lambda x: 1 / x, [1, 0])
    assert executor.map(abs, [-1, -2]) == [1, 2]
    assert executor.map(abs, []) == []


def test_map_names_the_signal_that_keeps_killing_it(executor):
    with pytest.raises(FoldwiseError, match="SIGKILL"):
        executor.map(signal.raise_signal, [signal.SIGKILL])


def test_a_worker_ignores_ctrl_c_from_its_first_moment():
    def workers():
        living = (child for child in psutil.Process().children() if not is_gone(child))
        return {child for child in living if "--process-name" in child.cmdline()}

    before = workers()
    with open_executor(1) as fresh:
        [starting] = wait_for(lambda: workers() - before)
        starting.send_signal(signal.SIGINT)
        assert fresh.map(signal.raise_signal, [signal.SIGINT]) == [None]
        assert fresh.map(lambda _: os.getpid(), [0]) == [starting.pid]


def test_close_kills_a_running_fit_and_does_not_retry_it(tmp_path):
    plan = planned({"m": troublemaker(tmp_path, "hang", always=True)})
    with ThreadPoolExecutor(1) as thread, open_executor(1) as closing:
        fitting = thread.submit(run, plan, closing, model="m")
        worker = wait_for_actor(tmp_path)
        closing.close()
        assert isinstance(fitting.exception(60), Stopped)
    assert is_gone(worker)
    assert fits_logged(tmp_path) == 1
    with pytest.raises(Stopped):
        closing.map(abs, [1])


def test_a_script_with_no_main_guard_and_its_own_estimator(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        """
import os
from sklearn.linear_model import LogisticRegression
from evalcore.execution.opening import open_executor
from tests.execution.workloads import numbers, planned, run

class Mine(LogisticRegression):
    def fit(self, features, y):
        print("from Python")
        os.write(1, b"from C\\n")
        return super().fit(features, y)

never_closed = open_executor(1)
print(len(numbers(run(planned({"m": {"estimator": Mine()}}), never_closed, model="m"))))
"""
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    ended = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, env=environment, timeout=120
    )
    assert (ended.returncode, ended.stdout) == (0, "3\n")
    assert ended.stderr == "from Python\nfrom C\n" * 3


@pytest.mark.parametrize("jobs", [0, -1, 100_000])
def test_a_senseless_number_of_workers_is_refused(jobs):
    with pytest.raises(InputError, match=f"jobs is {jobs}"):
        open_executor(jobs)
