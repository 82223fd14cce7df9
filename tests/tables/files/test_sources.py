import gzip
import os
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import s3fs
import sqlalchemy

from evalcore.core.addresses import expand, hide_password, safe_cause
from evalcore.core.errors import InputError
from evalcore.tables.assembly.loading import load_dataset
from evalcore.tables.options import TableOptions


def read(data, **keys):
    return load_dataset(TableOptions(data=data, target="y", **keys))


@pytest.fixture
def site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def database(tmp_path, clean):
    with closing(sqlite3.connect(tmp_path / "sales.db")) as connection:
        clean.to_sql("sales", connection, index=False)
    return tmp_path / "sales.db"


def test_a_url(site, tmp_path, clean, assert_clean):
    (tmp_path / "t.gz").write_bytes(gzip.compress(clean.to_csv(index=False).encode()))
    dataset = read(f"http://ann:hunter2@{site}/t.gz?token=hunter2")
    assert_clean(dataset)
    assert "hunter2" not in repr(dataset)
    assert_clean(read((tmp_path / "t.gz").as_uri()))
    with pytest.raises(InputError, match="cannot be fetched") as error:
        read(f"http://ann:hunter2@{site}/absent.csv?token=hunter2")
    assert "hunter2" not in str(error.value)


def test_a_signed_url_is_fetched_as_written(site, tmp_path, clean, capfd):
    clean.to_csv(tmp_path / "t.csv", index=False)
    read(f"http://{site}/t.csv?sig=a%2Fb%3D%7E")
    assert "GET /t.csv?sig=a%2Fb%3D%7E " in capfd.readouterr().err


def test_a_bucket_without_credentials(site, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_") and "KEY" in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{site}")
    with pytest.raises(InputError, match=r"cannot be fetched.*credentials"):
        read("s3://bucket/t.csv")
    s3fs.S3FileSystem.clear_instance_cache()


def test_a_query(database, assert_clean, monkeypatch):
    monkeypatch.setenv("SALES", f"sqlite:///{database}")
    dataset = read("${SALES}", query="SELECT * FROM sales WHERE city LIKE '%' OR city = ':x'")
    assert_clean(dataset)
    assert str(database) not in repr(dataset)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT * FROM absent", "no such table"),
        ("SELECT * FROM sales WHERE 0", "no rows"),
        ("DROP TABLE sales", "readonly"),
    ],
)
def test_a_bad_query_changes_nothing(database, assert_clean, query, cause):
    with pytest.raises(InputError, match=cause):
        read(f"sqlite:///{database}", query=query)
    assert_clean(read(str(database), query="SELECT * FROM sales"))


def test_mistaken_locations(database, tmp_path):
    with pytest.raises(InputError, match="no database file"):
        read(f"sqlite:///{tmp_path}/new.db", query="SELECT 1")
    assert not (tmp_path / "new.db").exists()
    for location in (str(database), f"sqlite:///{database}"):
        with pytest.raises(InputError, match="--query"):
            read(location)
    with pytest.raises(InputError, match=r"Did you mean 'sales\.db'"):
        read(str(tmp_path / "sale.db"))
    with pytest.raises(InputError, match="is a folder"):
        read(str(tmp_path))


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("postgresql://ann:p@ss/w:d@db:5432/x", "postgresql://ann:***@db:5432/x"),
        ("postgresql://ann:12/34@db/x", "postgresql://ann:***@db/x"),
        ("postgresql://ann:wh?y@db/x", "postgresql://ann:***@db/x"),
        ("postgresql://ann:${PW}@db/x", "postgresql://ann:${PW}@db/x"),
        ("mysql://db/x?password=abc&ssl=1", "mysql://db/x?password=***"),
        ("mysql://db/x?password=${PW}&ssl=1", "mysql://db/x?password=${PW}&ssl=1"),
        ("mysql://db:3306/x?password=a@b", "mysql://db:***"),
        ("postgresql://ann:cut-short", "postgresql://ann:***"),
        ("postgresql://ann@db:5432/x", "postgresql://ann@db:5432/x"),
        ("https://b.example/t.csv?Expires=1&Signature=a%2Fb", "https://b.example/t.csv?***"),
        ("https://b.example/t.csv?format=csv", "https://b.example/t.csv?format=csv"),
        ("https://ghp_token@b.example/t.csv", "https://***@b.example/t.csv"),
        ("https://b.example:8080/a@b.csv", "https://b.example:8080/a@b.csv"),
        ("C:/data/a@b.csv", "C:/data/a@b.csv"),
    ],
)
def test_hide_password(location, shown):
    assert hide_password(location) == shown


def test_a_password_from_the_environment(monkeypatch):
    location = "nosuchdb://ann:${SALES_PASSWORD}@db/x"
    with pytest.raises(InputError, match="environment variable SALES_PASSWORD"):
        read(location, query="SELECT 1")
    monkeypatch.setenv("SALES_PASSWORD", "p@ss/word")
    assert sqlalchemy.make_url(expand(location)).password == "p@ss/word"
    assert safe_cause(OSError("bad p@ss/word or p%40ss%2Fword"), location) == "bad *** or ***"
    with pytest.raises(InputError, match="nosuchdb") as error:
        read(location, query="SELECT 1")
    assert "word" not in str(error.value)
