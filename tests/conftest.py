import json
import os
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from evalcore import steps
from evalcore.fitting.worker import run_job
from evalcore.spec.loading import FRAME, build_spec

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# A test that imports Prefect must not meet the settings of whoever runs it.
_PREFECT_HOME = tempfile.TemporaryDirectory()
os.environ.update(PREFECT_HOME=_PREFECT_HOME.name, DO_NOT_TRACK="1")

ROOT = Path(__file__).resolve().parents[1]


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
def examples():
    return ROOT / "data"


@pytest.fixture(scope="session")
def plan_for():
    def plan(data, **keys):
        frame = data if isinstance(data, pd.DataFrame) else None
        spec = build_spec(FRAME if frame is not None else data, keys)
        return steps.plan(spec, steps.load(spec, frame))

    return plan


@pytest.fixture(scope="session")
def run(plan_for):
    """`evalcore.evaluate` in this process, for tests of numbers: it spares starting workers."""

    def evaluate(data, **keys):
        if isinstance(data, pd.DataFrame):
            keys = {"target": "y", "models": ["linear"]} | keys
        plan = plan_for(data, **{"curves": False} | keys)
        with threadpool_limits(1):
            results = [[run_job(plan.dataset, job) for job in batch.jobs] for batch in plan.batches]
            return steps.assemble(plan, results)

    return evaluate
