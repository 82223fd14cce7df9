"""`foldwise compare`, `history` on one metric, and `evalcore.load`."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evalcore
from evalcore.history.comparing.ranking import rank_runs
from evalcore.report.listings import write_listings
from evalcore.report.ranking_page import notes, verdict
from evalcore.statistics.classical import delong_se
from evalcore.store.references import measured_alike
from evalcore.store.runs import list_runs, run_folder
from tests.commands import invoke
from tests.samples import ROOT
from tests.store.stored_runs import make_result, store

OLD = ROOT / "tests" / "promises"


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    x, z, noise = random.normal(size=(3, 600))
    y = (random.random(600) < 1 / (1 + np.exp(-2 * x - z))).astype(int)
    logits = {"good": 2 * x + z, "near": 2 * x + z + 0.05 * noise, "poor": 2 * x + 1.2 * noise}
    chances = {name: 1 / (1 + np.exp(-own)) for name, own in logits.items()}
    return pd.DataFrame({"key": range(600), "x": x, "z": z, "y": y} | chances)


@pytest.fixture
def logged(night, table):
    def run(name, column, frame=table, **keys):
        keys = {"id": "key", "folds": None, "features": ["x"], "target": "y"} | keys
        return night(frame, gates=[], name=name, models={"m": {"column": column}}, **keys)

    return run


def test_five_experiments_are_ranked_on_one_metric_with_what_differed(
    logged, table, tmp_path, capfd
):
    runs = [logged("good", "good"), logged("again", "good", seed=1), logged("near", "near")]
    runs += [logged("差<b>", "poor", metric="f1"), logged("poor", "poor", trial=True)]
    names = [run.name for run in runs]
    assert invoke("compare", *names, "--out", tmp_path, "--json").exit_code == 0
    listed = json.loads(capfd.readouterr().out)
    expected = [metrics.roc_auc_score(table.y, table[c]) for c in ("good", "near", "poor")]
    expected = sorted(np.repeat(expected, [2, 1, 2]), reverse=True)
    assert [line["value"] for line in listed] == pytest.approx(expected)
    stored = {run.run_id: run.models["m"].metrics["roc_auc"] for run in runs}
    assert all(line["low"] == stored[line["run_id"]].low for line in listed)
    assert [line["behind"]["low"] > 0 for line in listed[1:]] == [False, False, True, True]
    assert set(listed[0]["keys"]) == {"seed", "metric", "models.m"}

    # Three distinct models make three pairs, and DeLong's is the paired error.
    best, behind = listed[0]["name"], listed[-1]["behind"]
    se = delong_se(table.y.to_numpy() == 1, table[best].to_numpy(), table.poor.to_numpy())
    assert behind["high"] - behind["value"] == pytest.approx(2.394 * se, rel=0.1)
    page = (tmp_path / "compare.html").read_text("utf-8")
    assert "差&lt;b&gt;" in page and "metric: f1" in page and "same 600 rows" in page
    history = invoke("history", "--out", tmp_path).stdout
    assert history.count("AUC ") == 5 and "F1" not in history


def test_history_has_a_table_for_each_metric(tmp_path):
    for higher in (True, False, True):
        store(tmp_path, make_result(higher=higher))
    assert invoke("history", "churn", "--out", tmp_path).stdout.count("95% interval") == 2
    store(tmp_path, make_result(name="other", higher=False))
    write_listings(tmp_path)
    assert (tmp_path / "index.html").read_text().count("<th>Latest run") == 2


def test_a_run_that_skips_hard_rows_does_not_win_by_it(logged, table, tmp_path):
    easy = table[abs(table.y - table.poor) < 0.7].sample(frac=1, random_state=0)
    runs = logged("easy", "poor", easy), logged("all", "good")
    flattered, honest = (run.models["m"].metrics["roc_auc"].value for run in runs)
    assert flattered > honest
    ranking = rank_runs(["easy", "all"], tmp_path)
    assert {own.entry.run.name: own.entry.score.value for own in ranking.places} == pytest.approx(
        {"all": metrics.roc_auc_score(easy.y, easy.good), "easy": flattered}
    )
    assert f"the {len(easy)} rows that they share" in notes(ranking)[0]


def test_runs_on_other_rows_are_not_paired(logged, table, tmp_path):
    for rows in (table[:300], table[300:]):
        logged("nightly", "good", rows)
    ranking = rank_runs(["nightly"], tmp_path)
    errors = np.hypot(*(own.entry.score.se for own in ranking.places))
    second = ranking.places[1]
    assert second.behind.high - second.behind.value == pytest.approx(1.96 * errors, rel=0.12)
    assert not second.paired and "may come from the rows" in notes(ranking)[0]


def test_the_best_of_many_useless_models_is_marked_down(night, table, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(1).random((600, 8))).add_prefix("p")
    models = {name: {"column": name} for name in noise}
    night(noise.assign(y=table.y), gates=[], models=models, folds=None, name="a")
    ranking = rank_runs(["a"], tmp_path)
    best = ranking.places[0].entry.score.value
    assert abs(ranking.corrected - 0.5) < (best - 0.5) / 2
    assert not any(own.is_behind for own in ranking.places) and "expect about" in verdict(ranking)


def test_a_metric_that_a_run_lacks_comes_from_its_predictions(night, table, tmp_path):
    frame, keys = table[["x", "z", "y"]][:200], {"gates": [], "folds": 3, "repeats": 2}
    plain = night(frame, name="plain", **keys)
    priced = night(frame, name="priced", costs={"fp": 1, "fn": 5}, metric="cost", **keys)
    ranking = rank_runs([plain.run_id, "priced"], tmp_path, "cost")
    loaded = evalcore.load(tmp_path / "plain")
    lines = loaded.predictions().query("model == 'linear'")
    cost = np.where(lines.truth == "1", 5, 1)[lines.truth != lines.prediction].sum() / len(lines)
    found = {own.entry.run.name: own.entry for own in ranking.places}
    assert found["plain"].rescored and found["plain"].score.value == pytest.approx(cost)
    assert found["plain"].score.low < cost < found["plain"].score.high
    assert found["priced"].score == priced.models["linear"].metrics["cost"]

    # Predictions that do not give the run's own scores give no new one.
    file = run_folder(tmp_path, "plain", plain.run_id) / "predictions.parquet"
    loaded.predictions().assign(**{"p:1": 0.5, "p:0": 0.5}).to_parquet(file)
    ranking = rank_runs(["plain", "priced"], tmp_path, "cost")
    assert len(ranking.places) == 1 and "Left out: linear in 'plain'" in notes(ranking)[-1]


def test_a_top_from_each_of_more_folds_is_another_score(night, table, tmp_path):
    frame, keys = table[["x", "z", "y"]][:200], {"gates": [], "repeats": 1, "name": "top"}
    two, six, again = (night(frame, k=20, folds=folds, **keys) for folds in (2, 6, 6))
    assert "precision" not in six.changes.text and "precision at 20" in again.changes.text
    assert measured_alike(two.model_copy(update={"provenance": six.provenance}), six, two.metric)
    plain = night(frame, **keys | {"folds": 6, "name": "plain"})
    ranking = rank_runs([run.run_id for run in (two, six, again, plain)], tmp_path, None)
    assert len(ranking.places) == 3 and "another number of test sets" in notes(ranking)[-1]


def test_forecasts_are_paired_by_origin_as_within_one_run(night, tmp_path):
    random, days = np.random.default_rng(0), pd.date_range("2024", periods=90)
    shared = np.tile(random.normal(size=90).cumsum(), 4)  # all series go wrong together
    frame = pd.DataFrame({"day": np.tile(days, 4), "shop": np.repeat([*"abcd"], 90)})
    frame["y"] = 50 + shared + random.normal(0, 0.1, 360)
    keys = {"time": "day", "series": ["shop"], "horizon": 7, "folds": 6, "gates": []}
    both = night(frame, name="both", models=["naive", "seasonal_naive"], **keys)
    pair = next(own for own in both.comparisons if "baseline" not in (own.a, own.b))
    behind = rank_runs(["both"], tmp_path).places[1].behind
    assert behind.high - behind.low == pytest.approx(pair.high - pair.low, rel=0.05)


@pytest.mark.parametrize("keys", [{"folds": 5}, {"method": "bootstrap", "folds": None}], ids=str)
def test_a_gap_is_paired_and_no_surer_than_within_one_run(night, table, tmp_path, keys):
    frame = table[["x", "z", "y"]][:150].assign(spare=table.z[150:300].to_numpy())
    models = {"linear": {}, "fewer": {"estimator": "linear", "drop": ["spare"]}}
    both = night(frame, gates=[], name="both", models=models, repeats=4, **keys)
    pair = next(own for own in both.comparisons if "baseline" not in (own.a, own.b))
    second = rank_runs(["both"], tmp_path).places[1]
    assert second.paired and second.entry.score == both.models[pair.b].metrics["roc_auc"]
    assert 1.96 < (second.behind.high - second.behind.value) / pair.se < 4


def test_different_questions_are_refused(logged, night, table, tmp_path):
    logged("a", "good")
    logged("target", "good", table.rename(columns={"y": "w"}), target="w")
    logged("class", "good", positive="0")
    logged("meaning", "good", table.assign(y=1 * (table.z > 0)))
    night(table[["x", "y"]].assign(who=table.key // 5), name="subjects", group="who", folds=2)
    for other in ("target", "class", "meaning", "subjects"):
        done = invoke("compare", "a", other, "--out", tmp_path)
        assert done.exit_code == 2 and "different questions" in done.stderr, other
    assert invoke("compare", "a", "--to", tmp_path / "t.csv", "--out", tmp_path).exit_code == 2
    assert "Did you mean 'class'" in invoke("compare", "clas", "--out", tmp_path).stderr
    assert "'roc_auc'" in invoke("compare", "a", "--metric", "roc_au", "--out", tmp_path).stderr


def test_a_loaded_run_answers_as_the_fresh_one(run, table, tmp_path, monkeypatch):
    monkeypatch.setattr("evalcore.report.publishing.write_report", lambda *_: None)  # for speed
    frame = table[["x", "z", "y"]].sample(120, random_state=0)
    fresh = run(frame.assign(y=frame.y.mask(frame.z > 1.5)), folds=3, repeats=2)
    loaded = evalcore.load(fresh.save(tmp_path))
    assert loaded.predictions().index.equals(fresh.predictions().index)
    assert isinstance(loaded, evalcore.Evaluation) and "linear" in loaded._repr_html_()
    pd.testing.assert_frame_equal(loaded.leaderboard(), fresh.leaderboard())
    pd.testing.assert_frame_equal(loaded.out_of_fold(), fresh.out_of_fold(), check_dtype=False)
    for wrong in (loaded.save, lambda: evalcore.load(tmp_path / "gone")):
        with pytest.raises(evalcore.InputError):
            wrong()


@pytest.mark.parametrize("folder", sorted(OLD.glob("*/reports/*")), ids=lambda folder: folder.name)
def test_runs_of_past_releases_load_and_compare(folder, tmp_path):
    shutil.copytree(folder, tmp_path / folder.name)
    loaded = evalcore.load(folder)
    assert loaded.out_of_fold().index.is_unique and len(loaded.leaderboard()) > 1
    runs = {run.run_id: run for run in list_runs(tmp_path)}
    ranking = rank_runs([*runs], tmp_path)
    has_own_metric = folder.name == "retired"  # whose code is run only on request
    assert {bool(own.entry.unpaired) for own in ranking.places} == {has_own_metric}
    for entry in (own.entry for own in ranking.places if not ranking.was_cut):
        assert entry.score == runs[entry.run.run_id].models[entry.model].metrics[ranking.metric]
