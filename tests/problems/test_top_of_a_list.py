"""Precision, recall and lift at k, and classes that have an order."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from evalcore.core.errors import InputError
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.metrics.scoring import measure
from evalcore.problems.classification.metrics.top import top_metrics

LOGGED = {"models": {"risk": {"column": "risk"}}}
AT_K = ("precision_at_k", "recall_at_k", "lift_at_k")


def cases(days=10, rows=30):
    """Scores rise from day to day, so the top of all rows is not that of each day."""
    random, day = np.random.default_rng(0), np.arange(days * rows) // rows
    x = random.normal(size=len(day))
    y = 1 * (x + random.normal(size=len(x)) > 1.5)
    dates = pd.Timestamp("2025-03-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"day": dates, "risk": x + day, "y": y})


@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2)), min_size=1, max_size=4),
    st.sampled_from([1, 2, 3, 0.5]),
)
def test_a_tie_at_the_cut_gives_the_mean_over_its_orders(rows, k):
    rows = [*rows, (1, 1)]
    taken = min(len(rows), k if k >= 1 else -(-len(rows) // 2))
    orders = (sorted(order, key=lambda row: -row[1]) for order in permutations(rows))
    hits = np.mean([sum(y for y, _ in order[:taken]) for order in orders])
    y, scores = np.array(rows).T
    outputs = outputs_of(None, np.column_stack([-scores, scores]))
    given = Predictions(Target("y", "binary", ("0", "1"), 1), np.arange(len(y)), y, outputs)
    expected = hits / taken, hits / y.sum(), hits / taken / y.mean()
    assert measure([*top_metrics(k)], given)[:, 0] == pytest.approx(expected)


def test_each_period_has_its_own_top(run):
    frame = cases()
    found = run(frame, k=3, time="day", by="day", **LOGGED)
    result, hits = found.result, frame.sort_values("risk").groupby("day").tail(3).groupby("day").y
    recall = hits.sum().sum() / frame.y.sum()
    assert result.metric == "precision_at_k" and "top 3 a day" in result.verdict.text
    scores = [result.models["risk"].metrics[name] for name in AT_K]
    assert [s.value for s in scores] == pytest.approx([hits.mean().mean(), recall, 10 * recall])
    daily = [own.models["risk"] for own in result.periods]
    assert [own["precision_at_k"].value for own in daily] == pytest.approx(hits.mean().tolist())
    for name, most in zip(AT_K, (1, 1, 10 + 1e-9), strict=True):
        assert all(0 <= own[name].low <= own[name].high <= most for own in daily if own[name].value)
    tables = found.details.models["risk"]
    assert tables.top_gains.y[tables.top_gains.x.index(3)] == pytest.approx(recall, abs=1e-4)
    assert len(tables.period_gains) == frame[frame.y == 1].day.nunique()


def test_each_test_set_has_its_own_top_and_no_training_score(run):
    found = run(cases().drop(columns="day"), k=10, folds=3, repeats=2, time="none")
    rows = found.predictions().query("model == 'linear'").sort_values("p:1")
    score = found.result.models["linear"].metrics["precision_at_k"]
    assert score.value == pytest.approx(rows.groupby("split").tail(10).truth.astype(int).mean())
    assert score.train is None
    assert found.result.models["baseline"].metrics["lift_at_k"].value == pytest.approx(1)


def test_lift_can_be_no_higher_than_a_top_of_only_hits_gives(run):
    frame = cases().drop(columns="day")
    rarest = binomtest(frame.y.sum(), len(frame)).proportion_ci(method="wilson").low
    frame.loc[frame.y.idxmax(), "risk"] = 99
    lift = run(frame, k=1, **LOGGED).result.models["risk"].metrics["lift_at_k"]
    assert (lift.value, lift.high) == pytest.approx((1 / frame.y.mean(), 1 / rarest))


def test_a_top_that_takes_every_row_is_pointed_out(run):
    findings = run(cases(3), k=50, time="day", by="day", **LOGGED).result.findings
    assert "top_takes_all" in {finding.code for finding in findings}


@pytest.fixture(scope="module")
def reviews(examples):
    return pd.read_csv(examples / "reviews.csv").rename(columns={"stars": "y"})


RATERS = {"models": {name: {"column": name, "holds": "predictions"} for name in ("near", "wild")}}
WORDS = dict(enumerate(["awful", "poor", "fair", "good", "best"], 1))


def test_the_verdict_says_when_the_order_changes_the_choice(run, reviews):
    verdict = run(reviews, **RATERS).result.verdict
    assert verdict.best == "wild" and verdict.decision == "ship_with_doubts"
    assert "order of the classes changes the choice" in verdict.text
    result = run(reviews, metric="quadratic_kappa", **RATERS).result
    assert result.choice == "near" and result.verdict.decision == "ship"


@pytest.mark.parametrize("declared", [True, False])
def test_words_are_ordered_by_the_frame_or_by_a_key(run, reviews, declared):
    words, order = reviews.replace(WORDS), [*WORDS.values()]
    words["y"] = pd.Categorical(words.y, order, ordered=declared)
    result = run(words, class_order=[] if declared else order, **RATERS).result
    scores = result.models["wild"].metrics
    assert scores["mae"].value == pytest.approx((reviews.y - reviews.wild).abs().mean())
    kappa = cohen_kappa_score(reviews.y, reviews.wild, weights="quadratic")
    assert scores["quadratic_kappa"].value == pytest.approx(kappa)


def test_the_interval_of_a_miss_stays_on_the_scale(run):
    frame = pd.DataFrame({"y": [1, 3, 1, 3, 2, 1], "near": [3, 1, 3, 1, 2, 3], "wild": 2})
    assert run(frame, problem="multiclass", **RATERS).result.models["near"].metrics["mae"].high == 2


@pytest.mark.parametrize(
    ("y", "keys", "told"),
    [
        ("ab", {"metric": "lift_at_k"}, "needs `k`"),
        ("abc", {"k": 5}, "`k` needs two classes"),
        ("abc", {"metric": "mae"}, "no known order"),
        ("abc", {"class_order": "a,b"}, "must list each class"),
    ],
)
def test_refusals(plan_for, y, keys, told):
    frame = pd.DataFrame({"x": np.sin(np.arange(60)), "y": [*y] * (60 // len(y))})
    with pytest.raises(InputError, match=told):
        plan_for(frame, target="y", **keys)
