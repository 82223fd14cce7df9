import gc
import json
import os
import signal
import tempfile
import threading
from importlib.metadata import version

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from threadpoolctl import ThreadpoolController

from evalcore.api import spec_and_frames
from evalcore.execution.executor import Executor
from evalcore.fitting.worker import run_job
from evalcore.pipeline import driver, steps
from tests.samples import ROOT
from tests.servers import migrate_prefect, s3_server

_UNTIMED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("seeded", derandomize=True, max_examples=25, database=None, **_UNTIMED)
settings.load_profile("seeded")
# It also draws literals from whichever of our modules are imported by then, so the examples would
# change with the order of the tests and with any edit. No setting turns that off.
providers._get_local_constants = lambda: providers._local_constants

# A test that imports Prefect must not meet the settings of whoever runs it.
_PREFECT_HOME = tempfile.TemporaryDirectory()
os.environ.update(PREFECT_HOME=_PREFECT_HOME.name, DO_NOT_TRACK="1")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # no client may look for credentials elsewhere

# Whether a run is a trial must not depend on the branch that is being tested.
os.environ["GIT_DIR"] = os.devnull
for _name in [*os.environ]:
    if _name.startswith(("GITHUB_", "CI_", "CHANGE_", "SYSTEM_PULLREQUEST")):
        del os.environ[_name]

# A shell starts a background job with Ctrl-C ignored, and every child would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:  # as under nohup; a handler is not inherited
    signal.signal(signal.SIGHUP, lambda *_: None)

# The libraries hold a million objects, and every full collection would walk them all.
gc.set_threshold(50_000)

SERVED = "tests/flows/served/"
SLOW = (
    *(SERVED, "tests/flows/", "tests/test_docs.py", "tests/execution/", "tests/report/"),
    *("tests/models/test_contract.py", "tests/models/test_libraries.py"),
)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker("slow")
    # The longest files start first, or one worker would be left alone with them at the end.
    items.sort(key=lambda item: [not item.nodeid.startswith(place) for place in SLOW])


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """`--dist loadfile`, except that the files which share a `serve` go to one worker."""
    from xdist.scheduler import LoadFileScheduling

    class Together(LoadFileScheduling):
        def _split_scope(self, nodeid):
            return SERVED if nodeid.startswith(SERVED) else super()._split_scope(nodeid)

    return Together(config, log) if config.getvalue("dist") == "loadfile" else None


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call():
    """`evaluate` keeps its workers only while the environment stays the same."""
    environment, name = os.environ, os.environ.pop("PYTEST_CURRENT_TEST")
    try:
        return (yield)
    finally:
        environment["PYTEST_CURRENT_TEST"] = name


@pytest.fixture(scope="session")
def shared():
    """The folder of public tables and published figures beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public test files in ../shared")
    return folder


@pytest.fixture(scope="session")
def published(shared):
    figures = json.loads((shared / "published" / "figures.json").read_text(encoding="utf-8"))
    return {figure["name"]: figure for figure in figures}


@pytest.fixture(scope="session")
def bucket(tmp_path_factory):
    """The environment in which s3://bucket is there."""
    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@pytest.fixture(scope="session")
def migrated(pytestconfig):
    """A `.foldwise` folder to copy, with an empty database: making one takes longer than a run."""
    return migrate_prefect(pytestconfig.cache.mkdir("prefect") / version("prefect"))


@pytest.fixture(scope="session")
def examples():
    return ROOT / "data"


class InProcess(Executor):
    """For tests of numbers: it spares starting workers, and lets a test plant a fault."""

    workers = 1

    def __init__(self):
        self._lock, self._pools = threading.Lock(), ThreadpoolController()

    def fit(self, dataset, jobs, timeout, done):
        with self._lock, self._pools.limit(limits=1):
            for job in jobs:
                done(job, run_job(dataset, job))


@pytest.fixture(scope="session")
def plan_for():
    def plan(data, **keys):
        spec, frames = spec_and_frames(data, keys)
        return steps.split(spec, steps.load(spec, frames))

    return plan


@pytest.fixture(scope="session")
def run():
    """`evalcore.evaluate`, with its fits in this process."""
    executor = InProcess()

    def evaluate(data, **keys):
        if isinstance(data, pd.DataFrame):
            keys = {"target": "y", "models": ["linear"]} | keys
        spec, frames = spec_and_frames(data, {"curves": False} | keys)
        return driver.evaluate(spec, executor, frames=frames)

    return evaluate
