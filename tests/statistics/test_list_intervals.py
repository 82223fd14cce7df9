"""The interval of a mean over queries."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evalcore.statistics.intervals import _list_interval

Z = stats.norm.ppf(0.975)


def interval_of(scores):
    scores = np.asarray(scores, float)
    pulls = (scores - scores.mean()) / len(scores)
    return _list_interval(pulls, len(scores), scores.mean(), np.linalg.norm(pulls), Z)


@pytest.mark.parametrize(("hits", "queries"), [(12, 50), (45, 50), (7, 500)])
def test_scores_of_0_and_1_get_wilsons_interval(hits, queries):
    expected = stats.binomtest(hits, queries).proportion_ci(method="wilson")
    assert interval_of(np.arange(queries) < hits) == pytest.approx(tuple(expected))


def test_the_interval_leans_as_the_scores_do_and_not_towards_a_half():
    low, high = interval_of([0.6, 1.0] * 250)
    assert 0.8 - low == pytest.approx(high - 0.8) == pytest.approx(Z * 0.2 / 500**0.5, rel=0.01)
    low, high = interval_of([0.6] * 400 + [1.0] * 100)
    assert high - 0.68 > 1.1 * (0.68 - low)


def test_queries_that_all_score_alike_allow_for_three_unseen_ones():
    assert interval_of([0.9] * 47) == pytest.approx((0.9 * 47 / 50, (0.9 * 47 + 3) / 50))


@given(st.lists(st.integers(0, 20), min_size=5, max_size=40))
def test_the_interval_holds_the_mean_and_mirrors_with_the_scores(twentieths):
    scores = np.array(twentieths) / 20
    low, high = interval_of(scores)
    assert -1e-9 <= low <= scores.mean() <= high <= 1 + 1e-9
    assert interval_of(1 - scores) == pytest.approx((1 - high, 1 - low), abs=1e-9)


def test_folds_widen_the_error_among_queries_by_the_corrected_ts_limit(run):
    random = np.random.default_rng(0)
    x = random.normal(size=240)
    y = np.digitize(x + random.normal(size=240), [0, 1])
    frame = pd.DataFrame({"query": np.arange(240) // 6, "x": x, "y": y})
    found = run(frame, rank_within="query", folds=5, repeats=1)
    # Every fold's line rises with x, so each query's order is known.
    ranked = frame.sort_values("x", ascending=False).groupby("query").y
    discounts = 1 / np.log2(np.arange(6) + 2)
    each = [own @ discounts / (np.sort(own)[::-1] @ discounts or 1) for _, own in ranked]
    score = found.result.models["linear"].metrics["ndcg"]
    assert score.value == pytest.approx(np.mean(each))
    assert score.se == pytest.approx(stats.sem(each) * (5 / 4) ** 0.5)
