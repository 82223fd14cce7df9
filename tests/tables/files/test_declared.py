"""What a file declares is believed before anything is guessed."""

import datetime as dt
import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from evalcore.core.errors import InputError
from tests.tables.files.test_formats import workbook

ARFF = "@relation r\n@attribute x numeric\n@attribute y {}\n@data\n{}"


def edited(content, edit):
    book, saved = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    edit(book)
    book.save(saved)
    return saved.getvalue()


def classes(dataset):
    return [dataset.target.classes[at] for at in dataset.y]


def test_a_stored_index_is_no_feature_unless_it_is_named(load, clean, assert_clean):
    assert_clean(load(clean.set_axis([9, 3, 40, 7, 1, 8]).to_parquet()))
    keyed = clean.set_axis(pd.Index([*"abcdef"], name="key")).to_parquet()
    assert_clean(load(keyed))
    assert load(keyed, id="key").roles.ids.tolist() == [*"abcdef"]


def test_a_nested_column_does_not_shift_the_others(load):
    frame = pd.DataFrame({"a": [{"b": 1}] * 4, "a.b": [1.5, 2, 7, 2], "y": [*"abab"]})
    assert classes(load(frame.to_parquet())) == [*"abab"]


def test_a_folder_of_parquet_parts(load, clean, assert_clean, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    with pytest.raises(InputError, match="no Parquet in it"):
        load(folder)
    for at in (0, 3):
        clean[at : at + 3].to_parquet(folder / f"part-{at}.parquet", index=False)
    (folder / "_SUCCESS").touch()
    assert_clean(load(folder))
    clean.to_parquet(tmp_path / "by_city", partition_cols=["city"], index=False)
    assert sorted(load(tmp_path / "by_city").features["city"]) == sorted(clean["city"])


@pytest.mark.parametrize("kind", ["dta", "sav", "xport"])
def test_stata_spss_and_sas(load, clean, assert_clean, tmp_path, kind):
    labelled = {"variable_value_labels": {"y": {0: "no", 1: "yes"}}} if kind != "xport" else {}
    frame = clean.assign(y=(clean["y"] == "yes").astype(int)) if labelled else clean
    getattr(pyreadstat, f"write_{kind}")(frame, path := tmp_path / "table", **labelled)
    assert_clean(load(path))
    with pytest.raises(InputError, match="cannot be read"):
        load(path.read_bytes()[:100])


def test_declared_classes_are_not_merged(load):
    labels = ["Ab", "ab", "AB"] * 2
    rows = "\n".join(f"{at / 3},{label}" for at, label in enumerate(labels))
    assert classes(load(ARFF.format("{Ab,ab,AB}", rows))) == labels
    frame = pd.DataFrame({"x": [0.5, 2, 2, 3, 1, 9], "y": pd.Categorical(labels)})
    assert classes(load(frame.to_parquet())) == labels
    with pytest.raises(InputError, match=r"'aB' at line 5 .* declared values of 'y'"):
        load(ARFF.format("{Ab,ab}", "1,aB\n2,ab"))


def test_arff_comments_and_sparse_rows(load):
    read = load(ARFF.format("{a,'b%'}", "1.5,a % checked\n% 3,a\n{1 'b%'}\n{0 2}\n?,'b%'"))
    assert classes(read) == ["a", "b%", "a", "b%"]
    np.testing.assert_array_equal(read.features["x"], [1.5, 0, 2, np.nan])
    with pytest.raises(InputError, match=r"Line 5 .* has a weight"):
        load(ARFF.format("{a,b}", "1,a,{5}"))


def test_a_hidden_sheet_is_read_only_by_name(load, clean, assert_clean):
    old = [["x", "y"], *([at % 5, "ab"[at % 2]] for at in range(30))]
    both = workbook(old=old, now=[clean.columns, *clean.itertuples(index=False)])
    content = edited(both, lambda book: setattr(book["old"], "sheet_state", "hidden"))
    assert_clean(load(content))
    assert len(load(content, sheet="old")) == 30


def test_a_date_out_of_range_is_a_message_alone(load, capfd):
    content = workbook(data=[["x", "y"], [-1e30, "a"], [2, "b"]])
    content = edited(content, lambda book: setattr(book.active["A2"], "number_format", "d-m-yy"))
    with pytest.raises(InputError, match="out of range"):
        load(content)
    assert capfd.readouterr().err == ""


def test_cells_far_from_the_table_cost_nothing(load, clean, assert_clean):
    def stray(book):
        book.active["AU1048576"] = "x"
        book.active["XFD1048000"].number_format = "0.00"

    read = load(edited(workbook(data=[clean.columns, *clean.itertuples(index=False)]), stray))
    assert_clean(read)
    assert "AU1048576" in read.notes.repairs[0].message


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("as_time", [False, True])
def test_durations_and_times_of_day_are_seconds(load, kind, as_time):
    seconds = [26_456, 5, 86_399, 3_600, 61, 7_000]
    spans = [dt.timedelta(seconds=each) for each in seconds]
    cells = [(dt.datetime(2020, 1, 1) + span).time() for span in spans] if as_time else spans
    frame = pd.DataFrame({"x": cells, "y": [*"ababab"]})
    content = {
        "csv": lambda: frame.to_csv(index=False),
        "xlsx": lambda: workbook(data=[["x", "y"], *zip(cells, "ababab", strict=True)]),
        "parquet": frame.to_parquet,
    }[kind]()
    assert load(content).features["x"].tolist() == seconds


def test_years_and_months_are_in_calendar_order_or_refused(load):
    months = ["2022.1", "2022.5", "2022.10", "2022.11", "2023.1"]
    frame = pd.DataFrame({"month": months, "x": [1, 5, 2, 2, 3], "y": [*"ababa"]})
    assert (np.diff(load(frame.to_csv(index=False), time="month").roles.times) > 0).all()
    with pytest.raises(InputError, match="January or October"):
        load(frame.astype({"month": float}), time="month")


@pytest.mark.parametrize("second", ["", ",Response,Tea,Milk,Juice,Beer,Response\n"])
def test_a_survey_whose_options_have_blank_names(load, second):
    answers = ["11,Yes,Tea,Milk,Juice,Beer,Yes", "52,No,Tea,,Juice,,No", "37,No,,Milk,,Beer,No"]
    text = f"Person,Cook?,Drinks?,,,,Again?\n{second}" + "\n".join(answers * 2)
    assert classes(load(text, target="Again?")) == ["Yes", "No", "No"] * 2
