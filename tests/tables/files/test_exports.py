"""Tables as lakes, survey tools and statistics programs write them."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from evalcore.core.errors import InputError


def write_parts(folder, parts):
    for name, columns in parts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(pa.table({"y": ["a", "b"], **columns}), folder / name)
    return folder


@pytest.mark.parametrize(
    ("kind", "log", "files", "given"),
    [
        ("Delta", "_delta_log/00000000000000000001.json", ".", "t"),
        ("Delta", "_delta_log/00000000000000000001.json", "year=2024", "t/year=2024"),
        ("Delta", "_delta_log/00000000000000000001.json", ".", "."),
        ("Iceberg", "metadata/v2.metadata.json", "data", "t"),
        ("Iceberg", "metadata/v2.metadata.json", "data", "t/data"),
        ("Hudi", ".hoodie/hoodie.properties", ".", "t"),
    ],
)
def test_a_table_with_a_log_is_not_read_as_its_files(load, tmp_path, kind, log, files, given):
    write_parts(
        tmp_path / "t" / files, {f"{age}.parquet": {"x": [1.5, 4]} for age in ("old", "new")}
    )
    assert len(load(tmp_path / given)) == 4
    (tmp_path / "t" / log).parent.mkdir()
    (tmp_path / "t" / log).write_text("{}")
    with pytest.raises(InputError, match=kind):
        load(tmp_path / given)


@pytest.mark.parametrize("blank", [{}, {"late": [None, None]}, {"late": [np.nan, np.nan]}])
def test_a_column_that_only_later_parts_fill(load, tmp_path, blank):
    parts = {
        "site=north/0.parquet": {"x": pa.array([1, 4], pa.int32()), **blank},
        "site=south/0.parquet": {"late": ["u", "v"], "x": [2.5, 7], "tags": [[1], []]},
    }
    dataset = load(write_parts(tmp_path, parts))
    assert dataset.features.astype(object).fillna("").to_dict("list") == {
        "x": [1, 4, 2.5, 7],
        "late": ["", "", "u", "v"],
        "site": ["north", "north", "south", "south"],
    }
    assert list(dataset.notes.dropped) == ["tags"]


def test_parts_whose_types_differ_lose_no_value(load, tmp_path):
    parts = {
        "0.parquet": {"code": [7, 8], "key": [2**60 + 1, 2**60 + 2]},
        "1.parquet": {"code": ["x", "z"], "key": [1.0, 2.0]},
    }
    dataset = load(write_parts(tmp_path, parts), id="key")
    assert dataset.features["code"].tolist() == ["7", "8", "x", "z"]
    assert dataset.roles.ids.tolist() == [str(2**60 + 1), str(2**60 + 2), "1", "2"]


@pytest.mark.parametrize("ages", [["31", "45", "27", "45"], ["young", "old", "old", "young"]])
@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ({"target": "Q2"}, ["Q1"]),
        ({"target": "last"}, ["Q1"]),
        ({"target": "Q2", "header": 1}, ["Q1"]),
        ({"target": "Would you return?"}, ["How old are you?"]),
    ],
)
def test_a_survey_with_three_header_rows(load, ages, keys, names):
    text = io.StringIO()
    top = [["Q1", "Q2"], ["How old\nare you?", "Would you return?"]]
    top.append([json.dumps({"ImportId": f"QID{at}"}) for at in (1, 2)])
    csv.writer(text).writerows([*top, *zip(ages, ["Yes", "No", "No", "Yes"], strict=True)])
    dataset = load(text.getvalue(), **keys)
    assert (dataset.target.classes, dataset.y.tolist()) == (("No", "Yes"), [1, 0, 0, 1])
    assert list(dataset.features) == names
    assert "2 more header rows" in dataset.notes.repairs[0].message


def test_rows_that_all_hold_json_are_data(load):
    text = io.StringIO()
    rows = [[json.dumps({"a": at % 3}), json.dumps({"b": at % 2})] for at in range(8)]
    csv.writer(text).writerows([["x", "y"], *rows])
    assert len(load(text.getvalue())) == 8


@pytest.mark.parametrize("kind", ["real", "NUMERIC", "integer [0,23]"])
def test_an_arff_number_with_a_leading_zero(load, kind):
    top = f"@relation r\n@attribute hour {kind}\n@attribute y {{a,b}}\n@data\n"
    read = load(top + "06,a\n00,b\n11,a\n?,b\n").features["hour"]
    np.testing.assert_array_equal(read, [6, 0, 11, np.nan])


def test_a_stata_file_whose_unused_byte_is_set(load, clean):
    stream = io.BytesIO()
    clean.drop(columns="city").to_stata(stream, write_index=False, version=114)
    content = stream.getvalue()[:3] + b"\1" + stream.getvalue()[4:]
    expected = pd.read_stata(io.BytesIO(content))
    assert load(content).features["amount"].tolist() == expected["amount"].tolist()
