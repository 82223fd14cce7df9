"""pipeline.pkl predicts as the saved model does, with no foldwise; or the run says why not."""

import json
import os
import pickle
import sqlite3
import subprocess
import sys
import sysconfig
import threading
from contextlib import closing
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from packaging.requirements import Requirement
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sqlalchemy import Engine, event

from evalcore.core.seam.registry import problem_named
from evalcore.handover.export import encoding, top_rows
from evalcore.report.plain import pipeline_notes
from evalcore.tables.cells.arrays import loose_key
from tests import samples
from tests.handover.tables import both, customers, predicted, saving

TABLE = customers()
SMALL = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 8}}
ELSEWHERE = """
import importlib.util, json, pathlib, pickle, sys
import pandas as pd
for name in ("evalcore", "foldwise", "prefect", "pyarrow"):
    assert importlib.util.find_spec(name) is None, name
table, answers = pd.read_csv("new.csv"), {}
for file in pathlib.Path().glob("*.pipeline"):
    pipeline = pickle.loads(file.read_bytes())
    answers[file.stem] = own = {"prediction": pipeline.predict(table).tolist()}
    if hasattr(pipeline, "predict_proba"):
        for label, shares in zip(pipeline.classes_, pipeline.predict_proba(table).T):
            own[f"p:{label}"] = shares.tolist()
json.dump(answers, sys.stdout)
"""


def link(package, folder):
    """It, and what it requires."""
    own = distribution(package)
    for top in {file.parts[0] for file in own.files} - {"..", "__pycache__"}:
        if not (folder / top).exists():
            (folder / top).symlink_to(own.locate_file(top))
    for needed in map(Requirement, own.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            link(needed.name, folder)


def entry(name):
    return {name: {"params": SMALL.get(name, {})}}


@pytest.mark.slow
def test_each_default_model_predicts_where_foldwise_is_not_installed(run, tmp_path):
    TABLE.to_csv(table := tmp_path / "table.csv", index=False)
    new = customers(30, seed=1).drop(columns=["amount", "left", "grade"]).assign(extra=1)
    new.loc[:2, ["plan", "shop", "zone"]] = "never seen", "s999", 5
    new = new.astype(object).mask(np.eye(*new.shape, dtype=bool))
    new.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    expected = {}
    for target, problem in (("left", "binary"), ("amount", "regression"), ("grade", "multiclass")):
        names = problem_named(problem).learning.short_names()
        defaults = [n for n, own in names.items() if own.default and n not in ("baseline", "blend")]
        assert {"linear", "forest", "boosting"} <= {*defaults}
        keys = {"columns": TABLE.columns, "id": "key", "types": {"zone": "categorical"}}
        keys |= {"problem": problem} | ({"threshold": 0.3} if target == "left" else {})
        # Each default alone for one problem; for the others, their blend.
        for name in [*defaults, "blend"] if target == "left" else ["blend"]:
            members = [*defaults, "blend"] if name == "blend" else [name]
            models = {key: own for member in members for key, own in entry(member).items()}
            # Text takes long to fit, so one model has it.
            some = (
                {} if name == "linear" else {"features": ["x", "visits", "plan", "zone", "joined"]}
            )
            saved = saving(run, table, target, name, models=models, **keys, **some)
            assert saved.result.choice == name and not pipeline_notes(saved.result)
            (tmp_path / f"{target} {name}.pipeline").write_bytes(saved.pickled_pipeline)
            (tmp_path / "model.pkl").write_bytes(saved.pickled_model)
            expected[f"{target} {name}"] = predicted(tmp_path / "model.pkl", tmp_path / "new.csv")

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    for package in ("scikit-learn", "pandas"):
        link(package, Path(paths["purelib"]))
    command = [Path(paths["scripts"], "python"), "-I", "-W", "error", "-c", ELSEWHERE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    answers = json.loads(done.stdout)
    assert answers.keys() == expected.keys()
    for name, own in expected.items():
        wanted = own.drop(columns=["row", "key"])
        pd.testing.assert_frame_equal(pd.DataFrame(answers[name]), wanted, rtol=1e-8, obj=name)


def assert_alike(evaluation, rows, given=None):
    model, pipeline = both(evaluation)
    given = rows if given is None else given
    pd.testing.assert_series_equal(
        pd.Series(pipeline.predict(given)), pd.Series(model.predict(rows))
    )
    if hasattr(pipeline, "predict_proba"):
        assert pipeline.classes_.tolist() == model.classes_.tolist()
        np.testing.assert_allclose(
            pipeline.predict_proba(given), model.predict_proba(rows), atol=1e-9
        )


def own_pipeline():
    words = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan", "member"]),
        (FunctionTransformer(lambda frame: frame.astype("str").eq("10") * 1), ["zone"]),
        ("passthrough", ["x"]),
    )
    return make_pipeline(words, LogisticRegression())


BOOSTER = {"estimator": "lightgbm.LGBMClassifier", "params": {"n_estimators": 9, "verbose": -1}}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("target", "models", "keys", "from_file"),
    [
        ("left", {"svm": {}}, {"threshold": -0.4}, True),
        ("left", {"lda": {}}, {"threshold": 0.2, "positive": "stayed"}, False),
        ("grade", {"svm": {}}, {"problem": "multiclass"}, False),
        ("left", {"own": own_pipeline()}, {"threshold": 0.2}, True),
        ("left", {"own": BOOSTER | {"preprocess": "none"}}, {}, True),
        ("left", {"own": own_pipeline(), "linear": {"drop": ["plan"]}, "blend": {}}, {}, True),
        ("left", {"own": own_pipeline(), "linear": {}, "blend": {}}, {}, False),
    ],
)
def test_other_models_agree_on_new_rows(run, tmp_path, target, models, keys, from_file):
    table = TABLE.drop(columns=["key", "shop", "note"])
    table.to_csv(file := tmp_path / "table.csv", index=False)
    data, keys = (file, keys | {"columns": table.columns}) if from_file else (table, keys)
    saved = saving(run, data, target, [*models][-1], models=models, **keys)
    assert_alike(saved, customers(40, seed=2).replace({"basic": "new"}).set_axis([3] * 40))
    if "own" not in models:
        assert_alike(saved, pd.DataFrame(np.nan, [0], table.columns))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_our_reading_of_cells_is_in_the_pipeline_or_in_what_the_run_says(run, tmp_path):
    rng, x = np.random.default_rng(0), TABLE.x
    comma = str.maketrans(",.", ".,")
    table = pd.DataFrame(
        {
            " x": x.map("{:.2f}".format).str.translate(comma).mask(x.index % 9 == 0, "?"),
            "price": (x.abs() * 2000).map("{:,.2f} €".format).str.translate(comma),
            "share": [f"{n}%" for n in rng.integers(1, 99, len(x))],
            "age": np.where(x.index % 7, rng.integers(20, 70, len(x)), -999),
            "plan": rng.choice(["Basic", "basic ", "BASIC", "Größer"], len(x)),
            "region": rng.choice(["NA", "EU", "APAC", ""], len(x)),
            "day": pd.to_datetime(TABLE.joined).dt.strftime("%d.%m.%Y"),
            "fans": [f"{n}{'KM'[n % 2]}" for n in rng.integers(1, 99, len(x))],
            "left": TABLE.left,
        }
    )
    (file := tmp_path / "t.csv").write_text(
        "Export\n" + table.to_csv(sep=";", index=False), "cp1252"
    )
    saved = saving(run, file)
    export = saved.result.pipeline
    assert export.read_csv == {
        **{"sep": ";", "encoding": "cp1252", "skiprows": [0], "decimal": ","},
        **{"dtype": {"region": "str"}, "keep_default_na": False},
    }
    assert [own.values["column"] for own in export.prepare] == ["fans"]
    read = pd.read_csv(file, **export.read_csv)
    fans = read.fans.str.replace("K", "e3").str.replace("M", "e6").astype(float)
    assert_alike(saved, table, read.assign(fans=fans))
    for wrong in ({}, {"fans": fans, "share": 12}, {"fans": fans, "age": "$5"}):
        with pytest.raises(ValueError, match="convert"):
            both(saved)[1].predict(read.assign(**wrong))
    assert "as plain numbers" in pipeline_notes(saved.result)[-1]


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_an_array_is_taken_as_it_was_given(run, container):
    frame = samples.classes(gap=3)
    x = container(frame.drop(columns="y").to_numpy())
    saved = run(x, target=frame.y == "yes", models=["linear"], folds=2, save_model=True)
    assert_alike(saved, x)


def test_one_that_differs_is_not_written(run, monkeypatch):
    monkeypatch.setattr(encoding, "_FLOATS", np.negative)
    saved = run(samples.classes(gap=3), folds=2, save_model=True)
    assert [*saved.pickles] == ["model.pkl"] and saved.result.exit_status == 0
    assert "differ from model.pkl" in pipeline_notes(saved.result)[0]


def test_one_that_would_need_our_code_is_not_written(run):
    model = make_pipeline(FunctionTransformer(inverse_func=loose_key), LogisticRegression())
    saved = run(samples.classes(gap=3), models={"own": model}, folds=2, save_model=True)
    assert "loose_key" in saved.result.pipeline.reason and not saved.pickled_pipeline
    assert pickle.loads(saved.pickled_model)


def test_a_pipe_has_one_that_is_checked_on_its_first_rows(run, tmp_path, monkeypatch):
    monkeypatch.setattr(top_rows, "MOST_ROWS", 30)
    table = samples.classes(gap=3).assign(code=lambda t: np.resize(["07", "7", "7\n\n7"], len(t)))
    os.mkfifo(pipe := tmp_path / "piped.csv")
    text = table.to_csv(index=False, sep=";")
    threading.Thread(target=pipe.write_bytes, args=[text.encode("utf-16")], daemon=True).start()
    saved = run(pipe, target="y", models=["linear"], folds=2, save_model=True)
    assert saved.result.pipeline.read_csv == {"sep": ";", "encoding": "utf-16"}
    assert_alike(saved, table)
    assert pickle.loads(pickle.dumps(saved.experiment.dataset)).raw.top_rows is None


def test_a_query_is_run_once(run, tmp_path):
    table, queries = samples.classes(gap=3), []
    with closing(sqlite3.connect(file := tmp_path / "t.db")) as database:
        table.to_sql("t", database, index=False)

    def note(connection, cursor, statement, *_):
        queries.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        keys = {"target": "y", "models": ["linear"], "folds": 2, "save_model": True}
        saved = run(file, query="SELECT * FROM t", **keys)
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert queries.count("SELECT * FROM t") == 1
    assert_alike(saved, table)


def test_arrows_numbers_and_an_accountants_minus_need_no_preparing(run):
    table = TABLE[["x", "visits", "left"]].convert_dtypes(dtype_backend="pyarrow")
    for at, form in enumerate(("({})", "{}-", "\u2212{}")):
        table[f"sum{at}"] = [form.format(-v) if v < 0 else str(v) for v in np.roll(TABLE.x, at + 1)]
    saved = saving(run, table)
    assert not saved.result.pipeline.prepare
    assert_alike(saved, table)


def test_one_that_was_trained_on_a_series_takes_a_list(run):
    own = {"own": make_pipeline(TfidfVectorizer(), LogisticRegression())}
    texts = TABLE.note.rename(None)
    saved = run(texts, target=TABLE.left, models=own, folds=2, save_model="own")
    for rows in (texts, texts.tolist()):
        assert_alike(saved, rows)


@pytest.mark.parametrize("late", ["NA", "07"])
def test_a_level_below_the_checked_rows_is_not_lost_to_pandas(run, tmp_path, monkeypatch, late):
    monkeypatch.setattr(top_rows, "MOST_ROWS", 30)
    table = TABLE[["x", "left"]].assign(area=["7", "8"] * 40 + [late] * 80)
    table.to_csv(file := tmp_path / "sorted.csv", index=False)
    saved = saving(run, file, types={"area": "categorical"})
    assert_alike(saved, table, pd.read_csv(file, **saved.result.pipeline.read_csv))


@pytest.mark.parametrize("first", [lambda t: t.assign(x=1), lambda t: t.drop(columns="x")])
def test_parts_of_parquet_may_differ(run, tmp_path, first):
    table = TABLE[["x", "visits", "left"]]
    first(table[:20]).to_parquet(tmp_path / "a.parquet", index=False)
    table[20:].to_parquet(tmp_path / "b.parquet", index=False)
    assert_alike(saving(run, tmp_path), table)
