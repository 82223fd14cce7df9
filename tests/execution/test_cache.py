import os
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest

from evalcore.core.messages import say, verbatim
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.execution.cache import FoldCache
from evalcore.execution.opening import open_executor
from evalcore.fitting.results import FitWarning, FoldResult, Trial
from tests.execution.workloads import (
    MODELS_FILE,
    fits_logged,
    jobs_of,
    numbers,
    planned,
    run,
    table,
    troublemaker,
)

TARGET = Target("y", "binary", ("否", "是"), 1)
SCORES = np.asfortranarray([[0.25, 0.75], [np.inf, -0.5], [1 / 3, 2 / 3]], dtype=np.float32)
RESULT = FoldResult(
    test=Predictions(TARGET, np.arange(3), np.array([1, 0, 1]), outputs_of(None, SCORES, True)),
    permuted={"空\n": Predictions(TARGET, np.arange(0), np.empty(0), outputs_of(np.empty(0)))},
    chosen={"C": 0.1, "核": None},
    trials=[Trial({"C": 0.1}, 0.9, None)],
    threshold=0.3,
    warnings=[FitWarning("convergence", verbatim("slow"))],
    seconds=1.5,
)


@pytest.fixture
def cache(tmp_path):
    return FoldCache.of(tmp_path / "reports")


def refitted(plan, executor, cache):
    results = run(plan, executor, cache)
    return {job.model.name for job, r in zip(jobs_of(plan), results, strict=True) if not r.reused}


def test_a_message_comes_back_with_its_id_and_values(cache):
    message = say("{settings}: {error}", settings="{'C': 1}", error=say("{n:,} rows", n=1200))
    cache.put("key", FoldResult(warnings=[FitWarning("setting_failed", message)]))
    found = cache.get("key", TARGET).warnings[0].message
    assert (found, found.id) == (message, message.id)
    assert (found.values["error"].id, found.values["error"].values) == ("{n:,} rows", {"n": 1200})


def test_an_entry_comes_back_as_it_went_in(cache):
    cache.put("key", RESULT)
    found = cache.get("key", TARGET)
    np.testing.assert_equal(asdict(found), asdict(replace(RESULT, reused=True)))
    assert found.test.scores.dtype == np.float32


def test_any_flipped_bit_or_lost_tail_reads_as_missing(cache):
    cache.put("key", RESULT)
    path = cache.folder / "key"
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert cache.get("key", TARGET) is None


def test_an_entry_under_another_key_reads_as_missing(cache):
    cache.put("key", RESULT)
    shutil.copy(cache.folder / "key", cache.folder / "other")
    assert cache.get("other", TARGET) is None


def test_only_old_drafts_are_cleared(cache):
    cache.put("key", RESULT)
    old, new = cache.folder / "incoming/old", cache.folder / "incoming/new"
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    FoldCache.of(cache.folder.parent).put("key", RESULT)
    assert (old.exists(), new.exists()) == (False, True)


def test_the_cache_may_be_cleared_or_deleted_during_a_run(cache):
    cache.put("key", RESULT)
    size = (cache.folder / "key").stat().st_size
    assert cache.clear() == size
    assert cache.get("key", TARGET) is None
    shutil.rmtree(cache.folder)
    cache.put("key", RESULT)
    assert cache.get("key", TARGET).reused


def test_an_unchanged_rerun_needs_no_worker(executor, cache):
    first = run(planned(["linear"]), executor, cache)
    with open_executor(1) as closed:
        pass
    assert numbers(run(planned(["linear"]), closed, cache)) == numbers(first)


def test_a_damaged_entry_alone_is_fitted_again_and_mended(executor, cache):
    plan = planned(["linear"])
    first = run(plan, executor, cache)
    next(path for path in cache.folder.iterdir() if path.is_file()).write_bytes(b"")
    second = run(plan, executor, cache)
    assert sum(not result.reused for result in second) == 1
    assert numbers(second) == numbers(first)
    assert refitted(plan, executor, cache) == set()


def test_only_what_changed_is_fitted(executor, cache):
    everything = {"linear", "baseline"}
    assert refitted(planned(["linear"]), executor, cache) == everything
    assert refitted(planned(["linear", "tree"]), executor, cache) == {"tree"}
    assert refitted(planned(["linear"], metric="f1"), executor, cache) == set()
    assert refitted(planned({"linear": {"params": {"C": 3}}}), executor, cache) == {"linear"}
    assert refitted(planned(["linear"], seed=1), executor, cache) == everything
    edited = table()
    edited.loc[0, "a"] += 1e-9
    assert refitted(planned(["linear"], edited), executor, cache) == everything


def test_the_metric_refits_the_models_that_are_tuned_on_it(executor, cache):
    models = {"linear": {"grid": {"C": [0.1, 1]}}, "tree": {}}
    run(planned(models, metric="roc_auc"), executor, cache)
    assert refitted(planned(models, metric="f1"), executor, cache) == {"linear"}


def test_a_reused_fold_takes_the_positive_class_of_the_new_run(executor, cache):
    run(planned(["linear"], positive="yes"), executor, cache)
    plan = planned(["linear"], positive="no")
    results = run(plan, executor, cache)
    assert {(r.reused, r.test.target) for r in results} == {(True, plan.dataset.target)}


def test_editing_the_users_file_refits_its_model(executor, cache, tmp_path):
    file = tmp_path / "my_models.py"
    shutil.copy(MODELS_FILE, file)
    models = {"mine": troublemaker(tmp_path / "log", file=file), "linear": {}}
    before = numbers(run(planned(models), executor, cache))
    assert refitted(planned(models), executor, cache) == set()
    file.write_text(file.read_text().replace("C=self.c", "C=1.0e-3"))
    assert refitted(planned(models), executor, cache) == {"mine"}
    assert numbers(run(planned(models), executor, cache)) != before


def test_a_failure_is_not_cached(executor, cache, tmp_path):
    plan = planned({"m": troublemaker(tmp_path / "log", "raise", at=[1])})
    assert sum(result.error is not None for result in run(plan, executor, cache)) == 1
    assert not any(result.error for result in run(plan, executor, cache))
    assert fits_logged(tmp_path / "log") == 3 + 1


def test_it_keeps_to_its_bound_and_what_was_used_last_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_CACHE_MB", "1")
    cache, keys = FoldCache(tmp_path), [f"{n:032x}" for n in range(40)]
    (theirs := tmp_path / "notes.txt").write_text("not an entry")
    os.utime(theirs, (0, 0))
    for age, key in enumerate(keys):
        cache.put(key, FoldResult(seen=np.zeros(10_000)))
        os.utime(tmp_path / key, (age + 1, age + 1))
        assert cache.get(keys[0], None)
        assert sum(entry.stat().st_size for entry in tmp_path.glob("0*")) <= 1_000_000
    kept = [key for key in keys if cache.get(key, None)]
    assert len(kept) > 9 and kept[1:] == keys[1 - len(kept) :] and theirs.exists()
