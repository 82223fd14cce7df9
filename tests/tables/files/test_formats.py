import csv
import datetime as dt
import gzip
import io
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from evalcore.core.errors import InputError
from evalcore.tables.assembly.loading import load_dataset
from evalcore.tables.cells import limits
from evalcore.tables.cells.frames import Frames
from evalcore.tables.options import TableOptions


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    day = xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for row, cells in enumerate([frame.columns, *frame.itertuples(index=False)]):
        for at, cell in enumerate(cells):
            if pd.notna(cell):
                sheet.write(row, at, cell, *([day] if isinstance(cell, dt.datetime) else []))
    book.save(path)


def write_arff(frame, path):
    def cell(value):
        return "?" if pd.isna(value) else repr(value) if isinstance(value, str) else str(value)

    frame = frame.assign(day=frame["day"].dt.strftime("%Y-%m-%d"))
    kinds = {"f": "real", "i": "integer"}
    lines = ["% made up", "@RELATION r"]
    lines += [f"@attribute '{n}' {kinds.get(c.dtype.kind, 'string')}" for n, c in frame.items()]
    lines += ["@data", *(", ".join(map(cell, row)) for row in frame.itertuples(index=False))]
    path.write_text("\n".join(lines), encoding="utf-8")


def write_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("t", connection, index=False)


def text(**dialect):
    return lambda frame, path: frame.to_csv(path, index=False, **dialect)


def records(**how):
    return lambda frame, path: frame.to_json(path, orient="records", date_format="iso", **how)


WRITERS = {
    "t.csv": text(),
    "t.txt": text(sep="\t", encoding="utf-16", na_rep="#N/A"),
    "t.dat": text(sep=";", decimal=",", date_format="%d.%m.%Y", lineterminator="\r\n"),
    "t.psv": text(sep="|", quoting=csv.QUOTE_ALL, encoding="utf-8-sig", na_rep="?"),
    "t.csv.gz": text(date_format="%d %b %Y"),
    "t.csv.zip": text(),
    "t.csv.xz": text(),
    "t.csv.bz2": text(),
    "t.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "t.ods": lambda frame, path: frame.to_excel(path, index=False),
    "t.xls": write_xls,
    "t.parquet": lambda frame, path: frame.to_parquet(path),
    "t.jsonl": records(lines=True),
    "t.json": records(indent=1),
    "t.arff": write_arff,
    "t.db": write_sqlite,
    "level1.bz2": text(compression={"method": "bz2", "compresslevel": 1}),
}
WORDS = ["None", "a, b", "x;y", 'say "hi"', "it's", "Köln", "北京", "p|q", "@a", "#1"]


@st.composite
def tables(draw):
    size = draw(st.integers(6, 20))

    def cells(values, *first):
        return [*first, *draw(st.lists(values, min_size=size, max_size=size))]

    cents = st.integers(-(10**8), 10**8).map(lambda n: n / 100)
    days = st.dates(dt.date(1990, 1, 1), dt.date(2030, 1, 1))
    return pd.DataFrame(
        {
            "key": [f"k{n}" for n in range(size + 3)],
            "net sum": np.array(cells(cents | st.none(), 0.5, 2.25, 7.5), dtype=float),
            "count": cells(st.integers(-5, 10**6), 1, 1, 5),
            "城市": cells(st.sampled_from([*WORDS, None]), "Köln", "Köln", "a, b"),
            "code": cells(st.sampled_from(["01", "002", "30"]), "01", "01", "30"),
            "day": pd.to_datetime(cells(days, *(dt.date(2024, 1, d) for d in (5, 20, 31)))),
            "y": cells(st.sampled_from(["None", "是", "2"]), "None", "是", "2"),
        }
    )


@pytest.mark.parametrize("file", WRITERS)
@settings(max_examples=6, phases=[Phase.generate])  # shrinking a workbook takes minutes
@given(frame=tables())
def test_a_table_survives_each_format(tmp_path_factory, file, frame):
    path = tmp_path_factory.mktemp("formats") / file
    WRITERS[file](frame, path)
    query = "SELECT * FROM t" if file == "t.db" else None
    read = load_dataset(TableOptions(data=str(path), target="y", id="key", query=query))
    expected = frame.drop(columns=["key", "y"]).astype(
        {"count": float, "城市": "category", "code": "category", "day": "datetime64[us]"}
    )
    pd.testing.assert_frame_equal(read.features, expected, check_exact=True)
    assert [read.target.classes[at] for at in read.y] == frame["y"].tolist()
    assert read.roles.ids.tolist() == frame["key"].tolist()
    given_frame = load_dataset(TableOptions(data="frame", target="y", id="key"), Frames(frame))
    assert read.fingerprint == given_frame.fingerprint


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def test_the_sheet_with_the_target_is_chosen(load, clean, assert_clean):
    rows = [["Sales"], [], clean.columns, *clean.itertuples(index=False), ["Total", 1220]]
    other = [["x", "y"], [1, "a"], [5, "b"], [2, "a"]]
    content = workbook(notes=[["About this file"]] * 30, data=rows, other=other)
    dataset = load(content, "book.xlsx")
    assert_clean(dataset)
    assert any("sheet 'data'" in decision for decision in dataset.notes.decisions)
    assert len(load(content, "book.xlsx", sheet="OTHER")) == len(load(content, sheet="3")) == 3
    with pytest.raises(InputError, match="Did you mean 'other'"):
        load(content, "book.xlsx", sheet="othr")


def test_true_numbers_among_typed_ones_in_a_sheet(load):
    rows = [["x", "y"], [1.234, "a"], ["2,5", "b"], ["3,75", "a"], ["1.200", "b"]]
    assert load(workbook(data=rows)).features["x"].tolist() == [1.234, 2.5, 3.75, 1200]


def test_files_that_were_cut_short(load, clean):
    sheet = workbook(data=[clean.columns, *clean.itertuples(index=False)])
    for content in (clean.to_parquet(), gzip.compress(clean.to_csv().encode()), sheet):
        with pytest.raises(InputError, match="cut short"):
            load(content[:-30])
    with pytest.raises(InputError, match=r"Line 2 .* not whole JSON"):
        load('{"x": 1, "y": 0}\n{"x": 2, "y"')
    with pytest.raises(InputError, match=r"Line 6 .* 1 cell"):
        load("@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n2\n")


def test_the_size_limit_holds_after_unpacking(load, monkeypatch):
    plain = b"x,y\n" + b"1,a\n2,b\n" * 5000
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", plain)
    assert len(load(packed.getvalue())) == len(load(gzip.compress(plain))) == 10_000
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    for content in (plain, gzip.compress(plain), packed.getvalue()):
        with pytest.raises(InputError, match="more than the limit"):
            load(content)


def test_json_with_nested_mixed_and_absent_values(load):
    dataset = load(
        '{"a": {"b": 1.5}, "tags": [1], "n": "7", "y": true}\n\n'
        '{"a": {"b": 2.5}, "tags": [], "n": 9, "y": false}\n{"y": true, "n": 4}\n'
    )
    np.testing.assert_array_equal(dataset.features, [[1.5, 7], [2.5, 9], [np.nan, 4]])
    assert list(dataset.notes.dropped) == ["tags"]


def test_half_an_emoji_in_a_json_name_is_marked_as_lost(load):
    rows = "".join(f'{{"a\\ud83d": {n}.5, "y": {n % 2}}}\n' for n in range(4))
    assert load(rows).types == {"a?": "numeric"}


def test_a_class_of_thousands_of_digits_stays_text(load):
    labels = ("1", "9" * 5000)
    rows = "".join(f"{n}.5,{labels[n % 2]}\n" for n in range(8))
    assert load("x,y\n" + rows + "9.5,a\n", problem="multiclass").target.labels == (*labels, "a")


def test_arff_declares_categories_of_digits(load):
    text = "@relation r\n@attribute x {1,2}\n@attribute y {a,b}\n@data\n1,a\n2,b\n"
    assert load(text).types == {"x": "categorical"}
