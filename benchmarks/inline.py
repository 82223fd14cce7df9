"""The product's own driver, with its fits in this process: for studies of many small runs."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import pandas as pd

from evalcore.api import spec_and_frames
from evalcore.core.dataset import Dataset
from evalcore.execution.executor import Done, Executor
from evalcore.fitting.jobs import Job
from evalcore.fitting.worker import run_job
from evalcore.pipeline import driver
from evalcore.pipeline.evaluation import Evaluation


class Inline(Executor):
    workers = 1

    def __init__(self) -> None:
        self._lock = Lock()

    def fit(self, dataset: Dataset, jobs: Sequence[Job], timeout: float | None, done: Done) -> None:
        with self._lock:
            for job in jobs:
                done(job, run_job(dataset, job))


def evaluate(frame: pd.DataFrame, **keys: Any) -> Evaluation:
    spec, frames = spec_and_frames(frame, {"target": "y", "curves": False} | keys)
    return driver.evaluate(spec, Inline(), frames=frames)
