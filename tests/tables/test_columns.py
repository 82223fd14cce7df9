import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from evalcore.core.errors import InputError
from evalcore.tables.cells.arrays import MISSING, distinct_text

MEASURED = [f"{n * 1.37:.2f}" for n in range(1, 41)]
NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,000", "7"], [1234.5, 12000, 7]),
        (["1,234", "950", "12,34,567"], [1234, 950, 1234567]),
        (["1.234,5", "12.000", "7"], [1234.5, 12000, 7]),
        (["1\u202f234,5", "12 000", "1'000"], [1234.5, 12000, 1000]),
        (["0,125", "1,250", "2"], [0.125, 1.25, 2]),
        (["$1,200.50", "-$3", "$-4", "0"], [1200.5, -3, -4, 0]),
        (["(2.5)", "3.5-", "−4", "+5"], [-2.5, -3.5, -4, 5]),
        (["１２．５", "1e3", ".5"], [12.5, 1000, 0.5]),
        (["50%", "12.5 %", "0"], [0.5, 0.125, 0]),
        (["5 kg", "7.5kg", "1 kg"], [5, 7.5, 1]),
        (["1", "?", "NA", "#N/A", " ", "-", "None", "2"], [1, *[NAN] * 6, 2]),
        (["1.5", "inf", "-Infinity", "2"], [1.5, NAN, NAN, 2]),
    ],
)
def test_numbers_as_people_write_them(column, cells, values):
    dataset = column(cells)
    np.testing.assert_array_equal(dataset.features["x"], values)
    assert dataset.notes.repairs
    assert not dataset.notes.findings


def test_a_mark_that_reads_either_way(column, load):
    cells = ["1.200", "950", "3.400"]
    assert column(cells).features["x"][0] == 1.2
    with pytest.raises(InputError, match=r"'1.200'.* lines 2 and 4 .*--decimal"):
        column(cells, separator=";")
    assert column(cells, separator=";", decimal="comma").features["x"][0] == 1200
    assert column(cells, separator=";", decimal="point").features["x"][0] == 1.2
    assert load("x;z;y\n1.200;0,5;a\n950;1,5;b\n").features["x"][0] == 1200


def test_dirty_cells_are_found_by_line(column):
    dataset = column([*MEASURED[:3], "about 4", *MEASURED[3:], "1.5k"], show_rows=True)
    assert np.flatnonzero(dataset.features["x"].isna()).tolist() == [3, 41]
    [finding] = dataset.notes.findings
    assert "'about 4' and '1.5k' at lines 5 and 43" in finding.message


def test_rare_numbers_among_many_gaps_are_numbers(column):
    values = column(["NA", "1.5", "2.5"] + ["NA"] * 3000).features["x"]
    assert values.dropna().tolist() == [1.5, 2.5]


def test_a_mark_of_ones_own(column):
    dataset = column(["1.5", "-999.0", "gone", "2"], na_values="-999,gone")
    np.testing.assert_array_equal(dataset.features["x"], [1.5, NAN, NAN, 2])
    assert not dataset.notes.findings


def test_a_frequent_word_among_measurements_is_missing(column):
    assert column(MEASURED + ["unknown"] * 30).features["x"].isna().sum() == 30


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001", "02134"],
        ["0", "1", "2", "3+"] * 5,
        ["12A", "12B", "14C"] * 2,
        ["1.2.10", "1.3.11", "2.1.12"],
        ["12345678901234567891", "12345678901234567892"] * 2,
        ["1E3", "2E5", "7A1", "7B2"] * 2,
        ["None", "Mild", "Severe"],
        ["NA", "EU", "APAC", *["EU"] * 20],
        ["NA", "Europe", "Asia"],
        ["18-25", "26-35", "36-45"],
    ],
)
def test_codes_and_levels_stay_as_written(column, cells):
    assert column(cells).features["x"].tolist() == cells


def test_na_among_words_is_missing_where_the_table_says_so(column, load):
    assert column(["red", "blue"] * 9 + ["NA"]).features["x"].isna().sum() == 1
    assert column(["yes", "no", "NA"]).features["x"].isna().sum() == 1
    assert load("n,x,y\nNA,NA,a\n1,red,b\n3,blue,a\n").features["x"].isna().sum() == 1
    assert "NA" in column(["yes", "no", "NA"], types={"x": "categorical"}).features["x"].tolist()


def test_spellings_of_a_level_are_merged_and_counted(column):
    cells = ["Café", "Café", "CAFÉ", "Cafe\u0301", " Café.", "Ｃafé", "Bar"]
    dataset = column(cells)
    assert dataset.features["x"].tolist() == ["Café"] * 6 + ["Bar"]
    assert [(r.code, r.count) for r in dataset.notes.repairs] == [("merged_spellings", 3)]
    genes = column(["AA", "Aa", "aa"], types={"x": "categorical"})
    assert genes.features["x"].tolist() == ["AA", "Aa", "aa"]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y"),
        *("%d %B %Y", "%b %d, %Y", "%Y年%m月%d日", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M"),
        *("%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %I:%M %p", "%Y-%m-%d %H:%M:%S UTC"),
    ],
)
def test_dates(column, form):
    moments = pd.to_datetime(["2024-01-31 00:30", "2023-02-03 12:05", "2024-12-01 17:45"])
    expected = moments if "%M" in form else moments.normalize()
    expected = expected.tz_localize("UTC") if form.endswith(("Z", "UTC")) else expected
    assert column([m.strftime(form) for m in moments]).features["x"].tolist() == list(expected)


@pytest.mark.parametrize("cells", [[45292, 45322], [20240101, 20240131]])
def test_numbers_under_the_name_of_a_date(column, cells):
    expected = [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-31")]
    assert column(cells, name="order_date").features["order_date"].tolist() == expected
    assert column(cells, types={"x": "datetime"}).features["x"].tolist() == expected
    assert column(cells).features["x"].tolist() == cells


def test_day_or_month_is_asked_for(column):
    cells = ["01/02/2024", "02/01/2024", "03/01/2024"]
    dataset = column(cells)
    assert "x" in dataset.notes.dropped
    assert "--date-format %d/%m/%Y" in dataset.notes.findings[0].remedy
    for keys in ({"time": "x"}, {"features": "x"}):
        with pytest.raises(InputError, match="day and month"):
            column(cells, **keys)
    assert column(cells, date_format="%d/%m/%Y").features["x"][0] == pd.Timestamp("2024-02-01")
    assert column(cells, time="x", date_format="%d/%m/%Y").roles.times.argsort().tolist() == [
        1,
        2,
        0,
    ]
    assert column(cells[1:], time="x").roles.times.argsort().tolist() == [0, 1]
    with pytest.raises(InputError, match="not a date format"):
        column(cells, date_format="%Q")


def test_one_late_date_settles_day_and_month(column):
    dataset = column(["01/02/2024", "03/04/2024"] * 700 + ["01/02/2024", "12/25/2024"])
    assert dataset.features["x"][0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize("sentence", ["the parcel came {} days late", "包裹晚了{}天才送到我家里"])
def test_free_text(column, sentence):
    dataset = column([sentence.format(n) for n in range(30)] + [None])
    assert (dataset.types["x"], dataset.features["x"].dtype) == ("text", "str")
    assert dataset.features["x"].isna().sum() == 1
    assert any("TF-IDF" in decision for decision in dataset.notes.decisions)


def test_types_override(column):
    assert column(["01", "02"], types={"X": "numeric"}).features["x"].tolist() == [1, 2]
    assert column([1.0, 2.0], types={"x": "categorical"}).features["x"].tolist() == ["1", "2"]
    assert column(["a", "b"], types={"x": "text"}).types["x"] == "text"
    for kind in ("numeric", "datetime"):
        with pytest.raises(InputError, match="'a' and 'b' at lines 2 and 3"):
            column(["a", "b"], types={"x": kind})


SHUFFLED = np.random.default_rng(0).permutation(100)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("", range(12)),
        ("编号", range(1, 6)),
        ("customerID", SHUFFLED * 977),
        ("instant", SHUFFLED[:20]),
        ("counter", SHUFFLED[:80] + 1000),
        ("email", [f"u{n}@example.org" for n in SHUFFLED]),
        ("ref", [f"{n:05}" for n in SHUFFLED]),
    ],
)
def test_identifiers_are_left_out_unless_listed(column, name, cells):
    dataset = column(list(cells), name=name)
    name = name or "Unnamed: 0"
    assert dataset.notes.dropped == {name: "identifier"}
    assert [(f.code, f.severity, f.columns) for f in dataset.notes.findings] == [
        ("identifier", "info", (name,))
    ]
    assert name in column(list(cells), name=name, features=[name]).features


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", range(100)),
        ("year", range(1950, 2020)),
        ("SeasonStart", range(1893, 2011)),
        ("sales_rank", SHUFFLED + 1),
        ("weight", SHUFFLED * 1.01),
        ("amount paid", SHUFFLED**2),
        ("price index", SHUFFLED**2),
        ("subject#", SHUFFLED // 5),
        ("patient_id", SHUFFLED // 2),
    ],
)
def test_what_only_resembles_an_identifier_stays(column, name, cells):
    assert name in column(list(cells), name=name).features


def test_a_lone_evenly_spaced_feature_stays(load):
    dataset = load({"id": range(50), "speed": range(50), "y": np.sin(range(50))})
    assert list(dataset.features) == ["speed"]


def test_times_of_two_and_of_three_parts_are_not_mixed(column):
    assert column(["59:50", "01:05", "7:00", "7:00"]).features["x"].tolist() == [3590, 65, 420, 420]
    assert column(["59:50", "1:00:03", "45:00", "1:15:00"] * 3).types["x"] == "categorical"


def test_a_bare_number_among_percentages(column):
    read = column([f"{at}%" for at in range(11, 40)] + ["10", "0"])
    np.testing.assert_allclose(read.features["x"][-3:], [0.39, np.nan, 0])
    assert "dirty_cells" in [found.code for found in read.notes.findings]


def test_birth_years_of_two_digits(column):
    [found] = column(["13/03/50", "25/12/85", "30/01/99", "13/03/50"]).notes.findings
    assert found.code == "ambiguous_dates" and "lines 2 and 5" in found.message


def test_a_note_quotes_a_cell_only_if_many_rows_share_it(column):
    [finding] = column([*MEASURED, "ask Ann Lee", *["unknown"] * 5]).notes.findings
    assert "'unknown' at lines 42, 43" in finding.message and "Ann" not in finding.message


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["4.10M", "501.24K", "3M", "12"], [4_100_000, 501_240, 3_000_000, 12]),
        (["$1.2B", "$350M", "-$2M", "$900"], [1.2e9, 350e6, -2e6, 900]),
        (["1.5m", "200k", "2bn", "0"], [1.5e6, 200e3, 2e9, 0]),
        (["950", "1.2K", "15K", "40"], [950, 1200, 15_000, 40]),
        (["3.5万", "1.2亿", "8000", "2万"], [35_000, 1.2e8, 8000, 20_000]),
        (["300K", "280K", "310 K", "275K"], [300, 280, 310, 275]),
        (["5m", "12m", "7m", "5m"], [5, 12, 7, 5]),
    ],
)
def test_thousands_and_millions(column, cells, expected):
    dataset = column(cells)
    assert dataset.features["x"].tolist() == expected
    alone = dataset.raw.conform(pd.DataFrame({"x": cells[:1], "other": 0}))
    assert alone["x"].tolist() == expected[:1]


def test_a_rare_k_in_a_target_and_a_column_of_m_alone(load):
    volumes = [f"{1 + at / 20:.2f}M" for at in range(98)] + ["501.24K", "673.80K"]
    dataset = load(pd.DataFrame({"x": ["2M", "3.5M"] * 50, "y": volumes}).to_csv(index=False))
    assert dataset.y.tolist() == [*range(1_000_000, 5_900_000, 50_000), 501_240, 673_800]
    assert dataset.features["x"][:2].tolist() == [2e6, 3.5e6]


@pytest.mark.parametrize("name", ["order_date", "YYYYMMDD"])
def test_eight_digits_are_dates_as_a_feature_and_as_the_time(column, name):
    days = pd.date_range("2023-12-25", periods=20)
    cells = days.strftime("%Y%m%d").tolist()
    assert column(cells, name=name).features[name].tolist() == days.tolist()
    timed = column(cells, name=name, time=name)
    assert timed.roles.dated and timed.roles.times.tolist() == [day.timestamp() for day in days]
    assert not column(cells, name=name, time=name, types={name: "numeric"}).roles.dated


def test_eight_digits_that_are_no_dates(column):
    assert column([20231101 + 7 * at for at in range(20)]).types["x"] == "numeric"
    assert column([45292, 45322], time="x", types={"x": "datetime"}).roles.dated


def test_a_dot_in_a_target_of_numbers_is_missing(load):
    read = load("x,y\n1.5,0\n2,1\n7,.\n4,0\n2,1\n")
    assert (read.target.classes, len(read)) == (("0", "1"), 4)


def test_levels_that_are_numbers_may_have_both_kinds_of_gap_in_several_row_groups():
    spellings, codes = distinct_text(pa.chunked_array([[1.0, None], [NAN, 2.5]]), MISSING)
    assert (spellings, codes.tolist()) == (["1", "2.5"], [0, -1, -1, 1])
