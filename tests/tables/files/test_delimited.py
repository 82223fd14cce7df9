import csv
import re

import pytest

from evalcore.core.errors import InputError
from evalcore.tables.cells import limits
from evalcore.tables.files import decoding


def insert(text, at, line):
    lines = text.splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]]) + "\n"


FORMS = {
    "crlf": (lambda t: t.replace("\n", "\r\n"), None),
    "cr": (lambda t: t.replace("\n", "\r"), None),
    "mixed line ends": (lambda t: t.replace("\n", "\r\n", 3), None),
    "no last line end": (str.rstrip, None),
    "byte order mark": (lambda t: "\ufeff" + t, None),
    "pipes": (lambda t: t.replace(",", "|"), None),
    "spaces around": (lambda t: t.replace(",", " , "), None),
    "decimal comma": (lambda t: t.replace(",", ";").replace(".", ","), "number_format"),
    "sep line": (lambda t: "sep=;\n" + t.replace(",", ";"), "title_rows"),
    "title": (lambda t: "Sales, by city\n\n" + t, "title_rows"),
    "padded title": (lambda t: "Sales,,,\n,,,\n" + t, "title_rows"),
    "comments": (lambda t: "# Exported: 2024\n# rows, 6\n" + t, "title_rows"),
    "group names": (lambda t: "Money,,Place,\n" + t, "title_rows"),
    "fence": (lambda t: f"```csv\n{t}```\n", "note_rows"),
    "units": (lambda t: insert(t, 1, "EUR,-,,"), "units_row"),
    "dashes for units": (lambda t: insert(t, 1, "-,-,,"), "units_row"),
    "blank line": (lambda t: insert(t, 3, ""), "empty_rows"),
    "line of spaces": (lambda t: insert(t, 3, "  "), "empty_rows"),
    "bare separators": (lambda t: t + ",,,\n,,,\n", "empty_rows"),
    "trailing separator": (lambda t: t.replace("\n", ",\n"), "empty_columns"),
    "trailing on rows": (lambda t: t.replace("\n", ",\n").replace(",\n", "\n", 1), "empty_columns"),
    "totals": (lambda t: t + "Total,1220,,\n", "total_row"),
    "footnote": (lambda t: t + "\nSource: our sales\n", "note_rows"),
    "padded footnote": (lambda t: t + "Source: our sales,,,\n", "note_rows"),
    "header again": (lambda t: insert(t, 4, t.split("\n")[0]), "repeated_header"),
    "header as comment": (lambda t: "# " + t, None),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_reads_as_the_clean_file(load, clean, assert_clean, form):
    change, repair = FORMS[form]
    dataset = load(change(clean.to_csv(index=False)), target="Y")
    assert_clean(dataset)
    assert list(dataset.features) == ["amount", "visits", "city"]
    assert (
        (repair in [r.code for r in dataset.notes.repairs]) if repair else not dataset.notes.repairs
    )


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_encodings(load, clean, assert_clean, encoding):
    dataset = load(clean.to_csv(index=False).encode(encoding))
    assert_clean(dataset)
    assert any("--encoding" in decision for decision in dataset.notes.decisions)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["是", "否"]),
        ("gbk", ["男", "女"]),
        ("gbk", ["北京", "上海"]),
        ("cp1252", ["Zürich", "Málaga"]),
        ("gbk", ["A型", "O型"]),
        ("cp1252", ["café", "été"]),
        ("cp1252", ["Größe", "groß"]),
        ("cp1252", ["don’t", "São Paulo"]),
    ],
)
def test_a_few_words_far_down_settle_the_encoding(load, encoding, words):
    text = "x,y\n" + "1,a\n2,b\n" * 2000 + "".join(f"3,{word}\n" for word in words)
    assert set(words) < set(load(text.encode(encoding)).target.classes)


def test_a_guess_from_one_accent_is_stated_and_can_be_overridden(load, clean, assert_clean):
    text = clean.to_csv(index=False).encode("cp1252")
    assert any("--encoding" in decision for decision in load(text).notes.decisions)
    assert_clean(load(text, encoding="cp1252"))


def test_utf16_without_its_mark_is_refused_with_the_remedy(load, clean, assert_clean):
    text = clean.to_csv(index=False).encode("utf-16-le")
    with pytest.raises(InputError, match="utf-16-le"):
        load(text)
    assert_clean(load(text, encoding="utf-16-le"))


def test_encoding_and_separator_can_be_set(load):
    text = "x:y\n1:да\n2:нет\n".encode("cp1251")
    assert load(text, encoding="cp1251", separator=":").target.classes == ("да", "нет")
    with pytest.raises(InputError, match=r"Line 2 .* not utf-8"):
        load(text, encoding="utf-8")
    with pytest.raises(InputError, match="not an encoding"):
        load(text, encoding="klingon")


def test_one_bad_byte_does_not_garble_a_utf8_file(load):
    with pytest.raises(InputError, match="--encoding"):
        load(("x,y\n" + "1,是\n2,否\n" * 10).encode() + b"3,\xe6\x98\n")


def test_quotes_after_spaces_and_aligned_columns(load, clean, assert_clean):
    text = clean.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
    assert_clean(load(text.replace(",", ", ")))
    assert_clean(load(text.replace(",", "   ")))


def test_line_breaks_and_quotes_inside_cells(load):
    dataset = load('x,y\n"a\nb",0\n5" disk,1\n"say ""hi""",1\n')
    assert dataset.features["x"].tolist() == ["a\nb", '5" disk', 'say "hi"']


@pytest.mark.parametrize("separator", [",", ";"])
def test_no_header(load, clean, assert_clean, separator):
    decimal = "," if separator == ";" else "."
    text = clean.to_csv(index=False, header=False, sep=separator, decimal=decimal)
    assert_clean(load(text, target="last"))
    assert_clean(load("\ufeff" + text, target="last"))
    assert_clean(load("Our sales\n" + text, target="column_4"))
    with pytest.raises(InputError, match="no header"):
        load(text, target="label")


def test_export_details_that_hold_numbers(load):
    text = "Exported,2024-01-01,\nRows,3,\n,,\nx,z,y\n1.5,1,a\n2.5,2,b\n3.5,1,a\n"
    assert list(load(text, target="last").features) == ["x", "z"]


def test_the_target_settles_a_tie_between_separators(load):
    assert list(load("a|b,y\nu|v,0\nw|v,1\n").features) == ["a|b"]


def test_labels_with_a_decimal_comma(load):
    assert load("x;y\n1,5;1,0\n2,5;0,0\n").target.classes == ("0", "1")


def test_header_of_a_table_of_words(load):
    rows = "red,round,p\nblue,flat,e\nred,flat,e\nblue,round,p\n"
    assert len(load(rows, target="last")) == 4
    assert len(load("colour,shape,kind\n" + rows, target="last")) == 4


def test_numbers_as_names(load):
    rows = "5,1,7,0\n2,8,3,1\n4,4,1,0\n"
    assert list(load("0,1,2,3\n" + rows, target="last").features) == ["0", "1", "2"]
    assert list(load("400.5,410,7,y\n" + rows).features) == ["400.5", "410", "7"]
    assert list(load("9,5,7,3\n" + rows, target="3", header=1).features) == ["9", "5", "7"]
    assert len(load("0,1,2,1\n" + rows, target="last", header=0)) == 4


def test_row_names_as_r_writes_them(load):
    dataset = load('"x" "y"\n"1" 0.5 "a"\n"2" 0.7 "b"\n"3" 0.1 "a"\n')
    assert dataset.features.to_dict("list") == {"x": [0.5, 0.7, 0.1]}


def test_repeated_names(load):
    assert list(load("x,x,x.1,y\n1,2,3,a\n4,5,7,b\n").features) == ["x", "x.2", "x.1"]


def test_totals_without_a_label_and_a_level_named_total(load):
    rows = "".join(f"k{n % 3},{n + 0.5},{n * n}\n" for n in range(12))
    assert len(load(f"kind,x,y\n{rows},72,506\n")) == 12
    assert len(load(f"kind,x,y\n{rows},70,506\n")) == 13
    assert len(load(f"kind,x,y\n{rows}total,3,9\n")) == 13


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b,y\n", "a header but no rows"),
        ("a,b,y\n1,2,u\n3,4\n5,6,v\n7,8,u\n", "Line 3 of table.csv has 2 cells"),
        ("a,b,y\n1,2,u\n3,4,5,v\n5,6,v\n7,8,u\n", "Line 3 of table.csv has 4 cells"),
        ("a,b,y\n1,2\n3,4,u\n5,6,v\n7,8,u\n", "Line 2 of table.csv has 2 cells"),
        ("a,b,y\n1,2,u\n3,4,v\n5,", "cut short"),
        ('a,b,y\n1,2,u\n3,4,v\n5,6,"v', "Line 4 of table.csv opens a quote"),
        ('a,b,y\n1,2,u\n3,4,"v\n5,6,v\n7,8,u\n', "Line 3 of table.csv opens a quote"),
        ('a,b,y\n1,2,u\n3,4,"v\n5,6,v\n7,8,"u"\n1,1,v\n', "Line 3 of table.csv opens a quote"),
        ("a,y\n1,5,u\n2,5,v\n1,7,u\n", "Line 2 of table.csv has 3 cells"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 8, "binary file"),
        (bytes(2000), "binary file"),
        ("<!DOCTYPE html><html>Sign in</html>", "web page"),
        ("y\n1\n0\n", "no feature"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_broken_file_names_its_cause(load, content, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        load(content)


def test_limits(load, monkeypatch):
    with pytest.raises(InputError, match="limit is 50,000"):
        load(",".join(["c"] * 50_001) + "\n" + ",".join(["1"] * 50_001))
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="100 cells"):
        load("x,y\n" + "1,2\n" * 60)
    monkeypatch.setattr(decoding, "MAX_LINE", 100)
    with pytest.raises(InputError, match=r"Line 2 .* longer"):
        load("x,y\n" + "1" * 200)


@pytest.mark.parametrize("late", ["1.25", "", "?", "oops", "inf"])
def test_a_large_file_reads_the_same_with_and_without_its_shortcut(load, monkeypatch, late):
    rows = [f"{i / 7:.4f},{i % 60}.10,{i % 2}" for i in range(400)]
    text = "\n".join(["size,version,y", *rows, ",,", f"{late},1.1,0", ""])
    plain = load(text, types={"version": "categorical"})
    monkeypatch.setattr("evalcore.tables.files.delimited._LARGE", 0)
    quick = load(text, types={"version": "categorical"})
    assert (quick.fingerprint, quick.notes.repairs) == (plain.fingerprint, plain.notes.repairs)
    assert quick.features["size"][7] == 1


@pytest.mark.parametrize("words", ["是否", "男女", "高低", ("正常", "异常")])
@pytest.mark.parametrize("rows", [50, 1000])
def test_a_few_chinese_words_among_many_numbers(load, words, rows):
    text = "x,y\n" + "".join(f"{at * 1.37:.2f},{words[at % 2]}\n" for at in range(rows))
    assert set(load(text.encode("gbk")).target.classes) == set(words)
