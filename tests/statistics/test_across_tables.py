import json
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evalcore.statistics.across_tables import rank_across_tables
from evalcore.statistics.friedman import close_groups, critical_difference, friedman, nemenyi_p
from tests.store.stored_runs import make_result

ORDERED = {"a": 0.9, "b": 0.8, "c": 0.7, "baseline": 0.5}


def tables(count, scores=ORDERED):
    return [make_result(f"t{number}", scores) for number in range(count)]


def test_demsars_figures(shared):
    figures = json.loads((shared / "published/figures.json").read_bytes())
    [case] = [figure for figure in figures if figure["name"] == "demsar_friedman_nemenyi"]
    scores = pd.read_csv(shared / "published" / case["inputs"]["file"])
    ranking = rank_across_tables([make_result(f"t{i}", r.to_dict()) for i, r in scores.iterrows()])
    found = {
        "mean_ranks": [ranking.mean_ranks[model] for model in scores],
        "chi2_no_tie_correction": ranking.chi2,
        "iman_davenport_F": ranking.f,
        "cd_05_10": [ranking.critical_difference, critical_difference(14, 4, 0.10)],
    }
    for name, expected in case["expected"].items():
        assert found[name] == pytest.approx(expected, abs=case["tolerance"][name])
    assert ranking.p_value == pytest.approx(stats.f.sf(3.686, 3, 39), rel=1e-3)
    assert "cannot tell which two" in ranking.text


def test_chi2_equals_scipys_without_ties():
    scores = np.random.default_rng(0).normal(size=(12, 5))
    expected = stats.friedmanchisquare(*scores.T).statistic
    assert friedman(stats.rankdata(scores, axis=1)).chi2 == pytest.approx(expected)


def test_with_few_tables_the_p_value_is_the_share_of_all_orders():
    ranks = np.array([[1, 2, 3], [1, 3, 2], [1, 2, 3], [2, 1, 3]])
    spreads = [np.var(np.sum(o, axis=0)) for o in product(permutations([1, 2, 3]), repeat=4)]
    expected = np.mean(np.array(spreads) >= np.var(ranks.sum(axis=0)) - 1e-9)
    assert friedman(ranks.astype(float)).p_value == pytest.approx(expected)


def test_nemenyi_of_two_models_is_a_z_test():
    assert nemenyi_p(0.5, 16, 2) == pytest.approx(2 * stats.norm.sf(0.5 * 16**0.5))


def test_groups_may_overlap_and_none_lies_within_another():
    assert close_groups([1, 1.5, 2.2, 4, 6, 6.1], 1) == [range(2), range(1, 3), range(4, 6)]


def test_two_tables_that_agree_prove_nothing():
    ranking = rank_across_tables(tables(2))
    assert (ranking.f, ranking.p_value) == (None, pytest.approx(1 / 6))
    assert ranking.groups == [["a", "b", "c"]]
    assert "cannot tell the models apart" in ranking.text


def test_many_tables_that_agree_do():
    ranking = rank_across_tables(tables(8))
    assert [(pair.a, pair.b) for pair in ranking.pairs if pair.differs] == [("a", "c")]
    assert ranking.groups == [["a", "b"], ["b", "c"]]
    assert "'a' ranks above 'c'" in ranking.text


def test_models_that_always_tie():
    ranking = rank_across_tables(tables(3, {"a": 0.1 + 0.2, "b": 0.3}))
    assert (ranking.mean_ranks, ranking.p_value) == ({"a": 1.5, "b": 1.5}, 1)


def test_each_table_ranks_in_the_direction_of_its_metric():
    loss = make_result("loss", {"a": 1.0, "b": 2.0, "c": 3.0}, higher=False)
    assert rank_across_tables([*tables(1), loss]).mean_ranks == {"a": 1, "b": 2, "c": 3}


def test_whatever_is_left_out_is_named():
    runs = [
        *tables(3),
        make_result("again", ORDERED, table="t0"),
        make_result("broken", ORDERED | {"b": None}),
        make_result("wider", ORDERED | {"d": 1.0}),
    ]
    ranking = rank_across_tables(runs)
    assert ranking.tables == ["t0", "t1", "t2", "wider"]
    again, broken, extra = ranking.notes
    assert "'again'" in again and "same table as 't0'" in again
    assert "'broken'" in broken and "no score for 'b'" in broken
    assert "'d'" in extra


def test_there_is_no_ranking_without_two_models_on_two_tables():
    assert rank_across_tables([]) is None
    assert rank_across_tables(tables(1) * 2) is None
    assert rank_across_tables(tables(3, {"a": 0.9, "baseline": 0.5})) is None
