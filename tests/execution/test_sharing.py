"""What workers share with the command: its imports, and a large table."""

import gc
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from evalcore.execution.local import sharing
from evalcore.fitting.worker import run_job
from tests.execution.workloads import jobs_of, numbers, planned, run, table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares them")

FORKING = """
import os, signal, sys
from evalcore.execution.local.forking import may_fork
forked = may_fork()
from evalcore.execution.opening import open_executor

def state(_):
    from threadpoolctl import threadpool_info
    threads = {pool["num_threads"] for pool in threadpool_info()}
    return getattr(sys, "mark", None), threads, signal.getsignal(signal.SIGTERM)

sys.mark, (reading, writing) = "forked", os.pipe()
signal.signal(signal.SIGTERM, print)
with open_executor(1, forked=forked) as executor:
    assert (found := executor.map(state, [0])) == [("forked", {1}, signal.SIG_DFL)], found
    os.close(writing)
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""  # the worker does not hold it open
assert not may_fork()
"""


@pytest.mark.slow
def test_a_forked_worker_keeps_the_imports_but_no_thread_pipe_or_handler():
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "2")
    subprocess.run([sys.executable, "-c", FORKING], env=os.environ | threads, check=True)


def test_workers_map_a_shared_table_and_fit_the_same(executor, monkeypatch):
    def own_files():
        gc.collect()
        links = (f"/proc/self/fd/{n}" for n in range(1000))
        return [link for link in links if "memfd:table" in os.path.realpath(link)]

    monkeypatch.setattr(sharing, "LARGE_CELLS", 0)
    frame = table(rows=301).assign(
        level=np.resize(["u", "v", None], 301), day=pd.date_range("2020", periods=301)
    )
    plan = planned(["linear"], frame, time="none")
    held = sharing.shared(plan.dataset)
    pd.testing.assert_frame_equal(held.features, plan.dataset.features, check_exact=True)
    sent = cloudpickle.dumps(sharing.ByReference(held))
    assert not any(own.tobytes() in sent for own in (held.features["a"].to_numpy(), held.y))

    results = run(replace(plan, dataset=held), executor)
    assert numbers(results) == numbers([run_job(plan.dataset, job) for job in jobs_of(plan)])
    maps = [Path(f"/proc/{result.process}/maps").read_text() for result in results]
    assert own_files() and all("memfd:table" in own for own in maps)
    del held
    assert not own_files()
