"""Predictions in files of their own give what the table joined by hand would."""

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import evalcore
from evalcore.core.errors import InputError
from evalcore.pipeline import steps
from evalcore.spec.loading import build_score_spec, build_spec
from evalcore.spec.recording import spec_yaml

TRUTH = "id,y\n007,1.5\n12,2.5\n100000,3.5\nAb-1,4.5\n"


def joined(folder, other, truth=TRUTH, **keys):
    (folder / "truth.csv").write_text(truth, "utf-8")
    (folder / "m.csv").write_text(other, "utf-8")
    keys = {"truth": "y", "id": "id", "predictions": f"{folder}/m.csv:p"} | keys
    return steps.load(build_score_spec(folder / "truth.csv", keys))


def answers(dataset):
    own = dataset.row_sets["labelled"].logged["m"]
    return dict(zip(dataset.roles.ids[own.rows], own.prediction, strict=True))


@pytest.mark.parametrize(
    "other",
    [
        "id,p\nAb-1,4.25\n100000,3.25\n12,2.25\n007,1.25\n",
        "p,ID\n4.25,AB-1\n3.25,1e+05\n2.25,12.0\n1.25,7\n",
        "\ufeffid;p;y\n Ab-1 ;4,25;0\n100000;3,25;0\n0012;2,25;0\n7;1,25;0\n",
        "id,p\nAb-1,4.25\n100000,3.25\n12,2.25\n007,1.25\n12,2.25\n",
    ],
)
def test_ids_match_however_they_were_saved(other, tmp_path):
    expected = {"007": 1.25, "12": 2.25, "100000": 3.25, "Ab-1": 4.25}
    assert answers(joined(tmp_path, other)) == expected


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S.000Z"])
def test_moments_match_as_dates_and_as_text_at_midnight_too(form, tmp_path):
    hours = pd.date_range("2024-01-01 23:00", periods=3, freq="h")
    pd.DataFrame({"id": hours, "p": [0.1, 0.2, 0.3]})[::-1].to_parquet(tmp_path / "m.parquet")
    truth = pd.DataFrame({"id": hours.strftime(form), "y": [1.5, 2.5, 3.5]}).to_csv(index=False)
    dataset = joined(tmp_path, "", truth, predictions=f"{tmp_path}/m.parquet:p")
    assert [*answers(dataset).values()] == [0.1, 0.2, 0.3]


@pytest.mark.parametrize("index", [pd.Index([3, 1, 2]), pd.RangeIndex(3, 0, -1)])
def test_the_id_may_be_the_index_that_pandas_stored(index, tmp_path):
    pd.DataFrame({"p": index / 4}, index.rename("id")).to_parquet(tmp_path / "m.parquet")
    truth, keys = "id,y\n1,1.5\n2,2.5\n3,3.5\n", {"predictions": f"{tmp_path}/m.parquet:p"}
    assert answers(joined(tmp_path, "", truth, **keys)) == {"1": 0.25, "2": 0.5, "3": 0.75}
    with pytest.raises(InputError, match="Choose from: p"):
        joined(tmp_path, "", truth.replace("id", "key"), id="key", **keys)


def test_ids_that_differ_only_in_zeros_are_never_guessed(tmp_path):
    dataset = joined(tmp_path, "id,p\n7,0.5\n007,9.5\n", "id,y\n07,1.5\n007,2.5\n8,3.5\n")
    assert answers(dataset) == {"007": 9.5}


def test_an_unknown_id_is_named_in_the_terminal_and_placed_in_the_report(tmp_path, caplog):
    dataset = joined(tmp_path, "id,p\n12,2.25\nann@example.org,1\n")
    [finding] = dataset.notes.findings
    assert finding.code == "unknown_ids" and "line 3" in finding.message
    assert "ann@" in caplog.text and "ann@" not in finding.message


def test_a_dirty_cell_is_placed_in_its_own_file(tmp_path):
    dataset = joined(tmp_path, "id,p\nAb-1,4.25\n100000,3.25\n12,oops\n007,1.25\n")
    assert "line 4 of m.csv" in str([*dataset.notes.repairs, *dataset.notes.findings])


def test_an_id_that_repeats_is_told_apart_by_the_group(tmp_path):
    truth = "q,id,y\na,1,1.5\na,2,2.5\nb,1,3.5\n"
    dataset = joined(tmp_path, "id,q,p\n1,b,0.3\n2,a,0.2\n1,a,0.1\n", truth, group="q")
    assert dataset.row_sets["labelled"].logged["m"].prediction.tolist() == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("other", "keys", "cause"),
    [
        ("id,p\n12,1\n12.0,2\n", {}, "different predictions for the same 'id': '12'"),
        ("id,p\n12,1\n", {"truth_": "id,y\n12,1.5\n12,2.5\n"}, "'id' repeats in truth.csv: '12'"),
        ("id,p\nt12,1\n", {}, "No 'id' of m.csv is in truth.csv: it has 't12'"),
        ("key,p\n12,1\n", {}, "Column 'id' is not in m.csv"),
        ("id,q\n12,1\n", {}, "Column 'p' is not in m.csv"),
        ("id,p\n12,1\n", {"id": None}, "Name the column to join on"),
    ],
)
def test_what_cannot_be_joined_is_refused(other, keys, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        joined(tmp_path, other, keys.pop("truth_", TRUTH), **keys)


@settings(max_examples=5)
@given(order=st.permutations(range(12)), kept=st.integers(1, 12))
def test_any_order_and_any_part_of_the_lines(order, kept, tmp_path_factory):
    truth = "id,y\n" + "".join(f"{n:03},{n}.5\n" for n in range(12))
    other = "id,p\n" + "".join(f"{n}.0,{n}.25\n" for n in order[:kept])
    dataset = joined(tmp_path_factory.mktemp("join"), other, truth)
    assert answers(dataset) == {f"{n:03}": n + 0.25 for n in order[:kept]}


def test_probabilities_in_two_files_of_one_name_score_as_if_joined_by_hand(tmp_path):
    random = np.random.default_rng(0)
    whole = pd.DataFrame({"id": range(60), "y": random.choice(["a", "b", "c"], 60)})
    truth, models = whole.copy(), {}
    for name in ("old", "new"):
        shares = pd.DataFrame(random.dirichlet([1] * 3, 60), columns=["p_a", "p_b", "p_c"])[5:]
        (tmp_path / name).mkdir()
        shares.assign(id=shares.index * 1.0)[::-1].to_parquet(tmp_path / name / "p.parquet")
        whole = whole.join(shares.add_prefix(name))
        models[name] = {"file": tmp_path / name / "p.parquet", "column": "p_"}
    apart = evalcore.score(truth, "y", id="id", models=models).result
    by_hand = evalcore.score(whole, "y", id="id", probabilities="oldp_,newp_").result
    for name in models:
        assert apart.models[name].metrics == by_hand.models[f"{name}p"].metrics
        assert apart.models[name].answered == 55 / 60


def test_a_file_is_found_from_its_spec_and_stored_without_its_password(tmp_path):
    models = {"a": {"file": "a.csv", "column": "p"}}
    models["b"] = {"file": "https://me:hunter2@example.org/b.csv", "column": "p"}
    keys = {"data": "t.csv", "target": "y", "id": "id", "models": models}
    (tmp_path / "spec.yaml").write_text(yaml.dump(keys))
    spec = build_spec(tmp_path / "spec.yaml", {})
    assert spec.models["a"].file == str(tmp_path / "a.csv") and "hunter2" not in spec_yaml(spec)
