"""`foldwise predict`."""

import csv
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import evalcore
from evalcore.handover import settling
from evalcore.tables.files import blocks
from tests import samples
from tests.commands import invoke
from tests.handover.tables import customers, predicted, saving

COLUMNS = ["key", "x", "visits", "plan", "member", "joined"]
NEW = customers(60, seed=1)[COLUMNS]


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    home = tmp_path_factory.mktemp("predict")
    customers()[[*COLUMNS, "left"]].to_csv(home / "shop.csv", index=False, sep="|")
    return saving(run, home / "shop.csv", id="key", threshold=0.2).save(home / "reports")


def written(frame, path, **how):
    frame.to_csv(path, index=False, **how)
    return path


def test_a_name_a_folder_and_a_file_give_the_models_answers(folder, tmp_path):
    model, table = (
        pickle.loads((folder / "model.pkl").read_bytes()),
        written(NEW, tmp_path / "n.csv"),
    )
    for given in ("shop", folder, shutil.copy(folder / "model.pkl", tmp_path / "live.pkl")):
        done = invoke(
            "predict", given, table, "--to", tmp_path / "p.csv", "--out", folder.parents[1]
        )
        assert (done.exit_code, done.stderr) == (0, "")
        found = pd.read_csv(tmp_path / "p.csv", dtype={"key": "str"})
        assert [*found] == ["row", "key", "prediction", "p:gone", "p:stayed"]
        assert found.key.tolist() == NEW.key.tolist() and found.row.tolist() == [*range(60)]
        np.testing.assert_allclose(found.iloc[:, 3:], model.predict_proba(NEW), rtol=1e-9)
        assert ((found.prediction == "gone") == (found["p:gone"] >= 0.2)).all()


def test_the_pipeline_is_stored_told_of_and_pruned_with_the_run(folder, tmp_path):
    stored = json.loads((folder / "result.json").read_text())["pipeline"]
    assert (folder / stored["file"]).is_file() and stored["read_csv"] == {"sep": "|"}
    assert "pandas.read_csv(file, sep=" in (folder / "report.html").read_text()
    shutil.copytree(folder.parents[1], tmp_path / "reports")
    assert not invoke("history", "--keep", 0, "--out", tmp_path / "reports").exit_code
    assert not [*tmp_path.rglob("*.pkl")]


def test_a_file_saved_another_way_gives_the_same(folder, tmp_path):
    expected = predicted(folder, written(NEW, tmp_path / "plain.csv"))
    german = NEW.assign(joined=pd.to_datetime(NEW.joined).dt.strftime("%d.%m.%Y"))
    written(german, tmp_path / "a.csv", sep=";", decimal=",", encoding="cp1252")
    written(NEW.iloc[:, ::-1], tmp_path / "b.tsv.gz", sep="\t", encoding="utf-16")
    NEW.assign(joined=pd.to_datetime(NEW.joined)).to_parquet(
        tmp_path / "c.parquet", row_group_size=7
    )
    NEW.to_json(tmp_path / "d.jsonl", orient="records", lines=True)
    for name in ("a.csv", "b.tsv.gz", "c.parquet", "d.jsonl"):
        pd.testing.assert_frame_equal(predicted(folder, tmp_path / name), expected, obj=name)


def test_blocks_change_neither_answers_nor_warnings(folder, tmp_path, monkeypatch):
    new = NEW.astype(object)
    new.loc[[5, 6, 50], "plan"], new.loc[[3, 59], "x"], new.loc[9] = "gold", "soon", None
    new.loc[41, "visits"], new.loc[20:30, "joined"] = -9999, "03/04/2023"
    table, outcomes = written(new, tmp_path / "new.csv"), []
    monkeypatch.setattr(settling, "_SAMPLE_ROWS", 30)
    for cells in (10_000, 6 * 11):
        monkeypatch.setattr(blocks, "BLOCK_CELLS", cells)
        done = invoke("predict", folder, table, "--to", tmp_path / "p.csv")
        outcomes.append((done.stderr, (tmp_path / "p.csv").read_text()))
    assert len(set(outcomes)) == 1
    assert (
        done.stderr.count("In 3 of 60 rows, 'plan'") == done.stderr.count("2 of 60 rows, 'x'") == 1
    )
    new.loc[41, "visits"] = None
    found, blank = pd.read_csv(tmp_path / "p.csv"), predicted(folder, written(new, table))
    assert len(found) == 60 and found["p:gone"].tolist() == blank["p:gone"].tolist()


def test_ids_stay_as_written_and_are_no_formulas(folder, tmp_path):
    ids = ["007", "1e5", "-5", "NA", "张三", 'a,"b"\nc', "=1+1", "@x", "-2+3"]
    predicted(folder, written(NEW.head(9).assign(key=ids), tmp_path / "new.csv"))
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["key"] for row in csv.DictReader(file)] == [*ids[:6], "'=1+1", "'@x", "'-2+3"]


def test_bad_input_is_refused_and_nothing_is_lost(folder, tmp_path):
    (to := tmp_path / "p.csv").write_text("earlier")
    shutil.copytree(folder, bare := tmp_path / "bare", ignore=shutil.ignore_patterns("*.pkl"))
    good = written(NEW, tmp_path / "good.csv").read_bytes()
    (tmp_path / "cut.csv").write_bytes(good + b"0061,1.5")
    # Its end is never reached, or that would be the complaint.
    lacking = NEW.drop(columns="x").to_csv(index=False).encode() * 300 + b"\xff\0\x81" * 9
    (tmp_path / "lacking.csv").write_bytes(lacking)
    for arguments, words in [
        ((folder, tmp_path / "lacking.csv", "--encoding", "utf-8", "--to", to), "lacks 'x'"),
        ((folder, tmp_path / "cut.csv", "--to", to), "cut short"),
        ((bare, tmp_path / "good.csv", "--to", to), "--save-model"),
        (("shopp", tmp_path / "good.csv", "--to", to, "--out", folder.parents[1]), "'shop'"),
        ((folder / "pipeline.pkl", tmp_path / "good.csv", "--to", to), "not a run's model.pkl"),
        ((folder, tmp_path / "good.csv", "--to", tmp_path / "good.csv"), "another --to"),
    ]:
        done = invoke("predict", *arguments)
        assert done.exit_code == 2 and words in done.stderr
    assert to.read_text() == "earlier" and (tmp_path / "good.csv").read_bytes() == good
    assert not [*tmp_path.glob(".*")]


def older_models():
    stored = samples.ROOT / "tests" / "promises"
    for file in sorted(stored.glob("*/models/**/*.pkl")):
        if file.parent.name == "with_rows":
            expected = json.loads(file.with_suffix(".json").read_text("utf-8"))
            yield file, file.with_suffix(".csv"), expected
        elif file.stem != "array":  # whose columns have no names
            tables = file.with_name("rows.csv"), file.parents[1] / "table.csv"
            expected = json.loads(file.with_name("expected.json").read_text("utf-8"))
            yield file, next(filter(Path.exists, tables)), expected[file.stem]


def test_models_of_past_releases_predict_what_they_did(tmp_path):
    for file, table, expected in older_models():
        found = predicted(file, Path(shutil.copy(table, tmp_path))).head(len(expected["predict"]))
        assert found.prediction.tolist() == pytest.approx(expected["predict"]), file
        if "predict_proba" in expected:
            np.testing.assert_allclose(found.filter(like="p:"), expected["predict_proba"])


def test_a_pipeline_from_a_frame_gets_the_types_that_it_had(run, tmp_path):
    frame = customers().astype({"zone": "str"})[["x", "zone", "member", "left"]]
    words = OneHotEncoder(handle_unknown="ignore"), ["zone", "member"]
    own = make_pipeline(
        make_column_transformer(words, remainder="passthrough"), LogisticRegression()
    )
    saved = saving(run, frame, model="own", models={"own": own}).pickled_model
    (tmp_path / "model.pkl").write_bytes(saved)
    found = predicted(tmp_path / "model.pkl", written(frame, tmp_path / "new.csv"))
    np.testing.assert_allclose(
        found.iloc[:, 2:], own.fit(frame.iloc[:, :3], frame.left).predict_proba(frame.iloc[:, :3])
    )


def test_a_pipeline_from_a_frame_gets_back_what_a_file_would_lose(run, tmp_path):
    pick = np.arange(120) % 3
    night = pd.Timestamp("2024-01-13 22:30", tz="America/New_York") + pd.to_timedelta(pick, "h")
    frame = pd.DataFrame(
        {
            "local hour": night,
            "day": (night + pd.to_timedelta(pick, "D")).date,
            "wait": pd.to_timedelta(pick, "D"),
            "region": np.array(["NA", " EU", ""])[pick],
            "none": pd.Series(np.array(["a", None, "b"])[pick], dtype=object),
            "code": pd.Series(pick, dtype=object),
            "long code": pick + 2**60,
            "short float": (pick / 10).astype("float32"),
        }
    )
    spelt = FunctionTransformer(lambda rows: rows.map(repr))
    own = make_pipeline(spelt, OneHotEncoder(handle_unknown="ignore"), Ridge())
    y = pick + np.random.default_rng(0).normal(size=120)
    keys = {"model": "own", "models": {"own": own}, "features": list(frame), "save_model": "own"}
    saved = saving(run, frame.assign(amount=y), "amount", duplicates="keep", **keys).pickled_model
    (model := tmp_path / "model.pkl").write_bytes(saved)
    frame.to_parquet(tmp_path / "new.parquet")
    for table in (written(frame, tmp_path / "new.csv"), tmp_path / "new.parquet"):
        expected = own.fit(frame, y).predict(frame)
        np.testing.assert_allclose(predicted(model, table).prediction, expected, atol=1e-9)
    unclear = written(frame[:1].assign(day="02/01/2024"), tmp_path / "new.csv")
    with pytest.raises(evalcore.InputError, match="--date-format"):
        predicted(model, unclear)
    assert len(predicted(model, unclear, date_format="%d/%m/%Y")) == 1


def test_a_lone_column_of_texts_is_not_cut_at_its_spaces(run, tmp_path):
    saved = saving(run, customers()[["note", "left"]], save_model="linear").pickled_model
    (model := tmp_path / "model.pkl").write_bytes(saved)
    for notes in (new := customers(20, seed=1)[["note"]], new.replace(" ", "; ", regex=True)):
        found = predicted(model, written(notes, tmp_path / "new.csv"))
        np.testing.assert_allclose(found.iloc[:, 2:], pickle.loads(saved).predict_proba(notes))
    for text in ("note\nfine\nlate, and broken\nslow\n", "Note\na, b\nc, d\ne, f\n"):
        (tmp_path / "new.csv").write_text(text)
        with pytest.raises(evalcore.InputError, match=r"Line [23] .* ',' outside.*--separator tab"):
            predicted(model, tmp_path / "new.csv")
        assert len(predicted(model, tmp_path / "new.csv", separator="tab")) == 3


def test_dates_that_could_be_read_two_ways_are_not_taken_for_missing(folder, tmp_path):
    clear = written(NEW[:2].assign(joined="2023-04-03"), tmp_path / "clear.csv")
    unclear = written(NEW[:2].assign(joined="03/04/2023"), tmp_path / "new.csv")
    with pytest.raises(evalcore.InputError, match=r"'joined'.*--date-format"):
        predicted(folder, unclear)
    assert predicted(folder, unclear, date_format="%d/%m/%Y").equals(predicted(folder, clear))


@pytest.mark.parametrize("scale", [1, 100])
def test_plain_numbers_may_come_back_as_percentages(run, tmp_path, scale):
    frame = customers().assign(x=lambda own: (own.x.rank() + 40) / 1000 * scale)[["x", "amount"]]
    saved = saving(run, frame, "amount", save_model="linear").pickled_model
    (model := tmp_path / "model.pkl").write_bytes(saved)
    formatted = written(frame.assign(x=(frame.x / scale).map("{:.2%}".format)), tmp_path / "n.csv")
    expected = pickle.loads(saved).predict(frame)
    np.testing.assert_allclose(predicted(model, formatted).prediction, expected, atol=1e-9)


def test_csv_is_not_written_under_the_name_of_another_format(folder, tmp_path):
    done = invoke("predict", folder, written(NEW, tmp_path / "n.csv"), "--to", tmp_path / "p.xlsx")
    assert done.exit_code == 2 and ".csv" in done.stderr and not (tmp_path / "p.xlsx").exists()


def test_rows_that_are_empty_or_hold_totals_are_kept_and_told_of(folder, tmp_path, caplog):
    predicted(folder, written(new := NEW.astype(object), tmp_path / "new.csv"))
    assert "totals" not in caplog.text and "every column" not in caplog.text
    new.loc[9], new.loc[59, "key"] = None, "Total"
    assert len(predicted(folder, written(new, tmp_path / "new.csv"))) == 60
    assert "In 1 of 60 rows, every column" in caplog.text and "hold totals" in caplog.text


def test_it_speaks_the_language_of_the_run(run, tmp_path):
    saved = saving(run, customers()[["x", "plan", "left"]], language="zh")
    (model := tmp_path / "live.pkl").write_bytes(saved.pickled_model)
    for table, said in ((NEW.assign(plan="new"), "警告"), (NEW[["x"]], "缺少")):
        done = invoke("predict", model, written(table, tmp_path / "n"), "--to", tmp_path / "p.csv")
        assert said in done.stderr and "model" not in done.output.lower().replace(str(model), "")


def test_a_table_is_not_changed_under_its_address_or_inside_its_folder(folder, tmp_path):
    file, base, parts = written(NEW, tmp_path / "n.csv"), tmp_path / "n.db", tmp_path / "parts"
    NEW.to_sql("t", f"sqlite:///{base}")
    NEW.to_parquet(parts, partition_cols=["member"])
    for table, to, *more in (
        (f"file://{file}", file),
        (f"sqlite:///{base}?timeout=9", base, "--query", "SELECT * FROM t"),
        (parts, parts / "new.csv"),
    ):
        assert "would change" in invoke("predict", folder, table, "--to", to, *more).stderr
