"""No part of a password reaches any output, whatever characters it holds."""

import json
from contextlib import suppress

import pytest
import sqlalchemy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evalcore.core.addresses import expand, stem_of
from evalcore.core.errors import InputError
from evalcore.pipeline import steps
from evalcore.pipeline.attempting import attempting
from evalcore.spec.loading import build_spec
from evalcore.spec.recording import command_line, spec_yaml
from tests.flows.harness import QUICK, sample
from tests.servers import free_ports, postgres_server

MARKS = st.lists(
    st.sampled_from(
        [*"/#?@:[]&;=%+ '\"\\$!.,中\n", "://", "?token=", "${", "}", "12", ".yaml", ""]
    ),
    max_size=3,
).map("".join)
PASSWORDS = st.tuples(MARKS, MARKS, MARKS).map(lambda m: f"{m[0]}Qzx1{m[1]}Qzx2{m[2]}")
[CLOSED] = free_ports(1)


def everything_in(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return b"\n".join([*map(bytes, files), *(file.read_bytes() for file in files)])


@settings(max_examples=60)
@given(
    password=PASSWORDS,
    form=st.sampled_from(
        [
            f"postgresql+psycopg://ann:{{}}@127.0.0.1:{CLOSED}/sales",
            f"nosuchdb://127.0.0.1:{CLOSED}/sales?password={{}}",
            f"http://ann:{{}}@127.0.0.1:{CLOSED}/sales.csv",
            f"http://127.0.0.1:{CLOSED}/sales.csv?sig={{}}",
        ]
    ),
)
@example(password="a/Qzx1#1", form=f"postgresql+psycopg://ann:{{}}@127.0.0.1:{CLOSED}/sales")
@example(password="Zq[Qzx1]Pw", form=f"postgresql+psycopg://ann:{{}}@127.0.0.1:{CLOSED}/sales")
def test_no_name_spec_error_or_page_holds_one(tmp_path_factory, password, form):
    source, out, said = form.format(password), tmp_path_factory.mktemp("out"), []
    keys = {"target": "y"} | ({} if form.startswith("http") else {"query": "select 1"})
    with pytest.raises(InputError) as error, attempting(source, keys, out, unattended=True):
        spec = build_spec(source, keys)
        said += [spec.name, spec_yaml(spec), command_line(spec)]
        steps.load(spec)
    assert (out / "index.html").is_file()
    assert b"qzx" not in f"{said} {error.value} {everything_in(out)}".encode().lower()


@given(password=PASSWORDS.filter(lambda password: "%" not in password))
def test_the_driver_gets_it_as_it_was_written(password):
    with suppress(InputError):  # it holds a ${VARIABLE}
        url = sqlalchemy.make_url(expand(address := f"postgresql://ann:{password}@db:5432/sales"))
        assert (url.password, url.host, url.database) == (password, "db", "sales")
        assert stem_of(address) in ("sales", "table")


def test_against_postgresql(workspace):
    password = "a/Q_zx1#[Q_zx2]@?:中"  # the base64 of a figure holds no underscore
    with postgres_server(password) as port:
        address = f"postgresql+psycopg://ann:{password}@127.0.0.1:{port}/postgres"
        login = sqlalchemy.URL.create("postgresql+psycopg", "ann", password, "127.0.0.1", port)
        engine = sqlalchemy.create_engine(
            login.set(database="postgres"), poolclass=sqlalchemy.NullPool
        )
        sample().to_sql("sales", engine, index=False)
        flags = ["--query", "select * from sales", "--target", "y", *QUICK, "--json"]
        good = workspace.run("run", address, *flags)
        wrong = workspace.run("run", address.replace("中", "x"), *flags, "--no-prefect")
    assert good.returncode == 0, good.stderr
    assert json.loads(good.stdout)["name"] == "postgres"
    assert wrong.returncode == 2 and "authentication failed" in wrong.stderr
    assert "Q_zx" not in good.stdout + good.stderr + wrong.stdout + wrong.stderr
    stored = everything_in(workspace.folder)
    assert b"ann:***@" in everything_in(workspace.folder / ".foldwise")
    assert b"Q_zx" not in stored
