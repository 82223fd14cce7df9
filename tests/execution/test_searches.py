"""One search, shared out among real workers."""

import pytest

from evalcore.api import spec_and_frames
from evalcore.execution import running
from evalcore.execution.opening import open_executor
from evalcore.pipeline import driver
from tests import samples

GRID = {"max_depth": {"low": 1, "high": 8}, "n_estimators": [3, 9]}
KEYS = {"models": {"forest": {"grid": GRID, "budget": 8}}, "method": "holdout", "threshold": "f1"}


def outcome(evaluation):
    [fold] = evaluation.experiment.fits["forest"].of("fold")
    found = fold.result
    return found.chosen, found.threshold, list(found.trials), found.test.scores.tolist()


def evaluate(executor, **keys):
    spec, frames = spec_and_frames(samples.classes(), {"target": "y", "curves": False} | keys)
    return driver.evaluate(spec, executor, frames=frames)


@pytest.mark.parametrize("dask", [None, "local"])
def test_every_worker_helps_and_the_numbers_are_those_of_one(run, monkeypatch, dask):
    monkeypatch.setattr(running, "_LONG_SEARCH", float("inf"))
    alone = outcome(run(samples.classes(), **KEYS))
    monkeypatch.setattr(running, "_LONG_SEARCH", 0)
    with open_executor(2, dask) as executor:
        fit, processes = executor.fit, set()

        def watched(dataset, jobs, timeout, done):
            def note(job, result):
                processes.update([result.process] * (job.role == "trial"))
                done(job, result)

            fit(dataset, jobs, timeout, note)

        monkeypatch.setattr(executor, "fit", watched)
        assert outcome(evaluate(executor, **KEYS)) == alone
    assert len(processes) == 2


def test_its_fits_share_one_timeout(executor):
    grid = {"max_features": {"low": 0.1, "high": 1.0}}
    entry = {"grid": grid, "budget": 1000, "params": {"n_estimators": 10}}
    found = evaluate(executor, models={"forest": entry}, method="holdout", timeout=1.5)
    assert "timeout of 1.5 s" in found.result.models["forest"].error
