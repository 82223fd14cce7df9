import csv
import io
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from evalcore.core.errors import FoldwiseError
from evalcore.store.files import csv_text, locked, write_atomically
from evalcore.store.runs import list_runs
from evalcore.store.staging import staged
from tests.store.stored_runs import make_result, store

HALF_WRITTEN = """
import sys
from pathlib import Path
from evalcore.store.files import locked
from evalcore.store.staging import staged

out = Path(sys.argv[1])
with locked(out), staged(out / "churn" / "half") as stage:
    (stage / "result.json").write_bytes(Path(sys.argv[2]).read_bytes())
    print(stage, flush=True)
    sys.stdin.read()
"""


@contextmanager
def files_no_larger_than(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_spreadsheet_finds_no_formula_and_numbers_stay_numbers():
    cells = ["=1+1", " +1", "\t-1", "@a", "a=b", 'x,"y"\nz', -0.5, None]
    rows = list(csv.reader(io.StringIO(csv_text(["=h"], [cells]))))
    assert rows == [["'=h"], ["'=1+1", "' +1", "'\t-1", "'@a", "a=b", 'x,"y"\nz', "-0.5", ""]]
    assert csv_text(["名"], []).encode().startswith(b"\xef\xbb\xbf")


def test_a_full_disk_is_a_plain_error_that_harms_nothing(tmp_path):
    store(tmp_path, make_result())
    write_atomically(tmp_path / "index.html", "旧")
    before = contents(tmp_path)
    with files_no_larger_than(100_000):
        with pytest.raises(FoldwiseError, match="disk is full"):
            store(tmp_path, make_result(), rows=100_000)
        with pytest.raises(FoldwiseError, match="disk is full"):
            write_atomically(tmp_path / "index.html", bytes(200_000))
    assert contents(tmp_path) == before


def test_a_file_in_place_of_the_folder_is_a_plain_error(tmp_path):
    (tmp_path / "reports").touch()
    with pytest.raises(FoldwiseError, match="Cannot write to"):
        store(tmp_path / "reports", make_result())


def test_an_interrupted_stage_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged(tmp_path / "run") as held_out:
        (held_out / "result.json").touch()
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_half_written_run_is_never_listed_and_is_cleared_once_its_writer_is_dead(tmp_path):
    first = store(tmp_path, make_result())
    command = [sys.executable, "-c", HALF_WRITTEN, tmp_path, first / "result.json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        held_out = tmp_path / writer.stdout.readline().decode().strip()
        second = store(tmp_path, make_result())
        assert (held_out / "result.json").exists()
        writer.kill()
    assert len(list_runs(tmp_path)) == 2
    with locked(tmp_path):
        third = store(tmp_path, make_result())
    assert set(first.parent.iterdir()) == {first, second, third}


def test_the_lock_admits_one_thread_at_a_time_and_may_be_nested(tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("0")

    def add_one(_):
        with locked(tmp_path), locked(tmp_path):
            seen = int(counter.read_text())
            time.sleep(0.01)
            write_atomically(counter, str(seen + 1))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_one, range(8)))
    assert counter.read_text() == "8"


def test_simultaneous_writers_lose_no_run(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        folders = list(threads.map(lambda _: store(tmp_path / "new", make_result()), range(40)))
    assert set(folders[0].parent.iterdir()) == set(folders)
    assert len(list_runs(tmp_path / "new")) == 40
