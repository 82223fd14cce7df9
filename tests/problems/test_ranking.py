"""Rankings: published figures, ties, and each way that a ranker arrives."""

import json
import math
import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import ndcg_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evalcore.core.errors import InputError
from evalcore.core.predictions import LISTS, Predictions, in_whole_lists, outputs_of
from evalcore.core.target import Target
from evalcore.history.pairing import paired_noise
from evalcore.metrics.scoring import measure
from evalcore.problems.ranking.metrics import ranking_metrics

QUICK = {"rank_within": "query", "folds": 2, "repeats": 1}


def searches(queries=40, rows=6, seed=0):
    """`prior` knows which queries are easy, and `x` which of a query's rows are good."""
    random, query = np.random.default_rng(seed), np.arange(queries * rows) % queries
    easy, x = random.normal(0, 2, queries)[query], random.normal(size=len(query))
    y = np.digitize(easy + 1.5 * x, [0, 2])
    prior = easy + random.normal(0, 0.1, len(x))
    return pd.DataFrame({"query": [f"q{q}" for q in query], "x": x, "prior": prior, "y": y})


def logged(*names):
    return {"models": {name: {"column": name} for name in names}}


def lists_of(grades, scores, queries):
    context, rows = {LISTS: np.array(queries)}, np.arange(len(grades))
    outputs = outputs_of(np.array(scores, float))
    return Predictions(Target("y", "ranking"), rows, np.array(grades, float), outputs, context)


def on_paper(grades, k, level):
    """Of one order, by the textbook's definitions."""
    dcg, best = (
        sum(g / math.log2(at + 2) for at, g in enumerate(own[:k]))
        for own in (grades, sorted(grades, reverse=True))
    )
    places = [at + 1 for at, grade in enumerate(grades) if grade >= level]
    hits, relevant = sum(place <= k for place in places), len(places) or 1
    precisions = sum((n + 1) / place for n, place in enumerate(places))
    first = 1 / places[0] if places else 0
    return dcg / (best or 1), precisions / relevant, first, hits / k, hits / relevant


ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=5)


@given(st.lists(ROWS, min_size=1, max_size=3), st.integers(1, 4), st.integers(1, 3), st.randoms())
def test_ties_give_the_mean_over_all_their_orders(queries, k, level, random):
    def mean_over_orders(rows):
        orders = (sorted(order, key=lambda row: -row[1]) for order in permutations(rows))
        return np.mean([on_paper([row[0] for row in order], k, level) for order in orders], axis=0)

    rows = [(*row, at) for at, own in enumerate(queries) for row in own]
    random.shuffle(rows)
    found = measure([*ranking_metrics(k, level)], lists_of(*zip(*rows, strict=True)))[:, 0]
    np.testing.assert_allclose(found, np.mean([*map(mean_over_orders, queries)], 0), atol=1e-12)


def test_a_query_that_two_repeats_predict_is_two_lists():
    one, other = lists_of([1, 0], [2, 1], [7, 7]), lists_of([1, 0], [3, 4], [7, 7])
    assert measure([*ranking_metrics(1, 1)], Predictions.join([one, other]))[2, 0] == 0.75


def test_a_sample_of_rows_takes_whole_queries():
    lists = np.arange(100) % 10
    sample = in_whole_lists({LISTS: lists}, np.arange(100), np.arange(30))
    assert np.unique(lists[sample], return_counts=True)[1].tolist() == [10] * 3


def test_the_published_figures(run, shared):
    figures = json.loads((shared / "kinds" / "figures.json").read_text("utf-8"))
    peers = figures["tables"]["ranking_insteval"]["peers"]
    keys = {"target": "grade", "rank_within": "query", "k": 5, "relevant_from": 3}
    table = str(shared / "kinds" / "ranking_insteval.csv")
    result = run(table, **keys, **logged("by_mean", "by_count", "tied")).result
    ours = {n: {m: s.value for m, s in own.metrics.items()} for n, own in result.models.items()}
    names = {"ndcg": "ndcg_cut_5", "map": "map", "mrr": "recip_rank", "precision_at_k": "P_5"}
    for model in ("by_mean", "by_count"):
        for name, theirs in names.items():
            assert ours[model][name] == pytest.approx(peers[model]["pytrec_eval"][theirs], abs=1e-9)
    assert ours["tied"]["ndcg"] == pytest.approx(peers["tied"]["sklearn_ndcg5"], abs=1e-9)
    constant = figures["tables"]["ranking_insteval"]["raw_models"]["constant"]
    assert ours["baseline"]["ndcg"] == pytest.approx(constant, abs=1e-3)
    pair = next(own for own in result.comparisons if (own.a, own.b) == ("by_mean", "by_count"))
    paired = peers["paired_ndcg5_by_mean_minus_by_count"]
    assert [pair.low, pair.high] == pytest.approx(paired["ci95"], abs=1e-9)
    assert pair.p_value == pytest.approx(paired["p"], rel=1e-6, abs=0)


@pytest.mark.parametrize("keys", [{"group": "query"}, {}, {"drop": ["query"]}])
def test_a_model_that_wins_only_on_pooled_queries_is_not_recommended(run, keys):
    frame = searches(60).assign(y=lambda own: 1 * (own.y > 0))
    verdict = run(frame, **keys, **logged("prior", "x")).result.verdict
    assert (verdict.best, verdict.recommended, verdict.decision) == ("prior", None, "unproven")
    by_query = [rows for _, rows in frame.groupby("query")]
    x, prior = (
        np.mean([ndcg_score([q.y], [q[name]]) for q in by_query]) for name in ("x", "prior")
    )
    assert f"x is clearly better than prior (NDCG {x:.3f} against {prior:.3f})" in verdict.text


@pytest.mark.parametrize("problem", ["multiclass", "regression"])
def test_trained_models_are_judged_within_their_queries_too(run, problem):
    def using(name):
        learner = LogisticRegression() if problem == "multiclass" else Ridge()
        return make_pipeline(make_column_transformer(("passthrough", [name])), learner)

    keys = {"models": {name: using(name) for name in ("prior", "x")}, "problem": problem}
    result = run(searches(60), group="query", folds=3, repeats=2, **keys).result
    assert result.choice is None and "x is clearly better than prior" in result.verdict.text


def test_a_pooled_choice_stands_if_it_also_ranks_best_or_the_user_says_so(run):
    frame = searches(60).assign(y=lambda own: 1 * (own.y > 0), both=lambda own: own.prior + own.x)
    assert run(frame, mute=["pooled_queries"], **logged("prior", "x")).result.choice == "prior"
    verdict = run(frame, group="query", **logged("both", "x")).result.verdict
    assert (verdict.recommended, verdict.decision) == ("both", "ship_with_doubts")
    assert "`rank_within: query`" in verdict.text


def test_queries_with_nothing_relevant_are_named(run):
    frame = searches(60).assign(y=lambda own: 1 * (own.y > 0))
    ranked = run(frame, rank_within="query", **logged("prior", "x")).result
    assert ranked.choice == "x" and ranked.verdict.clear
    empty = [name for name, rows in frame.groupby("query", sort=False) if not rows.y.any()]
    [finding] = ranked.findings
    assert ranked.data.queries.nothing_relevant == len(empty) > 0
    assert finding.code == "nothing_relevant" and f"'{empty[0]}'" in finding.message


def test_texts_to_classify_are_no_queries(run):
    frame = searches().assign(y=lambda own: own["query"].str[1:].astype(int) % 2)
    assert "pooled_queries" not in {f.code for f in run(frame, **logged("x")).result.findings}


def test_weights_gaps_segments_and_periods_follow_whole_queries(run):
    frame = searches()
    number = frame["query"].str[1:].astype(int)
    day = pd.Timestamp("2025-01-01 23:58") + pd.to_timedelta(number % 2, "D")
    frame = frame.assign(w=1 + number % 3, side=number < 10, gappy=frame.x.where(frame.x > -1))
    frame["at"] = day + pd.to_timedelta(frame.index // 40, "min")  # each query passes midnight
    keys = {"weight": "w", "segments": "side", "time": "at", "by": "day", "k": 3}
    result = run(frame, rank_within="query", **keys, **logged("gappy")).result
    groups = frame.groupby(number)
    each = groups.apply(lambda own: ndcg_score([own.y], [own.gappy.fillna(-9)], k=3))
    weights = groups.w.first()

    def expected(queries):
        return pytest.approx(np.average(each[queries], weights=weights[queries]))

    assert result.models["gappy"].metrics["ndcg"].value == expected(each.index >= 0)
    assert result.segments[1].models["gappy"]["ndcg"].value == expected(each.index < 10)
    assert [own.models["gappy"]["ndcg"].value for own in result.periods] == [
        expected(each.index % 2 == day) for day in (0, 1)
    ]


def test_the_librarys_rankers_get_their_queries(run):
    lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")
    frame, small = searches().assign(w=2), {"n_estimators": 8, "n_jobs": 1}
    ranker = lightgbm.LGBMRanker(min_child_samples=5, **small)
    models = {
        "lightgbm": ranker,
        "piped": {"estimator": make_pipeline(StandardScaler(), ranker), "early_stopping": 3},
        "xgboost": {"estimator": xgboost.XGBRanker(**small), "early_stopping": 3},
        "classifier": xgboost.XGBClassifier(**small),
    }
    found = run(frame.assign(y=2 * frame.y), models=models, weight="w", **QUICK).result.models
    chance = found.pop("baseline").metrics["ndcg"].value
    assert all(own.metrics["ndcg"].value > chance + 0.1 for own in found.values())
    with pytest.raises(InputError, match="wraps a ranker"):
        run(frame, models=GridSearchCV(ranker, {"num_leaves": [3]}), **QUICK)


def test_a_classifier_ranks_by_the_expected_grade_trained_saved_or_fitted(run, tmp_path):
    frame = searches()[["query", "x", "y"]]
    own = LogisticRegression().fit(frame[["x"]], frame.y)
    expected = own.predict_proba(frame[["x"]]) @ own.classes_
    entry = {"estimator": LogisticRegression(), "preprocess": "raw"}
    trained = run(frame, models={"m": entry}, save_model=True, **QUICK)
    np.testing.assert_allclose(pickle.loads(trained.pickled_model).predict(frame), expected)
    elsewhere = run(frame, models={"m": {"fitted": own}}, rank_within="query")
    asked = elsewhere.predictions()
    np.testing.assert_allclose(asked[asked.model == "m"].prediction, expected)


@pytest.mark.slow
def test_a_later_run_is_paired_query_by_query(run, tmp_path):
    frame, keys = searches(), {"rank_within": "query", **logged("x")}
    first = run(frame, **keys)
    first.save(tmp_path)
    again = run(frame.sample(frac=1, random_state=0), **keys).experiment
    noise = paired_noise(first.result, "x", again.reported, "x", again.measures.named("ndcg"))
    assert noise.se < 1e-12 < first.result.models["x"].metrics["ndcg"].se


def test_a_ranker_may_return_only_its_best_rows_but_not_skip_most_queries(run):
    frame = pd.DataFrame({"query": np.arange(240) // 6, "y": [2, 1, 0, 0, 0, 0] * 40})
    frame = frame.assign(
        best=frame.y.where(frame.y > 0) + 0.5, few=frame.y.where(frame.index < 90) + 0.5
    )
    gates = [{"model": name, "min": 0.5} for name in ("best", "few")]
    result = run(frame, rank_within="query", gates=gates, **logged("best", "few")).result
    assert [gate.passed for gate in result.gates] == [True, False] and result.choice == "best"
    assert result.models["best"].answered == pytest.approx(1 / 3)


def test_places_in_place_of_scores_are_noticed(run):
    frame = searches().assign(place=lambda own: own.groupby("query").x.rank(ascending=False))
    findings = run(frame, rank_within="query", **logged("place", "x")).result.findings
    assert [f.models for f in findings if f.code == "reversed_order"] == [("place",)]


@pytest.mark.parametrize(
    ("change", "keys", "told"),
    [
        ({}, {"rank_within": None, "problem": "ranking"}, "Name it in `rank_within`"),
        ({}, {"rank_within": None, "relevant_from": 2}, "is for the problem ranking"),
        ({}, {"k": 0.1}, "whole number"),
        ({}, {"k": 2.5}, "a number of rows"),
        ({}, {"metric": "recall_at_k"}, "needs `k`"),
        ({}, {"metric": "map", "relevant_from": 9}, "no grade reaches"),
        ({}, {"threshold": 0.5}, "Leave out `threshold`"),
        ({}, {"bias_variance": True}, "Leave out `bias_variance`"),
        ({}, {"segments": "x"}, "differs among the rows of one query"),
        ({"who": np.arange(240) % 7}, {"group": "who"}, "must stay whole"),
        ({"y": np.arange(240) % 3 - 1}, {}, "Grades start at 0"),
        ({"y": ["good", "bad", "fair"] * 80}, {}, "needs grades"),
        ({"y": np.arange(240) % 2}, {}, "nothing to put in order"),
    ],
)
def test_refusals(plan_for, change, keys, told):
    with pytest.raises(InputError, match=told):
        plan_for(searches().assign(**change), **{"target": "y", **QUICK, **keys})
