import datetime as dt
import decimal
import io
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evalcore import tables
from evalcore.checks.registry import checks_for
from evalcore.core.errors import InputError
from evalcore.core.seam.registry import PROBLEMS
from evalcore.tables.assembly.loading import FINDING_CODES


@pytest.fixture
def labelled(load):
    def labelled(labels, **keys):
        return load("x,y\n" + "".join(f"{n}.5,{label}\n" for n, label in enumerate(labels)), **keys)

    return labelled


@pytest.mark.parametrize(
    ("labels", "classes", "y"),
    [
        (["10", "2", "-1"] * 2, ("-1", "2", "10"), [2, 1, 0] * 2),
        (["1", "1.0", "0.0"], ("0", "1"), [1, 1, 0]),
        (["1", "2", "other"] * 2, ("1", "2", "other"), [0, 1, 2] * 2),
        (["None", "NA", "Some"], ("NA", "None", "Some"), [1, 0, 2]),
        (["01", "02", "01"], ("01", "02"), [0, 1, 0]),
        (["Yes", "yes ", "Yes", "No"], ("No", "Yes"), [1, 1, 1, 0]),
        (["0.5", "1.5"], ("0.5", "1.5"), [0, 1]),
    ],
)
def test_labels_stay_labels(labelled, labels, classes, y):
    dataset = labelled(labels)
    assert (dataset.target.classes, dataset.y.tolist(), dataset.y.dtype) == (classes, y, np.int64)


def test_merged_labels_raise_a_finding_unless_they_are_yes_and_no(labelled):
    assert [f.code for f in labelled(["Aa", "AA", "Aa", "Bb"]).notes.findings] == [
        "label_spellings"
    ]
    notes = labelled(["Yes", "YES", "Yes", "No"]).notes
    assert not notes.findings and [repair.code for repair in notes.repairs] == ["merged_spellings"]


@pytest.mark.parametrize(
    ("labels", "wanted", "positive"),
    [
        (["1", "1", "0"], None, "1"),
        (["是", "是", "否"], None, "是"),
        (["TRUE", "TRUE", "FALSE"], None, "TRUE"),
        (["cat", "dog", "dog"], None, "cat"),
        (["cat", "dog", "dog"], "DOG", "dog"),
        (["1", "0"], 0.0, "0"),
        (["Yes", "No"], True, "Yes"),
        (["Yes", "No"], False, "No"),
        (["01", "02"], 2, "02"),
    ],
)
def test_the_positive_class(labelled, labels, wanted, positive):
    target = labelled(labels, positive=wanted).target
    assert target.classes[target.positive] == positive


def test_whole_numbers_say_which_problem_they_were_taken_for(labelled):
    few, many = labelled([1, 2, 3] * 4), labelled([*range(30)] * 2)
    assert (few.target.problem, many.target.problem) == ("multiclass", "regression")
    assert "Override with --problem regression" in few.notes.decisions[-1]
    assert labelled([1, 2, 3] * 4, problem="regression").y.tolist() == [1, 2, 3] * 4
    assert len(labelled([*range(30)] * 2, problem="multiclass").target.classes) == 30


@pytest.mark.parametrize("good", [("1.5", "2.5", "4"), ("0", "1", "0")])
def test_rows_without_a_target_are_left_out_and_counted(labelled, good):
    dataset = labelled([good[0], "", "inf", good[1], "NA", good[2], "?"])
    assert dataset.rows.tolist() == [0, 3, 5]
    assert dataset.features["x"].tolist() == [0.5, 3.5, 5.5]
    assert [(r.code, r.count) for r in dataset.notes.repairs] == [("missing_target", 4)]


@pytest.mark.parametrize(
    ("labels", "keys", "cause"),
    [
        (["a", "a", ""], {}, "only one class"),
        (["", ""], {}, "No row"),
        (["a", "b"], {"target": "yy"}, "Did you mean 'y'"),
        (["a", "b"], {"positive": "c"}, "'c' is not a class"),
        (["1", "2"], {"positive": "yes"}, "'yes' is not a class"),
        (["a", "b", "c"], {"positive": "c"}, "3 classes"),
        (["a", "b", "c"], {"problem": "binary"}, "3 classes"),
        (["a", "b"], {"problem": "regression"}, "needs numbers"),
        (["a", "b"], {"drop": "x"}, "no feature"),
        (["a", "b"], {"features": "x,y"}, "is the target"),
        (["a", "b"], {"group": "y"}, "both the target"),
        (["a", "b"], {"drop": "z"}, "'z' is not in"),
        ([f"n{n}" for n in range(50)], {}, "50 different labels"),
        ([f"n{n}" for n in range(501)] * 3, {}, "limit is 500"),
    ],
)
def test_bad_input(labelled, labels, keys, cause):
    with pytest.raises(InputError, match=cause):
        labelled(labels, **keys)


ROLES = """\
key,who,part,day,same,void,x,note,y
1.0,007,1,2024-03-01,k,,1.5,a,no
2.0,7,2,2024-01-01,k,,2.5,b,yes
3.0,NA,1,2024-04-01,k,,3.5,a,no
9007199254740993,007,2,2024-02-01,k,,,b,yes
"""


def test_roles_and_reasons(load):
    keys = {"id": "key", "group": "WHO", "fold": "part", "time": "day"}
    dataset = load(ROLES, drop="note", **keys)
    assert dataset.roles.ids.tolist() == ["1", "2", "9007199254740993"]
    assert dataset.roles.groups.tolist() == ["007", "7", "007"]
    assert dataset.roles.folds.tolist() == ["1", "2", "2"]
    assert dataset.roles.times.argsort().tolist() == [1, 2, 0]
    assert list(dataset.notes.dropped.values()) == [
        *(f"the {role} column" for role in keys),
        *("constant", "empty", "listed in drop"),
    ]
    assert ("missing_group", 1) in [(r.code, r.count) for r in dataset.notes.repairs]
    listed = load(ROLES, features="x,day", **keys)
    assert list(listed.features) == ["day", "x"]
    assert "day" not in listed.notes.dropped


def test_time_as_quarters_or_words(column):
    assert column(["2021Q1", "2020 Q4"], time="x").roles.times.argsort().tolist() == [1, 0]
    with pytest.raises(InputError, match="neither dates nor numbers"):
        column(["spring", "autumn"], time="x")


def test_dropping_incomplete_and_repeated_rows(load):
    text = "x,k,y\n1,u,a\n,w,c\n1,u,a\n1,u,b\n2,v,b\n"
    dataset = load(text, missing="drop", duplicates="drop")
    assert dataset.rows.tolist() == [0, 3, 4]
    assert dataset.target.classes == ("a", "b")
    assert dataset.features["k"].cat.categories.tolist() == ["u", "v"]
    assert {r.code: r.count for r in dataset.notes.repairs} == {
        "incomplete_rows": 1,
        "duplicate_rows": 1,
    }


def test_a_test_file_is_typed_with_the_first(load, tmp_path):
    test = tmp_path / "test.parquet"
    more = {"Y": [1.0, None, 0.0], "code": ["02", "9", "9"], "x": [7, 8, 9], "id": [1, 2, 3]}
    pd.DataFrame(more).to_parquet(test)
    train = "id,x,code,y\n1,1.5,9,0\n2,2.5,10,1\n3,3.5,9,1\n"
    dataset = load(train, test_data=str(test))
    assert dataset.rows.tolist() == [0, 1, 2, 3, 5]
    assert dataset.roles.in_test_file.tolist() == [False] * 3 + [True] * 2
    assert dataset.y.tolist() == [0, 1, 1, 1, 0]
    assert dataset.features.to_dict("list") == {
        "x": [1.5, 2.5, 3.5, 7, 9],
        "code": ["9", "10", "9", "02", "9"],
    }
    pd.DataFrame(more).drop(columns="Y").to_parquet(test)
    with pytest.raises(InputError, match=r"test\.parquet lacks 'y'"):
        load(train, test_data=str(test))


def test_any_frame_works_and_is_not_changed(load):
    frame = pd.DataFrame(
        {
            0: [1.5, np.inf, 2.5],
            "flag": [True, False, True],
            "maybe": pd.array([True, None, False], dtype="boolean"),
            "whole": pd.array([1, None, 3], dtype="Int64"),
            "grade": pd.Categorical([3, 1, None]),
            "band": pd.cut([1, 5, 9], [0, 4, 10]),
            "mixed": [1, "2.5", None],
            "money": [decimal.Decimal("1.10"), None, decimal.Decimal(2)],
            "wait": pd.to_timedelta([1, 2, None], unit="min"),
            "when": pd.to_datetime(["2024-01-01 08:00", None, "2024-01-02 08:00"]).tz_localize(
                dt.timezone(dt.timedelta(hours=8))
            ),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "sparse": pd.arrays.SparseArray([0.0, 4.0, 0.0]),
            "small": np.array([1, 2, 2], "float16"),
            "odd": [1j, 2j, 2j],
            "lists": [[1], [], [2]],
            7: [True, False, True],
        }
    ).set_axis(["b", "a", "a"])
    before = frame.copy(deep=True)
    dataset = load(frame, target=7)
    pd.testing.assert_frame_equal(frame, before)
    features = dataset.features
    numbers = features[["0", "whole", "mixed", "money", "wait", "sparse", "small"]].T
    nan = np.nan
    expected = [[1.5, nan, 2.5], [1, nan, 3], [1, 2.5, nan], [1.1, nan, 2], [60, 120, nan]]
    np.testing.assert_array_equal(numbers, [*expected, [0, 4, 0], [1, 2, 2]])
    assert features["grade"].cat.categories.tolist() == ["1", "3"]
    assert features["band"].tolist() == ["(0, 4]", "(4, 10]", "(4, 10]"]
    assert features["maybe"].isna().tolist() == [False, True, False]
    assert features["when"][0].isoformat() == "2024-01-01T08:00:00+08:00"
    assert features["month"][0] == pd.Timestamp("2024-01-01")
    assert list(dataset.notes.dropped) == ["lists"]
    assert dataset.target.classes[dataset.target.positive] == "True"
    pd.testing.assert_frame_equal(dataset.raw.conform(frame).reset_index(drop=True), features)


def test_values_that_arrow_would_alter(load):
    days = [dt.date(2024, 1, 1), dt.datetime(2024, 1, 1, 10)]
    cut = pd.Series(["cut \ud83d", "whole"], dtype=object)
    dataset = load({"day": days, "cut": cut, "y": np.array([0.1, 0.2], "float32")})
    assert dataset.features["day"].dt.hour.tolist() == [0, 10]
    assert dataset.features["cut"].tolist() == ["cut ?", "whole"]
    assert dataset.target.classes == ("0.1", "0.2")


def test_a_large_table_reads_as_pandas_reads_it(load):
    rng = np.random.default_rng(0)
    size = 150_000
    frame = pd.DataFrame({"x": rng.normal(size=size), "k": rng.choice(list("uvw"), size)})
    frame = frame.assign(n=rng.integers(9, size=size), y=rng.integers(2, size=size))
    dataset = load(frame.to_csv() + f"{size},oops,u,1,1\n")
    expected = frame.drop(columns="y").astype({"k": "category", "n": float})
    pd.testing.assert_frame_equal(dataset.features[:-1], expected, check_exact=True)
    assert "at line 150002" in dataset.notes.findings[-1].message


def test_every_finding_code_is_declared():
    folder = Path(tables.__file__).parent
    files = [*folder.rglob("*.py"), *folder.with_name("problems").rglob("*.py")]
    source = "".join(file.read_text("utf-8") for file in files)
    warned = set(re.findall(r'warn\(\s*"(\w+)"', source))
    checks = [check for kind in PROBLEMS.values() for check in checks_for(kind)]
    of_checks = {code for check in checks for code in check.codes}
    assert warned - of_checks <= set(FINDING_CODES) <= warned


def test_the_fingerprint_follows_every_value(load, clean):
    clean = clean.assign(who=list("aabbcc"), day=[1, 2, 3, 4, 5, 7])
    frames = [clean]
    for name in clean:
        frames.append(clean.copy())
        frames[-1].loc[1, name] = clean.loc[0 if name != "who" else 2, name]
    prints = [load(frame, group="who", time="day").fingerprint for frame in [*frames, clean]]
    assert len(set(prints)) == len(frames)
    assert prints[0] == prints[-1]


RAW = """\
zip,price,day,pain,ok,y
02134,"$1,200.50",31/01/2024,None,TRUE,a
10001,$3,01/02/2024,Mild,FALSE,b
02134,?,02/03/2024,Severe,TRUE,a
"""


def test_conform_reads_plain_pandas_rows_as_the_table_was_read(load):
    dataset = load(RAW)
    conform = pickle.loads(pickle.dumps(dataset.raw.conform))
    raw = pd.read_csv(io.StringIO(RAW))
    pd.testing.assert_frame_equal(conform(raw.iloc[:, ::-1].assign(more=1)), dataset.features)
    for row in range(3):
        pd.testing.assert_frame_equal(conform(raw.iloc[[row]]), dataset.features.iloc[[row]])
    assert conform(raw.assign(pain="Awful"))["pain"].tolist() == ["Awful"] * 3
    with pytest.raises(InputError, match="lack 'price'"):
        conform(raw.drop(columns="price"))


def test_conform_without_a_header(load, clean):
    text = clean.to_csv(index=False, header=False)
    dataset = load(text, target="last")
    raw = pd.read_csv(io.StringIO(text), header=None)
    pd.testing.assert_frame_equal(dataset.raw.conform(raw), dataset.features)


def test_repairs_of_a_wide_table_are_summed(load):
    frame = pd.DataFrame(np.tile([[1.5], [np.nan], [2.5]], 150)).assign(y=["a", "b", "a"])
    repairs = load(frame).notes.repairs
    assert len(repairs) < 50
    assert sum(repair.count for repair in repairs) == 150
