"""A history in a real S3 server."""

import json
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from evalcore.batch import publish_batch
from evalcore.core.errors import FoldwiseError, InputError
from evalcore.formats.batch import BatchEntry
from evalcore.report import listings
from evalcore.report.batch_page import rewrite_batch_pages
from evalcore.store.files import check_writable
from evalcore.store.pruning import prune
from evalcore.store.remote import entries, place
from evalcore.store.runs import list_runs, survey
from foldwise.flows.server.reports import serving_reports
from tests.flows.harness import BIN, sample
from tests.samples import ROOT
from tests.store.stored_runs import make_result, store

KILLED_BEFORE_THE_LAST_FILE = """
import os, sys
from evalcore.store import remote
from tests.store.stored_runs import make_result, store

def unless_last(file, to, upload=remote.upload):
    os.kill(os.getpid(), 9) if to.name == "result.json" else upload(file, to)

remote.upload = unless_last
result = make_result().model_copy(update={"run_id": "20200101-000000-000000abcd"})
store(remote.place(sys.argv[1]), result)
"""


@pytest.fixture
def out(bucket, monkeypatch, tmp_path):
    for name, value in bucket.items():
        monkeypatch.setenv(name, value)
    return place(f"s3://bucket/{tmp_path.name}")


def test_two_nights_on_empty_machines_share_a_history_by_the_manuals_recipe(out, tmp_path, run):
    manual = (ROOT / "docs" / "operations.md").read_text("utf-8")
    recipe = re.search(r"```text\n(# A CI job.*?)```", manual, re.S)[1]
    spec = {"data": "t.csv", "target": "y", "models": ["linear"], "folds": 3, "curves": False}
    spec |= {"save_model": True, "gates": [{"max_drop": 0.02}]}

    def night(number, command, **table):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "churn.yaml").write_text(json.dumps(spec))
        sample(1, rows=600, **table).to_csv(folder / "t.csv", index=False)
        own = {"XDG_CACHE_HOME": str(tmp_path / f"cache{number}"), "PATH": f"{BIN}:/bin"}
        own["LOKY_MAX_CPU_COUNT"] = "1"
        done = subprocess.run(
            ["sh", "-c", command.replace("s3://bucket/reports", str(out))],
            cwd=folder,
            env=os.environ | own,
            capture_output=True,
            encoding="utf-8",
        )
        assert sorted(file.name for file in folder.iterdir()) == ["churn.yaml", "t.csv"]
        return done

    first, second = night(1, recipe), night(2, recipe, corrupted=1 / 3)
    assert first.returncode == 0 and "not checked" in first.stdout, first.stderr
    assert second.returncode == 3 and f"{out}/churn/" in second.stdout, second.stderr
    good, bad = list_runs(out, "churn")
    assert bad.changes.run_id == good.run_id and bad.changes.paired
    assert f'href="{bad.run_id}/report.html"' in (out / "churn" / "history.html").read_text()

    (page := place(good.report_page)).unlink()
    later = night(3, f"foldwise report {good.run_dir} && foldwise history churn --out {out}")
    assert later.returncode == 0 and bad.run_id in later.stdout and page.exists(), later.stderr
    live = run(sample(5), models={"live": {"fitted": good.file("model.pkl")}}).result
    assert live.models["live"].metrics["roc_auc"].value > 0.85


def test_a_run_killed_during_its_upload_is_not_listed_and_is_cleared(out):
    whole = store(out, make_result())
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_LAST_FILE, str(out)], cwd=ROOT)
    assert killed.returncode == -9 and len(entries(out / "churn")) == 2
    runs, unreadable = survey(out)
    assert [run.run_id for run in runs] == [whole.name] and unreadable == []
    assert prune(out, None, 5) == []
    assert {file.split("/")[3] for file in out.fs.find(out.path)} == {whole.name}


def test_a_slower_writer_does_not_cover_a_later_index(out, monkeypatch):
    runs, write = [store(out, make_result())], listings.write_atomically

    def overtaken(page, text):
        if page.name == "index.html" and len(runs) == 1:
            runs.append(store(out, make_result()))
            with ThreadPoolExecutor() as other:
                other.submit(listings.write_listings, out).result()
        write(page, text)

    monkeypatch.setattr(listings, "write_atomically", overtaken)
    listings.write_listings(out)
    assert [run.name in (out / "index.html").read_text() for run in runs] == [True, True]


def test_batches_pruning_and_the_reports_server(out):
    for _ in range(2):
        store(out, make_result("客户 [a]"))
    old, new = list_runs(out)
    batch = publish_batch([BatchEntry(spec="a.yaml", result=run) for run in (old, new)], out)
    assert old.run_id in place(batch.index).read_text()
    rewrite_batch_pages(out, prune(out, None, 1))
    assert list_runs(out) == [new]

    (out / ".hidden").write_bytes(b"no")
    with socket.create_server(("127.0.0.1", 0)) as listener, serving_reports(out, "a:b", listener):
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", auth=("a", "b")
        )
        assert batch.batch_id in client.get("/").text
        page = client.get(f"/batches/{batch.batch_id}/index.html")
        assert page.headers["content-type"].startswith("text/html")
        assert new.run_id in page.text and old.run_id not in page.text
        for path in ("/.hidden", "/%2e%2e/ready", "/absent", "/batches"):
            assert client.get(path).status_code == 404, path


def test_a_store_that_refuses_us_is_an_error_and_not_an_empty_history(out, monkeypatch):
    from s3fs import S3FileSystem

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    S3FileSystem.clear_instance_cache()
    with pytest.raises(InputError, match="credentials"):
        check_writable(refused := place(str(out)))
    with pytest.raises(FoldwiseError, match="cannot be reached"):
        list_runs(refused, "churn")
    S3FileSystem.clear_instance_cache()
    with pytest.raises(InputError, match=r"s3://me:\*\*\*@bucket"):
        place("s3://me:secret@bucket/reports")
