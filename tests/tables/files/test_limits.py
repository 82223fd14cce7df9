"""A limit applies to what the data becomes in memory, in every format."""

import io
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from evalcore.core.errors import InputError
from evalcore.tables.cells import limits
from evalcore.tables.files import decoding

WIDE = pd.DataFrame({"x": ["w" * 2_000] * 1_000, "y": [0, 1] * 500})  # 2 MB, which packs well


def workbook():
    WIDE.to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


def sparse_arff():
    return f"@relation r\n@attribute x {{{'w' * 2_000},v}}\n@attribute y real\n@data\n" + (
        "{1 1}\n" * 1_000
    )


@pytest.mark.parametrize(
    "make", [WIDE.to_parquet, WIDE.astype({"x": "category"}).to_parquet, workbook, sparse_arff]
)
def test_a_small_file_that_expands(load, monkeypatch, make):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    content = make()
    assert len(content) < 100_000
    with pytest.raises(InputError, match="more than the limit"):
        load(content)


def test_a_query_that_never_ends(load, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        connection.execute("create table t (y)")
    query = "with recursive n(y) as (select 1 union all select y + 1 from n) select y from n"
    with pytest.raises(InputError, match="more than the limit"):
        load(tmp_path / "t.db", query=query)


@pytest.mark.parametrize("line", [2, 400])
def test_a_long_line_anywhere(load, monkeypatch, line):
    monkeypatch.setattr(decoding, "MAX_LINE", 100_000)
    with pytest.raises(InputError, match=f"Line {line} .* limit of 100,000"):
        load("x,y\n" + "1,a\n" * (line - 2) + "w" * 150_000 + ",b\n2,b\n")
