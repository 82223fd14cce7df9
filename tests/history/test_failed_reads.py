"""Each read of the store fails in turn. No run is lost by it, and no gate passes for it."""

import errno
import random
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from fsspec.implementations.memory import MemoryFileSystem

from evalcore.analysis.row_tables import keys_table
from evalcore.core.errors import FoldwiseError
from evalcore.formats.attempt import Attempt
from evalcore.pipeline import steps
from evalcore.report import publishing
from evalcore.report.listings import write_listings
from evalcore.spec.recording import spec_yaml
from evalcore.store.attempts import record_killed, write_attempt
from evalcore.store.files import check_writable
from evalcore.store.pruning import prune
from evalcore.store.remote import ReadError, place
from evalcore.store.runs import list_runs, run_folder, write_run
from evalcore.store.staging import staged
from foldwise.flows.cli.stored import history
from tests.history.test_afresh import as_released
from tests.store.stored_runs import make_result, store

GATED = "gates: [{max_drop: 0.02}]"


class Store:
    """A folder, or a store whose `exists` hides errors as those of SFTP, FTP and SMB do."""

    def __init__(self, remote, folder, monkeypatch):
        self.remote, self.reads, self._failing = remote, set(), {}
        self.out = place(f"memory://{folder.name}/reports") if remote else folder / "reports"
        self._copy, self._random = folder / "copy", random.Random(0)
        self._errors = [TimeoutError(), OSError(errno.EIO, "I/O error"), PermissionError()]
        if remote:
            self._errors.append(RuntimeError("a library's own error"))
            monkeypatch.setattr(MemoryFileSystem, "exists", fsspec.AbstractFileSystem.exists)
            monkeypatch.setattr(MemoryFileSystem, "find", fsspec.AbstractFileSystem.find)
        owner = MemoryFileSystem if remote else Path
        for call in ("ls", "info", "_open") if remote else ("iterdir", "stat", "open"):
            monkeypatch.setattr(owner, call, self._watched(call, getattr(owner, call)))

    def _watched(self, call, real):
        def read(own, *args, **keys):
            path = str(args[0] if self.remote else own)
            mode = keys.get("mode") or (*args[self.remote :], "r")[0]
            if "/reports" in path and "/." not in path and ("open" not in call or "r" in mode):
                self.reads.add((call, path))
                if (left := self._failing.get((call, path), 0)) > 0:
                    self._failing[call, path] = left - 1
                    raise self._error
            return real(own, *args, **keys)

        return read

    @contextmanager
    def failing(self, read, times=1000):
        self._failing, self._error = {read: times}, self._random.choice(self._errors)
        try:
            yield
        finally:
            self._failing = {}

    def reading(self, file):
        return ("_open", file.path) if self.remote else ("open", str(file))

    def remember(self):
        self._files = dict(MemoryFileSystem.store)
        if not self.remote:
            shutil.copytree(self.out, self._copy)

    def restore(self):
        MemoryFileSystem.store.update(self._files)
        if not self.remote:
            shutil.copytree(self._copy, self.out, dirs_exist_ok=True)

    def files(self):
        found = MemoryFileSystem.store if self.remote else self.out.rglob("*.*")
        own = (str(file).partition(f"{self.out.parent.name}/reports/")[2] for file in found)
        return {file for file in own if file.count("/") == 2}


@pytest.fixture(params=[False, True], ids=["folder", "remote"])
def flaky(request, tmp_path, monkeypatch):
    yield Store(request.param, tmp_path, monkeypatch)
    MemoryFileSystem.store.clear()


def old(day, **keys):
    return make_result(**keys).model_copy(update={"run_id": f"202001{day:02}-000000-000000abcd"})


def attempt(day):
    created = f"2020-01-{day:02}T00:00:00+00:00"
    return Attempt(
        name="churn", run_id=old(day).run_id, created=created, outcome="failed", error="No"
    )


def test_history_keep_loses_no_run(flaky):
    """Five anchors, a pinned run, the last that passed and the newest stay; two others go."""
    runs = [old(day, passed=day < 10) for day in range(1, 11)]
    pinned = f"gates: [{{max_drop: 0.02}}, {{max_drop: 0.1, reference: {runs[6].run_id}}}]"
    for run in runs:
        store(flaky.out, run, spec=pinned if run is runs[-1] else GATED)
    flaky.remember()
    every = flaky.files()
    staying = {file for file in every if file.split("/")[1][6:8] not in ("06", "08")}

    def keep_one():
        return CliRunner().invoke(history, ["churn", "--keep", "1", "--out", str(flaky.out)])

    flaky.reads.clear()
    assert keep_one().exit_code == 0 and flaky.files() == staying
    reads = sorted(flaky.reads)
    assert len(reads) > 20
    for read in reads:
        if flaky.files() != every:
            flaky.restore()
        with flaky.failing(read):
            done = keep_one()
        assert flaky.files() >= staying, read
        assert isinstance(done.exception, FoldwiseError | None), read
        if done.exit_code == 0:
            assert flaky.files() == staying, read
        if read[1].endswith(("result.json", "spec.yaml")) and "open" in read[0]:
            assert done.exit_code and flaky.files() == every, read


def test_a_read_that_fails_once_loses_no_run_either(flaky):
    for day in range(1, 4):
        store(flaky.out, old(day))
    every = flaky.files()
    flaky.reads.clear()
    assert prune(flaky.out, None, 100) == []
    for read in sorted(flaky.reads):
        with flaky.failing(read, times=1), suppress(FoldwiseError):
            assert prune(flaky.out, None, 100) == []
        assert flaky.files() == every, read


@pytest.mark.parametrize("file", ["spec.yaml", "result.json"])
def test_a_damaged_run_stops_pruning(tmp_path, file):
    folders = [store(tmp_path, make_result(), spec=spec) for spec in ("a: 1", "a: 1", GATED)]
    (folders[-1] / file).write_text("{")
    with pytest.raises(FoldwiseError, match=r"Nothing was deleted.*damaged"):
        prune(tmp_path, None, 1)
    assert all(folder.exists() for folder in folders)


def scored(run, blur, seed=0, gate=None):
    """The same rows each night, so that only pairing shows a small drop."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    p = 1.5 * y + rng.normal(size=600) + blur * np.random.default_rng(seed + 1).normal(size=600)
    frame = pd.DataFrame({"key": [f"r{i}" for i in range(600)], "p": p, "y": y})
    gates = [gate or {"metric": "roc_auc", "max_drop": 0.005}]
    return run(frame, models={"live": {"column": "p"}}, id="key", gates=gates)


def stored(out, evaluation, day):
    result = evaluation.result.model_copy(update={"run_id": old(day).run_id})
    with staged(folder := run_folder(out, result.name, result.run_id)) as draft:
        tables = evaluation.predictions(), keys_table(evaluation.experiment.reported)
        write_run(draft, result, evaluation.details, spec_yaml(evaluation.experiment.spec), *tables)
        if day % 2:
            as_released(draft)
    return folder


@pytest.mark.parametrize(
    ("nights", "tonight"),
    [([3, 0], 1), ([0, 1.5], 1.5), ([0], 0.65)],
    ids=["the last shows it", "the earliest shows it", "pairing shows it"],
)
def test_no_gate_passes_on_what_it_could_not_read(flaky, run, nights, tonight):
    for day, blur in enumerate(nights, 1):
        stored(flaky.out, scored(run, blur), day)
    bad = scored(run, tonight)
    flaky.reads.clear()
    assert not steps.gate(bad, flaky.out).result.gates_passed
    reads = sorted(flaky.reads)
    assert len(reads) >= 5
    for read, times in ((read, times) for read in reads for times in (1, 1000)):
        with flaky.failing(read, times), suppress(ReadError):
            assert not steps.gate(bad, flaky.out).result.gates_passed, read


@pytest.mark.parametrize(("day", "passed"), [(1, False), (5, False), (6, True), (7, False)])
def test_a_damaged_run_fails_the_gate_only_where_it_may_be_a_reference(tmp_path, run, day, passed):
    good = scored(run, 0)
    folders = [stored(tmp_path, good, each) for each in range(1, 8)]
    (folders[day - 1] / "result.json").write_text("{")
    result = steps.gate(good, tmp_path).result
    assert result.gates_passed is passed
    assert (f"{folders[day - 1].name} cannot be read" in result.gates[0].message) is not passed
    assert ("cannot be read" in result.changes.text) is (day == 7)


def test_a_file_that_is_listed_is_not_missing(tmp_path, monkeypatch):
    store(out := place(f"memory://{tmp_path.name}"), make_result())

    def refuse(own, path, **keys):
        raise FileNotFoundError(path)

    monkeypatch.setattr(MemoryFileSystem, "_open", refuse)
    with pytest.raises(ReadError):
        list_runs(out)


def test_a_listing_never_passes_over_what_it_could_not_read(flaky):
    folder = store(flaky.out, old(1))
    write_attempt(flaky.out, failed := attempt(2))
    for file in (folder / "result.json", folder.with_name(f"{failed.run_id}.failed.json")):
        with flaky.failing(flaky.reading(file)):
            listed = CliRunner().invoke(history, ["--out", str(flaky.out)])
            write_listings(flaky.out)
        assert isinstance(listed.exception, ReadError)
        page = (flaky.out / "index.html").read_text("utf-8")
        assert "Not listed" in page and f"churn/{str(file).split('churn/')[1][:26]}" in page


def test_a_page_that_cannot_be_read_is_not_written_over(flaky):
    flaky.out.mkdir(parents=True)
    (flaky.out / "index.html").write_text("The user's own page")
    flaky.reads.clear()
    with pytest.raises(FoldwiseError, match="would be replaced"):
        check_writable(flaky.out)
    for read in sorted(flaky.reads):
        with flaky.failing(read), pytest.raises(FoldwiseError):
            check_writable(flaky.out)


def test_a_killed_runs_note_outlasts_a_failed_read(tmp_path, monkeypatch):
    (note := tmp_path / ".under-way" / "a.json").parent.mkdir()
    note.write_text(attempt(1).model_dump_json())

    def fail(path):
        raise OSError(errno.EIO, "I/O error")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", fail)
        assert record_killed(tmp_path) == []
    assert record_killed(tmp_path) == [attempt(1)]


def test_a_stored_run_keeps_its_outcome_if_the_index_cannot_be_made(
    flaky, run, monkeypatch, caplog
):
    monkeypatch.setattr(publishing, "write_report", lambda *parts: None)
    stored(flaky.out, scored(run, 0), 1)
    bad = steps.gate(scored(run, 3), flaky.out)
    with flaky.failing(("ls", flaky.out.path) if flaky.remote else ("iterdir", str(flaky.out))):
        assert steps.report(bad, flaky.out).exit_status == 3
    assert "may be out of date" in caplog.text
